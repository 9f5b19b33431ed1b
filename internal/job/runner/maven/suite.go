package maven

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A suite is what a command would run.
type suite struct {
	executions []*execution
	reading    *execution
	sources    *sources
	// elsewhere holds the classes that other shards start.
	elsewhere map[string]bool
}

func classesOf(executions []*execution) (all []testClass) {
	for _, e := range executions {
		all = append(all, e.classes...)
	}
	return all
}

func hasSuites(classes []testClass) bool {
	return slices.ContainsFunc(classes, func(c testClass) bool { return c.isSuite })
}

// tests returns a result for each method.
func (s *suite) tests() []*result.Result {
	var tests []located
	for _, e := range s.executions {
		for _, c := range e.classes {
			for _, t := range c.tests {
				r := &result.Result{Test: result.Test{Scope: t.class, Path: []string{t.name}}, Tags: t.tags, Outcome: result.Skipped}
				tests = append(tests, located{r, e.module})
			}
		}
	}
	return s.sources.gather(tests)
}

// stopsEarly reports whether a failure may keep other tests of its module from running.
func (s *suite) stopsEarly() bool {
	return slices.ContainsFunc(s.executions, func(e *execution) bool { return strings.Trim(e.settings["skipAfterFailureCount"], "0") != "" })
}

// trimsTeardown reports whether a method has a teardown, and a POM insists on trimming its errors from reports.
func (s *suite) trimsTeardown(m method) bool {
	return slices.ContainsFunc(s.executions, func(e *execution) bool {
		return e.settings["trimStackTrace"] == "true" && slices.ContainsFunc(e.classes, func(c testClass) bool {
			return slices.ContainsFunc(c.tests, func(t test) bool { return t.method == m && t.teardowns != nil })
		})
	})
}

// unlisted returns the rules whose tests may exist though they are not listed, and why.
func (s *suite) unlisted(rules []*rule.Rule) map[*rule.Rule]string {
	classes, tests, reasons := classesOf(s.executions), s.tests(), map[*rule.Rule]string{}
	for _, q := range rules {
		inScope := func(scope string) bool { return q.Scope == "" || q.Scope == scope }
		name, params := result.SplitParams(q.Test)
		name = name[strings.LastIndexAny(name, ".#")+1:]
		switch {
		case (params != "" || result.IsID(name)) && slices.ContainsFunc(tests, func(r *result.Result) bool {
			return inScope(r.Scope) && (params == "" || r.Title() == name)
		}):
			reasons[q] = "only methods can be listed, and not their parameter sets"
		case hasSuites(classes):
			reasons[q] = "the tests that a suite class runs cannot be listed"
		case slices.ContainsFunc(classes, func(c testClass) bool {
			return q.Scope == c.name && len(c.tests) == 0 || c.isForeign && inScope(c.name)
		}):
			reasons[q] = "only methods with JUnit's annotations can be listed"
		}
	}
	return reasons
}
