package history

import (
	"fmt"
	"slices"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

func TestAttempts(t *testing.T) {
	type job struct {
		run, commit        string
		attempt, failed    int
		unfinished, forked bool
	}
	// The jobs are oldest first, and each wanted attempt lists their positions.
	for _, c := range []struct {
		story string
		jobs  []job
		want  string
	}{
		{"two builds", []job{{run: "1"}, {run: "2"}}, "[[0] [1]]"},
		{"two legs", []job{{failed: 1}, {}}, "[[0 1]]"},
		{"a re-run", []job{{attempt: 1, failed: 1}, {attempt: 2}}, "[[0] [1]]"},
		{"a re-run of either of two legs", []job{{attempt: 1, failed: 1}, {attempt: 1}, {attempt: 2}}, "[[0 1 2]]"},
		{"a job with no results yet", []job{{}, {unfinished: true}}, "[[0]]"},
		{"two commits", []job{{commit: "1234567"}, {commit: "7654321"}}, "[[0] [1]]"},
		{"a commit and its abbreviation", []job{{commit: "1234567"}, {commit: "1234567890"}}, "[[0 1]]"},
		{"an untrusted part of the same key", []job{{}, {forked: true}}, "[[0] [1]]"},
	} {
		var parts []*store.Part
		for i, j := range c.jobs {
			head := partfile.Head{
				Origin:     result.Origin{Run: j.run, Commit: j.commit, Attempt: j.attempt},
				Counts:     gate.Counts{Failed: j.failed},
				Unfinished: j.unfinished,
				Trusted:    !j.forked,
			}
			parts = append(parts, &store.Part{Mark: store.Mark{Seq: int64(i)}, Run: j.run, Attempt: j.attempt, Head: head})
		}
		slices.Reverse(parts)

		var got [][]int64
		for _, attempt := range attempts(parts) {
			var positions []int64
			for _, p := range attempt {
				positions = append(positions, p.Seq)
			}
			got = append(got, positions)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", c.story, got, c.want)
		}
	}
}
