package maven

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A confirming run must account for every test. Surefire can leave out only a method,
// and in all modules at once, so leaving out a test may take others with it.

func isParameterSet(t result.Test) bool { return strings.Contains(t.Params, "[") }

// whyNotLeftOut says what would go unseen in a run without a test's method, or returns "".
// Leaving are all the tests that the run is to do without.
func (s *suite) whyNotLeftOut(t result.Test, leaving []result.Test, rules []*rule.Rule) string {
	known := s.tests()
	matches := rule.Match(rules, known)
	wholeMethodIsQuarantined := false
	for _, r := range known {
		if methodOf(r.Test) != methodOf(t) {
			continue
		}
		if !slices.ContainsFunc(leaving, func(other result.Test) bool { return other.Within(r.Test) }) {
			return "can be left out only with " + r.Name() + ", which has the same class and method in another module; rename one of them"
		}
		wholeMethodIsQuarantined = wholeMethodIsQuarantined || r.Equal(wholeMethod(t)) && matches.Covers(r)
	}
	declared := s.declaration(methodOf(t))
	// A failed set of parameters stops no other. But a factory's failure, or that of a source of sets, hides the tests to come.
	mayStopOthers := declared.has(jupiter+"TestFactory") || declared.has(generators...) && !isParameterSet(t)
	switch {
	case s.trimsTeardown(methodOf(t)):
		return "may have been followed by a teardown error, which the POM's trimStackTrace hides; turn that off"
	case wholeMethodIsQuarantined:
		return ""
	case mayStopOthers:
		return "may have kept other tests of its method from being generated; quarantine the whole method"
	case isParameterSet(t) && s.stopsEarly():
		return "can be left out only with its other parameter sets, which skipAfterFailureCount may have kept from ever running"
	}
	return ""
}

func wholeMethod(t result.Test) result.Test {
	t.Params, t.Ordinal = "", 0
	return t
}

// declaration returns a method's annotations, or none if it was not listed.
func (s *suite) declaration(m method) annotations {
	for _, c := range classesOf(s.executions) {
		for _, t := range c.tests {
			if t.method == m {
				return t.own
			}
		}
	}
	return nil
}

// lostSet returns a parameter set or dynamic test of a method that has fewer of them in a clean run than in an
// earlier one, or nil. They are counted, since a set's name may hold a value that differs from run to run.
func lostSet(earlier, clean []*result.Result, without []result.Test) *result.Result {
	sets := map[string]int{}
	for _, r := range clean {
		if isParameterSet(r.Test) {
			sets[wholeMethod(r.Test).ID()]++
		}
	}
	for _, r := range earlier {
		leftOut := slices.ContainsFunc(without, func(t result.Test) bool { return methodOf(t) == methodOf(r.Test) })
		if !isParameterSet(r.Test) || leftOut {
			continue
		}
		id := wholeMethod(r.Test).ID()
		if sets[id] == 0 {
			return r
		}
		sets[id]--
	}
	return nil
}
