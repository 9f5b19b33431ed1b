package rule_test

import (
	"slices"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

func TestWhichGeneratedNamesARulePicks(t *testing.T) {
	const one, two = "sorts (with seed=1)", "sorts (with seed=2)"
	for _, c := range []struct {
		name, rule  string
		tests, want []string
	}{
		{"the lasting name", "sorts (with seed=…)", []string{one, "adds"}, []string{one}},
		{"the title in the source", "sorts", []string{one}, []string{one}},
		{"a pinned seed", one, []string{one, two}, []string{one}},
		{"another seed", one, []string{two}, nil},
		{"a lasting name that two tests have", "sorts (with seed=…)", []string{one, two}, nil},
		{"a plain test before the seeded one", "sorts", []string{"sorts", one}, []string{"sorts"}},
		{"a plain test after the seeded one", "sorts", []string{one, "sorts"}, []string{"sorts"}},
		{"an ID of an earlier release", "t1-ead5b718e1f9011138bf", []string{one, "sorts (with seed=42)"}, []string{"sorts (with seed=42)"}},
	} {
		var run result.Builder
		for _, title := range c.tests {
			run.Add(&result.Result{Test: result.Test{Scope: "c", Path: []string{title}}})
		}
		matches := rule.Match([]*rule.Rule{{Selector: rule.Selector{Test: c.rule}}}, run.Results)

		var got []string
		for _, r := range run.Results {
			if matches.Covers(r) {
				got = append(got, r.Name())
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
