package gate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
)

func TestRunAttempts(t *testing.T) {
	failed := func(e *gate.RecordedPart) bool { return slices.ContainsFunc(e.Results, (*result.Result).Fails) }
	// Each wanted attempt lists the positions of its parts.
	for _, c := range []struct{ story, parts, want string }{
		{"legs with no proof", "a! | a", "[[0 1]]"},
		{"a re-run", "a! | attempt=2 a", "[[0] [1]]"},
		{"a re-run of one shard", "shard=1/2 a! | shard=2/2 b! | attempt=2 shard=1/2 a", "[[0 1] [2]]"},
		{"shards whose first attempts have different numbers", "attempt=7 shard=1/2 a | attempt=8 shard=2/2 b", "[[0 1]]"},
		{"a re-run of one of two twins", "attempt=1 a! | attempt=1 a | attempt=2 a", "[[0 1 2]]"},
		{"a re-run of the green leg", "attempt=1 step=x a! | attempt=1 step=y a | attempt=2 step=y a", "[[0 1 2]]"},
		{"a re-run of the red leg", "attempt=1 step=x a! | attempt=1 step=y a | attempt=2 step=x a", "[[0 1] [2]]"},
		{"a re-run that may be of the leg that crashed", "attempt=1 a! | attempt=1 unfinished | attempt=2 a", "[[0 1 2]]"},
	} {
		var parts []*gate.RecordedPart
		for text := range strings.SplitSeq(c.parts, "|") {
			parts = append(parts, evidence(text))
		}
		var got [][]int
		for _, attempt := range gate.RunAttempts(parts, failed) {
			var positions []int
			for _, e := range attempt {
				positions = append(positions, slices.Index(parts, e))
			}
			got = append(got, positions)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", c.story, got, c.want)
		}
	}
}
