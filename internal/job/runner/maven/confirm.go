package maven

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/confirm"
)

// A confirming run must account for every test. Surefire can leave out only a method,
// and in all modules at once, so leaving out a test may take others with it.

// FirstUnits returns the user's own run of the build.
func (s *session) FirstUnits() []*result.Unit { return []*result.Unit{s.firstUnit} }

// Planned returns the one unit there is.
func (*session) Planned(context.Context) ([]string, error) { return []string{unitName}, nil }

// Rerun runs the whole command again. If a run without the step's tests cannot be
// made, or would prove nothing, it makes none, and returns a failed unit that says why.
func (s *session) Rerun(ctx context.Context, step confirm.Step) ([]*result.Unit, int, error) {
	args := slices.Concat(s.args.quietOptions(), s.args.goals)
	if step.Seed != "" {
		args = append(args, seedFlag(step.Seed))
	}

	firstRunChose := len(s.choice.leftOut) > 0 || s.choice.narrowed || s.task.Split != nil
	if firstRunChose || len(step.Without) > 0 {
		flags, trouble := s.flagsWithout(ctx, step.Without)
		if trouble != nil {
			refused := &result.Unit{Name: unitName, Errors: []result.Error{*trouble}}
			return []*result.Unit{refused}, result.UsualFailureCode, nil
		}
		args = append(args, flags...)
	}

	unit, exitCode, err := s.runTestsQuietly(ctx, args, nil)
	if err != nil {
		return nil, exitCode, err
	}
	s.failQuarantinedFlakes(unit)
	s.checkParameterSets(unit, step.Without)
	s.completeRun(unit, step.Without)
	return []*result.Unit{unit}, exitCode, nil
}

// failQuarantinedFlakes keeps a run from being clean if a quarantined test passed in it only on a retry.
// A POM's own skipAfterFailureCount stops the tests at a failure even if its rerun then passes.
func (s *session) failQuarantinedFlakes(unit *result.Unit) {
	quarantined := rule.Match(s.task.Rules, unit.Results)
	for _, r := range unit.Results {
		if r.Outcome == result.Flaky && quarantined.Covers(r) {
			r.FlakyFails = true
			unit.Clean = false
		}
	}
}

// checkParameterSets keeps a run from being clean if it lacks a parameter set that an earlier run had.
func (s *session) checkParameterSets(unit *result.Unit, without []result.Test) {
	if !unit.Clean {
		return
	}
	for _, earlier := range s.earlierRuns {
		if lost := lostSet(earlier, unit.Results, without); lost != nil {
			unit.Errors = append(unit.Errors, result.Error{Message: "the build proved nothing, since it left out " + lost.Name()})
			unit.Clean = false
			return
		}
	}
}

// flagsWithout returns the flags that leave out some tests, besides those that the first run left out.
func (s *session) flagsWithout(ctx context.Context, tests []result.Test) ([]string, *result.Error) {
	suite, trouble := s.survey(ctx)
	if trouble != nil {
		return nil, trouble
	}
	for _, test := range tests {
		if reason := suite.whyNotLeftOut(test, tests, s.task.Rules); reason != "" {
			return nil, &result.Error{Message: test.Name() + " " + reason}
		}
	}
	return s.exclusionFlags(suite, s.choice.leftOutWith(tests))
}

// whyNotLeftOut says what would go unseen in a run without a test's method, or returns "" if nothing would.
// The run is to do without all the tests that are leaving, of which this is one.
func (s *suite) whyNotLeftOut(test result.Test, leaving []result.Test, rules []*rule.Rule) string {
	m := methodOf(test)
	known := s.tests()
	quarantined := rule.Match(rules, known)

	wholeMethodIsQuarantined := false
	for _, r := range known {
		if methodOf(r.Test) != m {
			continue
		}
		isLeaving := slices.ContainsFunc(leaving, func(other result.Test) bool { return other.Within(r.Test) })
		if !isLeaving {
			return "can be left out only with " + r.Name() +
				", which has the same class and method in another module; rename one of them"
		}
		if r.Equal(wholeMethod(test)) && quarantined.Covers(r) {
			wholeMethodIsQuarantined = true
		}
	}

	// A failed set of parameters stops no other. But a factory's failure, or that of a source of sets, hides the tests to come.
	declared := s.annotationsOf(m)
	sourceFailed := declared.has(generators...) && !isParameterSet(test)
	mayStopOthers := declared.has(jupiter+"TestFactory") || sourceFailed

	switch {
	case s.trimsTeardown(m):
		return "may have been followed by a teardown error, which the POM's trimStackTrace hides; turn that off"
	case wholeMethodIsQuarantined:
		return ""
	case mayStopOthers:
		return "may have kept other tests of its method from being generated; quarantine the whole method"
	case isParameterSet(test) && s.stopsEarly():
		return "can be left out only with its other parameter sets, which skipAfterFailureCount may have kept from ever running"
	default:
		return ""
	}
}

// isParameterSet reports whether a test is one of several that its method makes, such as "total(int)[2]".
func isParameterSet(test result.Test) bool { return strings.Contains(test.Params, "[") }

// wholeMethod returns the test that stands for a test's method, with all its parameter sets.
func wholeMethod(test result.Test) result.Test {
	test.Params = ""
	test.Ordinal = 0
	return test
}

// lostSet returns a parameter set or dynamic test of a method that has fewer of them in a clean run than in an
// earlier one, or nil. They are counted, since a set's name may hold a value that differs from run to run.
func lostSet(earlier, clean []*result.Result, without []result.Test) *result.Result {
	unmatched := map[string]int{} // It counts the clean run's sets, by the ID of their method.
	for _, r := range clean {
		if isParameterSet(r.Test) {
			unmatched[wholeMethod(r.Test).ID()]++
		}
	}

	leftOut := methodsOf(without)
	for _, r := range earlier {
		if !isParameterSet(r.Test) || leftOut[methodOf(r.Test)] {
			continue
		}
		id := wholeMethod(r.Test).ID()
		if unmatched[id] == 0 {
			return r
		}
		unmatched[id]--
	}
	return nil
}
