package maven

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An exclusion is how one plugin is told to leave tests out.
type exclusion struct {
	file  []string // the lines of an excludes file
	flags []string
}

// exclude leaves out some methods, and if narrowed, every class that has no others. It leaves out other shards' classes too.
//
// An excludes file adds to each execution's own patterns, so it is the first choice. -Dtest
// takes their place, so it must repeat them, which it can only if they are the same everywhere.
func (s *suite) exclude(p plugin, left map[method]bool, narrowed bool) (x exclusion, err error) {
	all := slices.DeleteFunc(slices.Clone(s.executions), func(e *execution) bool { return e.plugin != p })
	executions := slices.DeleteFunc(slices.Clone(all), func(e *execution) bool { return len(e.classes) == 0 })
	classes := classesOf(executions)
	mine, others := s.share(classes)
	kept, dropped, methods := divide(mine, left, narrowed)
	patterns := slices.Concat(methods, others)
	if len(patterns) == 0 && dropped == nil {
		return x, nil
	}
	if !hasSuites(classes) { // either way ends the default exclusion of nested classes
		patterns = append(patterns, dormant(executions)...)
	}
	mayBeEmpty := narrowed || others != nil
	if mayBeEmpty {
		x.flags = []string{"-DfailIfNoTests=false"}
	}
	if !slices.ContainsFunc(executions, func(e *execution) bool { return !e.takesFile() }) {
		for _, c := range dropped {
			patterns = append(patterns, classPattern(c.name), nestedPattern(c.name))
		}
		x.file = patterns
		return x, nil
	}

	own := executions[0]
	if hasSuites(classes) {
		return x, fmt.Errorf("it would take -D%s, which keeps a suite class from running its tests", p.property)
	}
	if slices.ContainsFunc(all, func(e *execution) bool { return !slices.Equal(e.filter, own.filter) }) {
		return x, fmt.Errorf("it would take -D%s, which overrides includes and excludes, and those differ between the executions of %s", p.property, p.name)
	}
	// A module need not have a test that these patterns pick, but the user's own must still find one in each.
	if mayBeEmpty || own.settings["test"] == "" || len(all) == 1 {
		x.flags = append(x.flags, strings.Fields(p.mayBeEmpty)...)
	}
	f := own.filter
	// Where it need not be named, a nested class that is may start in a fork of its own too.
	if narrowed || methods != nil || slices.ContainsFunc(executions, (*execution).isOld) {
		f = restate(f, kept, narrowed)
	}
	f = slices.Concat(f, parseFilter(strings.Join(patterns, ","), "!"))
	x.flags = append(x.flags, "-D"+p.property+"="+strings.Join(f, ","))
	return x, nil
}

// divide returns the classes that still run, those that need not start, and a pattern for each method to leave out of the former.
func divide(classes []testClass, left map[method]bool, narrowed bool) (kept, dropped []testClass, patterns []string) {
	needed := map[string]bool{} // by name, since a pattern holds for every module
	for _, c := range classes {
		needed[c.name] = needed[c.name] || !narrowed || slices.ContainsFunc(c.tests, func(t test) bool { return !left[t.method] })
	}
	for _, c := range classes {
		if needed[c.name] {
			kept = append(kept, c)
		} else {
			dropped = append(dropped, c)
		}
	}
	for _, name := range nested(kept) {
		needed[name] = true
	}
	for m := range left {
		if needed[m.class] {
			patterns = append(patterns, methodPattern(m))
		}
	}
	slices.Sort(patterns)
	return kept, dropped, patterns
}

// dormant returns a pattern for each static nested class that no execution starts.
func dormant(executions []*execution) (patterns []string) {
	started := classesOf(executions)
	for _, e := range executions {
		for _, name := range e.dormant {
			if !slices.ContainsFunc(started, func(c testClass) bool { return c.name == name }) {
				patterns = append(patterns, classPattern(name))
			}
		}
	}
	return patterns
}

// nested returns the @Nested classes that some classes run.
//
// Patterns ordinarily pick only the classes to start. But once one names a method,
// Surefire holds every test's own class against them all, and drops these without a word.
// Old versions do so for any -Dtest.
func nested(classes []testClass) (names []string) {
	for _, c := range classes {
		for _, t := range c.tests {
			if t.class != c.name {
				names = append(names, t.class)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// restate returns a filter that runs what f did, or if narrowed only some classes, when methods are named beside it.
func restate(f filter, classes []testClass, narrowed bool) filter {
	inner := nested(classes)
	switch {
	case narrowed && slices.ContainsFunc(f, namesMethod):
		f = filter{classPattern("none")}
		for _, c := range classes {
			for _, t := range c.tests {
				f = append(f, methodPattern(t.method))
			}
		}
		return f
	case narrowed:
		f = filter{classPattern("none")} // a filter that includes nothing lets all pass
		for _, c := range classes {
			f = append(f, classPattern(c.name))
		}
	case slices.ContainsFunc(f, namesMethod):
		return f
	}
	f = slices.DeleteFunc(slices.Clone(f), func(pattern string) bool {
		return excludes(pattern) && slices.ContainsFunc(inner, func(name string) bool { return matches(pattern[1:], method{class: name}) })
	})
	for _, name := range inner {
		if !f.lets(method{class: name}) {
			f = append(f, classPattern(name))
		}
	}
	return f
}

var withoutMethodFiles = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(2\.|3\.0\.0-M[1-5]$)`) })

func (e *execution) isOld() bool { return withoutMethodFiles().MatchString(e.version) }

// takesFile reports whether an excludes file that names methods would work, and leave out nothing else.
func (e *execution) takesFile() bool {
	own := slices.Concat(e.own("includes", ""), e.own("excludes", "!"))
	return !e.isOld() && e.settings["test"] == "" && e.settings["excludesFile"] == "" &&
		(own == nil || !hasSuites(e.classes)) &&
		!slices.ContainsFunc(nested(e.classes), func(name string) bool { return !own.lets(method{class: name}) })
}
