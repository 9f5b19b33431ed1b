package hunt

import (
	"fmt"
	"slices"
	"testing"

	"sickbay/internal/core/triage"

	"pgregory.net/rapid"
)

func TestOrdersCoverEveryPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var units []*test
		for i := range rapid.IntRange(1, 14).Draw(t, "tests") {
			titles := rapid.SliceOfN(rapid.SampledFrom([]string{"A", "B"}), 0, 2).Draw(t, "classes")
			ref := triage.Ref{Scope: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "file"), Path: append(titles, fmt.Sprint(i))}
			units = append(units, &test{ref: ref, wanted: rapid.IntRange(0, 3).Draw(t, "unwanted") < 3})
		}

		covered := map[[2]*test]bool{}
		for order := range ordersCoveringPairs(units) {
			if !slices.Equal(order, groupTests(order).inOrder()) || len(setOf(order)) != len(order) {
				t.Fatalf("no runner can follow %v", refsOf(order))
			}
			for i := 1; i < len(order); i++ {
				covered[[2]*test{order[i-1], order[i]}] = true
			}
		}

		for _, first := range units {
			for _, second := range units {
				if first != second && second.wanted && !covered[[2]*test{first, second}] {
					t.Fatalf("%v never comes directly before %v", first.ref, second.ref)
				}
			}
		}
	})
}

func TestOneFileTakesAsManyOrdersAsItHasTests(t *testing.T) {
	var units []*test
	for i := range 10 {
		units = append(units, &test{ref: triage.Ref{Path: []string{fmt.Sprint(i)}}, wanted: true})
	}
	if orders := len(slices.Collect(ordersCoveringPairs(units))); orders != 10 {
		t.Errorf("it takes %d", orders)
	}
}
