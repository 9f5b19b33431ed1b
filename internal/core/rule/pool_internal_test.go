package rule

import (
	"slices"
	"strconv"
	"testing"

	"sickbay/internal/core/result"

	"pgregory.net/rapid"
)

func TestAPoolMatchesAsMatchDoes(t *testing.T) {
	name := rapid.SampledFrom([]string{"a", "b", "c"})
	scope := rapid.SampledFrom([]string{"", "x", "y"})
	anyResult := rapid.Custom(func(t *rapid.T) *result.Result {
		return &result.Result{
			Test:    result.Test{Scope: scope.Draw(t, "scope"), Path: rapid.SliceOfN(name, 1, 2).Draw(t, "path"), Style: result.StyleGo},
			Outcome: rapid.SampledFrom([]result.Outcome{result.Passed, result.Failed, result.Flaky}).Draw(t, "outcome"),
		}
	})
	anyRule := rapid.Custom(func(t *rapid.T) *Rule {
		rule := &Rule{Selector: Selector{Test: name.Draw(t, "name"), Scope: scope.Draw(t, "scope")}}
		if rapid.Bool().Draw(t, "evidence") {
			rule.Evidence = &Evidence{}
		}
		return rule
	})

	rapid.Check(t, func(t *rapid.T) {
		results := rapid.SliceOfN(anyResult, 1, 12).Draw(t, "results")
		sets := rapid.SliceOfN(rapid.SliceOfN(anyRule, 0, 3), 1, 4).Draw(t, "rules")
		pool := NewPool(slices.Concat(sets...), results)

		for _, rules := range sets {
			got := pool.Match(rules)
			want := Match(rules, results)
			if got.failing != want.failing {
				t.Fatalf("got %d failing tests, want %d", got.failing, want.failing)
			}
			for _, rule := range rules {
				if !slices.EqualFunc(got.Fits(rule), want.Fits(rule), result.Test.Equal) {
					t.Fatalf("%v fits %v, want %v", rule.Selector, got.Fits(rule), want.Fits(rule))
				}
			}
		}
	})
}

// Each result that a rule names costs an allocation to match, so allocations stand for time here, without its noise.
func TestAPoolsMatchDoesNotGrowWithItsResults(t *testing.T) {
	rules := []*Rule{{Selector: Selector{Test: "a"}}, {Selector: Selector{Test: "b"}, Evidence: &Evidence{}}}
	allocations := func(size int) float64 {
		var results []*result.Result
		for i := range size {
			test := result.Test{Scope: strconv.Itoa(i), Path: []string{"a"}}
			results = append(results, &result.Result{Test: test, Outcome: result.Failed})
		}
		pool := NewPool(rules, results)
		return testing.AllocsPerRun(5, func() { pool.Match(rules) })
	}
	if few, many := allocations(10), allocations(1000); many > 2*few {
		t.Errorf("a match takes %v allocations with 10 results, and %v with 1000", few, many)
	}
}
