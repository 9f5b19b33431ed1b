package triage_test

import (
	"slices"
	"testing"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// Runs alone may be forks, which are quick and share a hash seed. They must not use up the runs in new processes.
func TestSeekFlakeKeepsRunsForNewProcesses(t *testing.T) {
	newStarts := 0
	w := &world{size: 3, subject: 1}
	w.fails = func(w *world, c triage.Conditions, _ ...string) string {
		if !c.Fresh {
			return ""
		}
		w.elapsed += time.Second
		if newStarts++; newStarts == 90 {
			return "unlucky"
		}
		return ""
	}
	timed := pace
	timed.Now = func() time.Time { return time.Time{}.Add(w.elapsed) }
	if search, err := triage.SeekFlake(t.Context(), w, timed, nil, nil); err != nil || !search.Found {
		t.Errorf("got %+v, %v", search, err)
	}
}

func TestSeekFlake(t *testing.T) {
	const sought = "got -5, and not 7"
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
		"a flake with other numbers":   {every(3, "got 9, and not -1"), true},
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
