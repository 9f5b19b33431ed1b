package maven

import (
	"slices"
	"strings"
)

// arguments are the words after mvn.
type arguments struct {
	options []option
	goals   []string
}

type option struct {
	name, value string // the name is the short one, where valued has it
	words       []string
}

// valued holds the options that take a value, each with its short name.
var valued = map[string]string{
	"--define": "-D", "--file": "-f", "--log-file": "-l", "--threads": "-T", "--activate-profiles": "-P",
	"--projects": "-pl", "--resume-from": "-rf", "--settings": "-s", "--global-settings": "-gs",
	"--toolchains": "-t", "--global-toolchains": "-gt", "--builder": "-b", "--fail-on-severity": "-fos", "--color": "--color",
}

func parseArguments(words []string) (a arguments) {
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i], "-") {
			a.goals = append(a.goals, words[i])
			continue
		}
		o, needsValue := parseOption(words[i])
		if needsValue && i+1 < len(words) {
			i++
			o.value, o.words = words[i], append(o.words, words[i])
		}
		a.options = append(a.options, o)
	}
	return a
}

func parseOption(word string) (o option, needsValue bool) {
	name, value, attached := strings.Cut(word, "=")
	for long, short := range valued {
		if name == long || name == short {
			return option{short, value, []string{word}}, !attached
		}
	}
	if len(word) > 2 && strings.ContainsAny(word[1:2], "DflT") && !slices.Contains([]string{"-fae", "-ff", "-fn", "-llr"}, word) {
		return option{word[:2], word[2:], []string{word}}, false
	}
	return option{name: word, words: []string{word}}, false
}

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return slices.Contains(names, o.name) })
}

func (a arguments) value(name string) string {
	for _, o := range a.options {
		if o.name == name {
			return o.value
		}
	}
	return ""
}

func (a arguments) property(name string) string {
	for _, o := range slices.Backward(a.options) {
		if value, ok := strings.CutPrefix(o.value, name+"="); ok && o.name == "-D" {
			return value
		}
	}
	return ""
}

// unseen returns the options for a run whose output only sickbay reads, less any that are named.
func (a arguments) unseen(without ...string) []string {
	words := []string{"--batch-mode"}
	for _, o := range a.options {
		if o.name != "-l" && !slices.Contains(without, o.name) {
			words = append(words, o.words...)
		}
	}
	return words
}

// aside returns the command for a run with few tests or none. Such a build must
// not be installed or published, and cannot meet a coverage threshold.
func (a arguments) aside(without ...string) []string {
	var goals []string
	for _, goal := range a.goals {
		if goal == "install" || goal == "deploy" {
			goals = append(goals, "verify")
		} else if repeatable(goal) {
			goals = append(goals, goal)
		}
	}
	if len(goals) == 0 || slices.Equal(goals, []string{"clean"}) {
		goals = append(goals, "test")
	}
	return slices.Concat(a.unseen(without...), goals, []string{"-Djacoco.skip=true"})
}

// without drops the properties that some flags define.
func (a arguments) without(flags []string) arguments {
	a.options = slices.DeleteFunc(slices.Clone(a.options), func(o option) bool {
		name, _, _ := strings.Cut(o.value, "=")
		return o.name == "-D" && slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-D"+name+"=") })
	})
	return a
}

// integrates reports whether the goals go as far as Failsafe's tests.
func (a arguments) integrates() bool {
	return slices.ContainsFunc(a.goals, func(goal string) bool {
		return strings.HasSuffix(goal, "integration-test") || slices.Contains([]string{"verify", "install", "deploy"}, goal)
	})
}

// unrepeatable names what keeps the command from being run again unasked, if anything does.
func (a arguments) unrepeatable() string {
	if len(a.goals) == 0 {
		return "the POM's default goal"
	}
	if i := slices.IndexFunc(a.goals, func(goal string) bool { return !repeatable(goal) }); i >= 0 {
		return a.goals[i]
	}
	return ""
}

// checkers are the plugins whose goals only build or check. Any other may publish something.
var checkers = []string{
	"surefire", "failsafe", "surefire-report", "jacoco", "clean", "resources", "compiler", "jar", "source", "javadoc",
	"checkstyle", "pmd", "spotbugs", "spotless", "enforcer",
}

// repeatable takes a phase, "prefix:goal" or "group:artifact[:version]:goal".
func repeatable(goal string) bool {
	parts := strings.Split(goal, ":")
	if len(parts) == 1 {
		return !strings.HasSuffix(goal, "deploy")
	}
	plugin := parts[min(len(parts)-2, 1)]
	plugin = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(plugin, "-plugin"), "-maven"), "maven-")
	return slices.Contains(checkers, plugin)
}
