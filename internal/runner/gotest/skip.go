package gotest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/result"
	"sickbay/internal/rule"
)

// planSkips finds the tests that skip rules stand for. go test can only be told
// names, so a rule needs a full one whose function the source declares.
func (s *session) planSkips(ctx context.Context) error {
	var candidates []*result.Result
	for _, q := range s.spec.Rules {
		if q.Action != rule.Skip || q.Test == "" {
			continue
		}
		sources, err := s.sources(ctx)
		if err != nil {
			return err
		}
		path := strings.Split(q.Test, "/")
		for _, src := range sources {
			t := result.Test{Scope: src.ImportPath, Path: path, Style: result.StyleGo}
			known := slices.ContainsFunc(candidates, func(r *result.Result) bool { return r.Equal(t) })
			if !known && (q.Scope == "" || q.Scope == src.ImportPath) && src.declarations(path[0]) == 1 {
				candidates = append(candidates, &result.Result{Test: t, Outcome: result.Skipped, Withheld: true})
			}
		}
	}
	matches := rule.Match(s.spec.Rules, candidates)
	for _, r := range candidates {
		if q, _ := matches.For(r); q != nil && q.Action == rule.Skip {
			s.skips = append(s.skips, r)
		}
	}
	return nil
}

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
		u.Partial = u.Partial || !slices.Contains(own, name) && src.declarations(function) > 0
	}
	for _, skip := range s.skips {
		ran := slices.ContainsFunc(u.Results, func(r *result.Result) bool { return r.Name() == skip.Name() })
		if skip.Scope == u.Name && !ran {
			u.Results = append(u.Results, skip)
		}
	}
}

// unskipped warns of skip rules whose tests ran all the same.
func unskipped(rules []*rule.Rule, units []*result.Unit) (warnings []string) {
	var results []*result.Result
	for _, u := range units {
		results = append(results, u.Results...)
	}
	matches, warned := rule.Match(rules, results), map[*rule.Rule]bool{}
	for _, r := range results {
		if q, _ := matches.For(r); q != nil && q.Action == rule.Skip && !r.Withheld && !warned[q] {
			warned[q] = true
			warnings = append(warnings, fmt.Sprintf("%s: go test can skip only by full name, so %s ran muted; set \"test\" to that name", q.Source, r.Name()))
		}
	}
	return warnings
}
