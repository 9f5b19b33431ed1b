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

// An option is one of Maven's, such as -q or -Dtest=CartTest.
type option struct {
	// name is the short one if the option takes a value, and otherwise as it was typed.
	name  string
	value string
	// words are the one or two arguments that gave the option.
	words []string
}

// valueOptions holds the options that take a value, each with its short name.
var valueOptions = map[string]string{
	"--activate-profiles": "-P",
	"--builder":           "-b",
	"--color":             "--color",
	"--define":            "-D",
	"--fail-on-severity":  "-fos",
	"--file":              "-f",
	"--global-settings":   "-gs",
	"--global-toolchains": "-gt",
	"--log-file":          "-l",
	"--projects":          "-pl",
	"--resume-from":       "-rf",
	"--settings":          "-s",
	"--threads":           "-T",
	"--toolchains":        "-t",
}

var (
	// joinedOptions are those that sickbay reads, and whose value may follow with nothing between, as in -T4.
	joinedOptions = []string{"-D", "-f", "-l", "-T"}
	// lookalikeOptions only look like one of those with a value.
	lookalikeOptions = []string{"-fae", "-ff", "-fn", "-llr"}
)

func parseArguments(words []string) arguments {
	var a arguments
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i], "-") {
			a.goals = append(a.goals, words[i])
			continue
		}

		o, needsValue := parseOption(words[i])
		if needsValue && i+1 < len(words) {
			i++
			o.value = words[i]
			o.words = append(o.words, words[i])
		}
		a.options = append(a.options, o)
	}
	return a
}

// parseOption reads one word that begins with "-". It reports whether the option's value is in the next word.
func parseOption(word string) (o option, needsValue bool) {
	words := []string{word}
	name, value, hasValue := strings.Cut(word, "=")
	for long, short := range valueOptions {
		if name == long || name == short {
			return option{name: short, value: value, words: words}, !hasValue
		}
	}

	for _, short := range joinedOptions {
		value, isJoined := strings.CutPrefix(word, short)
		if isJoined && !slices.Contains(lookalikeOptions, word) {
			return option{name: short, value: value, words: words}, false
		}
	}
	return option{name: word, words: words}, false
}

// has reports whether any of some options is given.
func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return slices.Contains(names, o.name) })
}

// value returns the first value that an option is given, or "".
func (a arguments) value(name string) string {
	for _, o := range a.options {
		if o.name == name {
			return o.value
		}
	}
	return ""
}

// property returns the last value that -D gives a property, or "".
func (a arguments) property(name string) string {
	for _, o := range slices.Backward(a.options) {
		value, isNamed := strings.CutPrefix(o.value, name+"=")
		if o.name == "-D" && isNamed {
			return value
		}
	}
	return ""
}

// isOn reports whether the last -D of a property gives it the value true, or none, which means the same.
func (a arguments) isOn(name string) bool {
	for _, o := range slices.Backward(a.options) {
		property, value, hasValue := strings.Cut(o.value, "=")
		if o.name == "-D" && property == name {
			return !hasValue || strings.EqualFold(value, "true")
		}
	}
	return false
}

// without returns a copy that lacks the options with some names.
func (a arguments) without(names ...string) arguments {
	a.options = slices.DeleteFunc(slices.Clone(a.options), func(o option) bool { return slices.Contains(names, o.name) })
	return a
}

// withoutPropertiesOf returns a copy that lacks the properties which some flags define.
func (a arguments) withoutPropertiesOf(flags []string) arguments {
	a.options = slices.DeleteFunc(slices.Clone(a.options), func(o option) bool {
		property, _, _ := strings.Cut(o.value, "=")
		definesIt := func(flag string) bool { return strings.HasPrefix(flag, "-D"+property+"=") }
		return o.name == "-D" && slices.ContainsFunc(flags, definesIt)
	})
	return a
}

// optionWords returns the options as they were typed.
func (a arguments) optionWords() []string {
	var words []string
	for _, o := range a.options {
		words = append(words, o.words...)
	}
	return words
}

// quietOptions returns the options for a run whose output only sickbay reads. It must not go to the user's log file.
func (a arguments) quietOptions() []string {
	return append([]string{"--batch-mode"}, a.without("-l").optionWords()...)
}

// partialBuild returns the arguments for a quiet run with few tests or none. Such a
// build must not be installed or published, and cannot meet a coverage threshold.
func (a arguments) partialBuild() []string {
	var goals []string
	for _, goal := range a.goals {
		if goal == "install" || goal == "deploy" {
			goals = append(goals, "verify")
		} else if isRepeatable(goal) {
			goals = append(goals, goal)
		}
	}
	if buildsNothing := len(goals) == 0 || slices.Equal(goals, []string{"clean"}); buildsNothing {
		goals = append(goals, "test")
	}
	return slices.Concat(a.quietOptions(), goals, []string{"-Djacoco.skip=true"})
}

// reachesFailsafe reports whether the goals go as far as Failsafe's tests.
func (a arguments) reachesFailsafe() bool {
	return slices.ContainsFunc(a.goals, func(goal string) bool {
		return strings.HasSuffix(goal, "integration-test") || slices.Contains([]string{"verify", "install", "deploy"}, goal)
	})
}

// reachedPlugins returns those that the goals may run.
func (a arguments) reachedPlugins() []plugin {
	if a.reachesFailsafe() {
		return plugins
	}
	return []plugin{surefire}
}

// unrepeatable names what keeps the command from being run again unasked, or returns "" if nothing does.
func (a arguments) unrepeatable() string {
	if len(a.goals) == 0 {
		return "the POM's default goal"
	}
	for _, goal := range a.goals {
		if !isRepeatable(goal) {
			return goal
		}
	}
	return ""
}

// harmlessPlugins are those whose goals only build or check. Any other may publish something.
var harmlessPlugins = []string{
	"surefire", "failsafe", "surefire-report", "jacoco", "clean", "resources", "compiler", "jar", "source", "javadoc",
	"checkstyle", "pmd", "spotbugs", "spotless", "enforcer",
}

// isRepeatable reports whether a goal is known to publish nothing.
func isRepeatable(goal string) bool {
	if name := pluginOf(goal); name != "" {
		return slices.Contains(harmlessPlugins, name)
	}
	return !strings.HasSuffix(goal, "deploy")
}

// pluginOf returns the short name of the plugin in "prefix:goal" or "group:artifact[:version]:goal", or "" for a phase.
func pluginOf(goal string) string {
	first, rest, namesPlugin := strings.Cut(goal, ":")
	if !namesPlugin {
		return ""
	}

	name := first
	if artifact, _, hasGroup := strings.Cut(rest, ":"); hasGroup {
		name = artifact
	}
	// An artifact is called "maven-NAME-plugin" or "NAME-maven-plugin".
	name = strings.TrimSuffix(name, "-plugin")
	name = strings.TrimSuffix(name, "-maven")
	return strings.TrimPrefix(name, "maven-")
}
