package result_test

import (
	"testing"

	"sickbay/internal/core/result"
)

// Manifests hold IDs, so this value must never change.
func TestIDIsStable(t *testing.T) {
	test := result.Test{Scope: "example.com/shop/cart", Path: []string{"TestCart", "applies_coupon"}, Style: result.StyleGo}
	if got, want := test.ID(), "t1-b2d8b79a973e1a2af17d"; got != want || !result.IsID(got) {
		t.Errorf("ID = %s, want %s", got, want)
	}
}

func TestIDTellsTestsApart(t *testing.T) {
	seen := map[string]result.Test{}
	for _, test := range []result.Test{
		{Scope: "a", Path: []string{"b c"}},
		{Scope: "a", Path: []string{"b", "c"}},
		{Scope: "a b", Path: []string{"c"}},
		{Scope: "a", Path: []string{"b c"}, Ordinal: 1},
		{Scope: "a", Path: []string{"b c"}, Params: "[1]"},
	} {
		if other, ok := seen[test.ID()]; ok {
			t.Errorf("%#v has the ID of %#v", test, other)
		}
		seen[test.ID()] = test
	}
}

func TestSplitParams(t *testing.T) {
	for name, want := range map[string]string{
		"test_p[a b]": "test_p", "Add(1, 2)": "Add", "param{String}[1]": "param", "adds()": "adds",
		"sorts (descending)": "sorts (descending)", "[1] apple": "[1] apple", "f(x) is 1": "f(x) is 1", "": "",
	} {
		if title, params := result.SplitParams(name); title != want || title+params != name {
			t.Errorf("SplitParams(%q) = %q, %q; want the title %q", name, title, params, want)
		}
	}
}

func TestMergeLetsAFailureStand(t *testing.T) {
	report := func(outcome result.Outcome, project string) result.Report {
		return result.Report{Results: []*result.Result{{
			Test: result.Test{Path: []string{"adds"}}, Project: project, Outcome: outcome, Attempts: []result.Attempt{{Outcome: outcome}},
		}}}
	}
	got := result.Merge(report(result.Skipped, ""), report(result.Failed, ""), report(result.Passed, ""), report(result.Passed, "webkit")).Results
	if len(got) != 2 || got[0].Outcome != result.Failed || len(got[0].Attempts) != 3 || got[1].Outcome != result.Passed {
		t.Errorf("merged into %+v, want a failure of three attempts, and a pass in another project", got)
	}
}
