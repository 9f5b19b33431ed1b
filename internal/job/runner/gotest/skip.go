package gotest

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// skipped returns the names that skip rules leave out of a run of some packages, or of all if there are none.
func (s *session) skipped(packages []string) (names []string) {
	for _, r := range s.skips {
		if (packages == nil || slices.Contains(packages, r.Scope)) && !slices.Contains(names, r.Name()) {
			names = append(names, r.Name())
		}
	}
	return names
}

// leavesOutExactly reports whether a test is left out by its whole name, and not by a pattern. A pattern can do harm in
// two ways: it takes a subtest's siblings with it, and testing.RunTests applies it to inner tests with a matcher of the caller's.
func (s *session) leavesOutExactly(name string) bool {
	runsInnerTests := func(src *source) bool { return src.runsInnerTests }
	besideInnerTests := strings.HasPrefix(name, "Test") && slices.ContainsFunc(s.listed, runsInnerTests)
	return (strings.Contains(name, "/") || besideInnerTests) && s.exactMatcher() != nil
}

// skipFlag leaves some tests out, besides those that the user does.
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
	users, _ := s.args.value("skip")
	if usual := pattern(users, byPattern); usual != "" {
		alternatives = slices.Insert(alternatives, 0, usual)
	}
	return []string{"-skip=" + strings.Join(alternatives, "|")}
}

// obstacleToLeavingOut says why a clean run without some failed tests would prove nothing, or returns nil.
func (s *session) obstacleToLeavingOut(ctx context.Context, tests []result.Test) *result.Error {
	for _, t := range tests {
		if t.Style != result.StyleGo {
			continue
		}
		code := s.code(ctx, s.source(t.Scope))
		continuesTitle := func(literal string) bool {
			return strings.HasPrefix(strings.ReplaceAll(literal, " ", "_"), t.Title()+"/")
		}
		// A pattern for "a" also leaves out a sibling "a/b". Unless the process died, the runs so far have shown if there is one.
		inexact := len(t.Path) > 1 && s.exactMatcher() == nil
		var reason string
		switch {
		case inexact && (s.crashed[t.Scope] || slices.ContainsFunc(code.Strings(t.Path[0]), continuesTitle)):
			reason = "With this toolchain and these flags, go test cannot leave out one subtest alone."
		case code.DecidesSubtests(t.Path):
			reason = "It may decide which later subtests there are, or whether its parent fails, so a run without it may lack a failure."
		default:
			continue
		}
		return &result.Error{
			Scope:   t.Scope,
			Message: t.Name() + " failed too, and only a clean run with it can excuse it",
			Detail:  reason + " Make the others independent of it, or quarantine a test that holds them all.",
		}
	}
	return nil
}

// bookSkips gives the tests that were left out of a unit their results. -skip holds for every
// package of a command, so a unit that has a namesake of a skipped test is marked to be run again.
func (s *session) bookSkips(ctx context.Context, u *result.Unit, src *source, leftOut []string, without []result.Test) {
	if len(leftOut)+len(without) == 0 {
		return
	}
	own := s.skipped([]string{u.Name})
	for _, t := range without {
		own = append(own, t.Name())
	}
	// A test that is left out exactly shows as skipped, where it would have run.
	u.Results = slices.DeleteFunc(u.Results, func(r *result.Result) bool {
		if r.Outcome != result.Skipped {
			return false
		}
		r.Withheld = slices.Contains(own, r.Name())
		isNamesake := !r.Withheld && slices.Contains(leftOut, r.Name())
		u.Partial = u.Partial || isNamesake
		return isNamesake
	})
	noteOrder(u)
	for _, name := range leftOut {
		u.Partial = u.Partial || !slices.Contains(own, name) && src.declared()[name] > 0
	}
	for _, skip := range s.skips {
		ran := slices.ContainsFunc(u.Results, func(r *result.Result) bool { return r.Name() == skip.Name() })
		if skip.Scope == u.Name && len(skip.Path) == 1 && !ran {
			u.Results = slices.Insert(u.Results, s.placeOf(ctx, skip.Title(), u, src), skip)
		}
	}
}

// placeOf returns the position among a unit's results at which a top-level test would have run.
func (s *session) placeOf(ctx context.Context, test string, u *result.Unit, src *source) int {
	code := s.code(ctx, src)
	turn := map[string]int{}
	for i, name := range code.Tests(u.Ordering.Seed) {
		turn[name] = i
	}
	isParallel := code.StartsParallel(test)
	for position, r := range u.Results {
		other := r.Path[0]
		waitsForSerialTests := u.Parallel[other] || !strings.HasPrefix(other, "Test") // as fuzz targets and examples do
		startsLater := !isParallel && turn[other] > turn[test]
		if startsLater || waitsForSerialTests && strings.HasPrefix(test, "Test") {
			return position
		}
	}
	return len(u.Results)
}

// noteOrder brings a unit's session into line with its results, less those that were left out.
func noteOrder(u *result.Unit) {
	ran := slices.DeleteFunc(slices.Clone(u.Results), func(r *result.Result) bool { return r.Withheld })
	u.Ordering.Order = map[string][]*result.Result{"": ran}
}
