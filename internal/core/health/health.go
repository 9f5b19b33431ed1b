package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Status is a test's health in a word.
type Status string

// The statuses, best first.
const (
	Healthy Status = "healthy"
	Flaky   Status = "flaky"
	Broken  Status = "broken"
)

// BrokenStreak is how many hard failures in a row make a test broken.
const BrokenStreak = 4

// Health is what history says of a test.
type Health struct {
	Status Status `json:"health" enum:"healthy,flaky,broken"`
	// Evidence is a sentence that a person can check.
	Evidence string `json:"evidence"`
	Failing  string `json:"failingOnDefaultBranch,omitempty" doc:"Says how, if its latest execution there, in some variant, is a hard failure"`
}

// Health returns a test's, and its flakes.
func (l *Log) Health(t TestNumber, now time.Time) (h Health, _ Flakes) {
	flakes, s := l.Flakes(t, now, Window), l.streak(t, now, true)
	if s.length > 0 {
		h.Failing = s.String()
	}
	switch {
	case s.length >= BrokenStreak:
		h.Status, h.Evidence = Broken, h.Failing
	case len(flakes) > 0:
		h.Status, h.Evidence = Flaky, flakes.describe(Window)
	default:
		h.Status, h.Evidence = Healthy, cmp.Or(h.Failing, flakes.describe(Window))
	}
	return h, flakes
}

// A streak is the hard failures in a row that a line ends with.
type streak struct {
	length int
	first  *Run
}

func (s streak) String() string {
	if s.length == 0 {
		return "its latest executions are no failures"
	}
	where := ""
	if s.first.Branch != "" {
		where = " on " + s.first.Branch
	}
	if s.first.Variant != "" {
		where += " in " + s.first.Variant
	}
	if s.length == 1 {
		return fmt.Sprintf("failed its last execution%s, %s", where, s.first.where())
	}
	return fmt.Sprintf("failed its last %d executions%s, first %s", s.length, where, s.first.where())
}

// lines returns the recent runs of each branch and variant in which a test has failed lately.
func (l *Log) lines(t TestNumber, now time.Time) (lines [][]*Run) {
	var seen []*group
	for _, in := range l.Incidents(t, now.Add(-Window)) {
		if !in.Run.Queued && !slices.Contains(seen, in.line) {
			seen, lines = append(seen, in.line), append(lines, since(in.line.runs, now.Add(-Window)))
		}
	}
	return lines
}

// retired is how long a suite runs without a test, in some variant, before its last failures there no longer count.
const retired = 8 * day

// streak returns a test's longest.
func (l *Log) streak(t TestNumber, now time.Time, onDefaultBranch bool) (longest streak) {
	for _, line := range l.lines(t, now) {
		var s streak
		for r, hard := range executions(t, slices.Backward(line)) {
			if !hard || onDefaultBranch && !r.OnDefaultBranch || s.length == 0 && l.runs[len(l.runs)-1].Started.Sub(r.Started) > retired {
				break
			}
			s = streak{s.length + 1, r}
		}
		if s.length > longest.length {
			longest = s
		}
	}
	return longest
}
