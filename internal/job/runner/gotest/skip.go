package gotest

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// skippedNames returns the names that skip rules leave out of a run of some packages. Nil stands for all packages.
func (s *session) skippedNames(packages []string) []string {
	var names []string
	for _, test := range s.skips {
		inRun := packages == nil || slices.Contains(packages, test.Scope)
		if inRun && !slices.Contains(names, test.Name()) {
			names = append(names, test.Name())
		}
	}
	return names
}

// leavesOutExactly reports whether a test is left out by its whole name, and not by a pattern.
// A pattern can do harm in two ways: it takes a subtest's siblings with it,
// and testing.RunTests applies it to inner tests with a matcher of the caller's.
func (s *session) leavesOutExactly(name string) bool {
	runsInnerTests := func(src *source) bool { return src.runsInnerTests }
	besideInnerTests := strings.HasPrefix(name, "Test") && slices.ContainsFunc(s.listed, runsInnerTests)
	isSubtest := strings.Contains(name, "/")
	return (isSubtest || besideInnerTests) && s.exactMatcher() != nil
}

// skipFlag returns the flag that leaves some tests out, besides those that the user does. It is nil if there are none.
func (s *session) skipFlag(names []string) []string {
	if len(names) == 0 {
		return nil
	}

	var byPattern, alternatives []string
	for _, name := range names {
		if s.leavesOutExactly(name) {
			alternatives = append(alternatives, exactAlternative(name))
		} else {
			byPattern = append(byPattern, name)
		}
	}
	if pattern := skipPattern(s.args.value("skip"), byPattern); pattern != "" {
		alternatives = slices.Insert(alternatives, 0, pattern)
	}
	return []string{"-skip=" + strings.Join(alternatives, "|")}
}

// alsoSkipGenerated extends the -skip among some flags, so that it leaves out some tests whatever values their names get.
func (s *session) alsoSkipGenerated(flags []string, tests []result.Test) {
	at := slices.IndexFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-skip=") })
	for _, test := range tests {
		if at >= 0 && !isSpec(test) && result.Varies(test.Name()) && s.leavesOutExactly(test.Name()) {
			flags[at] += "|" + generatedAlternative(test)
		}
	}
}

// obstacleToLeavingOut says why a clean run without some failed tests would prove nothing, or returns nil.
func (s *session) obstacleToLeavingOut(ctx context.Context, tests []result.Test) *result.Error {
	for _, test := range tests {
		if isSpec(test) {
			continue
		}
		if reason := s.whyRunNeeds(ctx, test); reason != "" {
			return &result.Error{
				Scope:   test.Scope,
				Message: test.Name() + " failed too, and only a clean run with it can excuse it",
				Detail:  reason + " Make the others independent of it, or quarantine a test that holds them all.",
			}
		}
	}
	return nil
}

// whyRunNeeds says why leaving a test out may leave out others too, or returns "" if it cannot.
func (s *session) whyRunNeeds(ctx context.Context, test result.Test) string {
	code := s.code(ctx, s.source(test.Scope))

	// A pattern for "a" also leaves out a sibling "a/b". Unless the process died, the runs so far have shown if there is one.
	if needsPattern := len(test.Path) > 1 && s.exactMatcher() == nil; needsPattern {
		continuesTitle := func(literal string) bool {
			return strings.HasPrefix(strings.ReplaceAll(literal, " ", "_"), test.Title()+"/")
		}
		if s.crashed[test.Scope] || slices.ContainsFunc(code.Strings(test.Path[0]), continuesTitle) {
			return "With this toolchain and these flags, go test cannot leave out one subtest alone."
		}
	}

	if code.DecidesSubtests(test.Path) {
		return "It may decide which later subtests there are, or whether its parent fails, " +
			"so a run without it may lack a failure."
	}
	return ""
}

// recordLeftOut gives results to the tests that were left out of a unit. Skip rules left the
// skipped names out of the whole run, and the run was also to go without some tests of this package.
//
// -skip holds for every package of a command. So a unit that has a namesake
// of another package's skipped test is marked Partial, to be run again.
func (s *session) recordLeftOut(ctx context.Context, unit *result.Unit, src *source, skipped []string, without []result.Test) {
	if len(skipped) == 0 && len(without) == 0 {
		return
	}
	meantHere := s.skippedNames([]string{unit.Name})
	for _, test := range without {
		meantHere = append(meantHere, test.Name())
	}
	isNamesake := func(name string) bool { return slices.Contains(skipped, name) && !slices.Contains(meantHere, name) }

	// A test that is left out exactly shows as skipped, where it would have run.
	kept := unit.Results[:0]
	for _, r := range unit.Results {
		if r.Outcome == result.Skipped {
			r.Withheld = slices.Contains(meantHere, r.Name())
			if isNamesake(r.Name()) {
				unit.Partial = true
				continue
			}
		}
		kept = append(kept, r)
	}
	unit.Results = kept
	updateOrdering(unit)

	// A test that is left out by a pattern does not show at all, so only the source can tell.
	for _, name := range skipped {
		if !unit.Partial && isNamesake(name) && src.declares(name) {
			unit.Partial = true
		}
	}
	s.insertUnreportedSkips(ctx, unit, src)
}

// insertUnreportedSkips adds to a unit the top-level tests that skip rules left out of it, and that go test did not mention.
func (s *session) insertUnreportedSkips(ctx context.Context, unit *result.Unit, src *source) {
	for _, skip := range s.skips {
		if skip.Scope != unit.Name || len(skip.Path) != 1 {
			continue
		}
		isReported := slices.ContainsFunc(unit.Results, func(r *result.Result) bool { return r.Name() == skip.Name() })
		if !isReported {
			position := s.positionOf(ctx, skip.Title(), unit, src)
			unit.Results = slices.Insert(unit.Results, position, skip)
		}
	}
}

// positionOf returns the position among a unit's results at which a top-level test would have run.
func (s *session) positionOf(ctx context.Context, test string, unit *result.Unit, src *source) int {
	code := s.code(ctx, src)
	turn := map[string]int{}
	for i, name := range code.Tests(unit.Ordering.Seed) {
		turn[name] = i
	}
	isSerial := !code.StartsParallel(test)
	isPlainTest := strings.HasPrefix(test, "Test")

	for position, r := range unit.Results {
		other := r.Path[0]
		startsLater := isSerial && turn[other] > turn[test]
		// Parallel tests wait for the serial ones, and so do fuzz targets and examples.
		otherWaits := unit.Parallel[other] || !strings.HasPrefix(other, "Test")
		if startsLater || (isPlainTest && otherWaits) {
			return position
		}
	}
	return len(unit.Results)
}

// updateOrdering brings a unit's ordering into line with its results, less those that were left out.
func updateOrdering(unit *result.Unit) {
	ran := slices.DeleteFunc(slices.Clone(unit.Results), isWithheld)
	unit.Ordering.Order = map[string][]*result.Result{"": ran}
}

func isWithheld(r *result.Result) bool { return r.Withheld }
