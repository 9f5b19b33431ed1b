package maven

import (
	"iter"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A suite is what a command would run, as a survey found it.
type suite struct {
	executions []*execution
	sources    *sources
	// inOtherShards holds the classes that other shards start.
	inOtherShards map[string]bool
}

func classesOf(executions []*execution) []testClass {
	var all []testClass
	for _, e := range executions {
		all = append(all, e.classes...)
	}
	return all
}

func hasSuiteClass(classes []testClass) bool {
	return slices.ContainsFunc(classes, func(c testClass) bool { return c.isSuite })
}

// declaredTests yields each test of the suite, with the execution that runs it.
func (s *suite) declaredTests() iter.Seq2[*execution, test] {
	return func(yield func(*execution, test) bool) {
		for _, e := range s.executions {
			for _, class := range e.classes {
				for _, t := range class.tests {
					if !yield(e, t) {
						return
					}
				}
			}
		}
	}
}

// tests returns a new result for each method, whose outcome is Skipped.
func (s *suite) tests() []*result.Result {
	var tests []moduleResult
	for e, t := range s.declaredTests() {
		r := &result.Result{
			Test:    result.Test{Scope: t.class, Path: []string{t.name}},
			Tags:    t.tags,
			Outcome: result.Skipped,
		}
		tests = append(tests, moduleResult{Result: r, module: e.module})
	}
	return s.sources.merge(tests)
}

// otherTests returns a new result for each method of JUnit 3 or TestNG. A trial can pick those too.
func (s *suite) otherTests(classes *classpath) []*result.Result {
	var tests []moduleResult
	for _, e := range s.executions {
		for _, class := range e.classes {
			for _, t := range classes.otherTests(e.settings["testClassesDirectory"], class.name) {
				if e.allows(class.name, t) {
					r := &result.Result{Test: result.Test{Scope: t.class, Path: []string{t.name}}, Outcome: result.Skipped}
					tests = append(tests, moduleResult{Result: r, module: e.module})
				}
			}
		}
	}
	return s.sources.merge(tests)
}

// annotationsOf returns a method's annotations, or none if it was not listed.
func (s *suite) annotationsOf(m method) annotations {
	for _, t := range s.declaredTests() {
		if t.method == m {
			return t.annotations
		}
	}
	return nil
}

// stopsEarly reports whether a failure may keep other tests of its module from running.
func (s *suite) stopsEarly() bool {
	return slices.ContainsFunc(s.executions, func(e *execution) bool {
		isZeroOrUnset := strings.Trim(e.settings["skipAfterFailureCount"], "0") == ""
		return !isZeroOrUnset
	})
}

// trimsTeardown reports whether a method has a teardown, and a POM insists on trimming its errors from reports.
func (s *suite) trimsTeardown(m method) bool {
	for e, t := range s.declaredTests() {
		if t.method == m && t.teardowns != nil && e.settings["trimStackTrace"] == "true" {
			return true
		}
	}
	return false
}

// unlisted returns the rules whose tests may exist though they are not listed, and why.
func (s *suite) unlisted(rules []*rule.Rule) map[*rule.Rule]string {
	classes := classesOf(s.executions)
	tests := s.tests()

	reasons := map[*rule.Rule]string{}
	for _, q := range rules {
		switch {
		case mayPickParameterSet(q, tests):
			reasons[q] = "only methods can be listed, and not their parameter sets"
		case hasSuiteClass(classes):
			reasons[q] = "the tests that a suite class runs cannot be listed"
		case mayPickUnannotated(q, classes):
			reasons[q] = "only methods with JUnit's annotations can be listed"
		}
	}
	return reasons
}

// coversClass reports whether a rule's scope lets it pick tests in a class.
func coversClass(q *rule.Rule, class string) bool { return q.Scope == "" || q.Scope == class }

// mayPickParameterSet reports whether a rule may be for a parameter set of a listed method.
// That is so if it names the method with parameters, or gives an ID, which may be that of any test in its scope.
func mayPickParameterSet(q *rule.Rule, listed []*result.Result) bool {
	qualified, params := result.SplitParams(q.Test)
	name := afterLast(qualified, ".#")
	if params == "" && !result.IsID(name) {
		return false
	}
	return slices.ContainsFunc(listed, func(r *result.Result) bool {
		return coversClass(q, r.Scope) && (params == "" || r.Title() == name)
	})
}

// mayPickUnannotated reports whether a rule may be for a test of a class whose tests cannot be told by JUnit's annotations.
func mayPickUnannotated(q *rule.Rule, classes []testClass) bool {
	return slices.ContainsFunc(classes, func(class testClass) bool {
		namesEmptyClass := q.Scope == class.name && len(class.tests) == 0
		return namesEmptyClass || (class.isOtherFramework && coversClass(q, class.name))
	})
}

// afterLast returns what follows the last of any of some characters in a text, or all of it if it has none of them.
func afterLast(text, characters string) string {
	return text[strings.LastIndexAny(text, characters)+1:]
}
