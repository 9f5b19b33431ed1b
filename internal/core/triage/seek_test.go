package triage_test

import (
	"slices"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

func TestSeekFlake(t *testing.T) {
	const sought = "timed out"
	every := func(period int, message string) cause {
		return func(w *world, _ triage.Conditions, _ ...string) string {
			if w.calls%period == 0 {
				return message
			}
			return ""
		}
	}
	afterFirst := func(then cause) cause {
		return func(w *world, c triage.Conditions, before ...string) string {
			if slices.Contains(before, "t0") {
				return then(w, c)
			}
			return ""
		}
	}

	for name, c := range map[string]struct {
		fails cause
		found bool
	}{
		"a rare flake":                 {every(49, sought), true},
		"a flake only in its company":  {afterFirst(every(7, sought)), true},
		"a healthy test":               {every(1000, sought), false},
		"a broken test":                {every(1, sought), false},
		"a test broken in its company": {afterFirst(every(1, sought)), false},
		"a flake of another kind":      {every(3, "the total is wrong"), false},
	} {
		failed := result.Result{Attempts: []result.Attempt{{Failures: []result.Failure{{Message: sought}}}}}
		w := &world{size: 3, subject: 1, fails: c.fails}
		search, err := triage.SeekFlake(t.Context(), w, pace, []triage.Ref{ref(0)}, failed.Signatures())
		if err != nil || search.Found != c.found {
			t.Errorf("%s: got %+v, %v", name, search, err)
		}
	}
}
