package gotest

import (
	"slices"
	"strings"

	"sickbay/internal/result"
)

// skipped returns the names to leave out of a run of some packages, or of all if there are none.
func (s *session) skipped(packages []string) (names []string) {
	for _, r := range s.skips {
		if (packages == nil || slices.Contains(packages, r.Scope)) && !slices.Contains(names, r.Name()) {
			names = append(names, r.Name())
		}
	}
	return names
}

// bookSkips gives the tests that were left out of a unit their results. -skip
// holds for every package of a command, so a unit that has a namesake of a
// skipped test is marked to be run again.
func (s *session) bookSkips(u *result.Unit, src *source, leftOut []string) {
	own := s.skipped([]string{u.Name})
	for _, name := range leftOut {
		function, _, _ := strings.Cut(name, "/")
		u.Partial = u.Partial || !slices.Contains(own, name) && src.declared()[function] > 0
	}
	for _, skip := range s.skips {
		parent, subtest := skip.Parent()
		has := func(t result.Test) bool {
			return slices.ContainsFunc(u.Results, func(r *result.Result) bool { return r.Name() == t.Name() })
		}
		if skip.Scope == u.Name && !has(skip.Test) && (!subtest || has(result.Test{Path: parent.Path[:1]})) {
			u.Results = append(u.Results, skip)
		}
	}
}
