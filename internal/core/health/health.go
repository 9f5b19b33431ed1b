package health

import (
	"cmp"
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
	// Evidence gives the reason for the status, in a sentence that a person can check.
	Evidence string `json:"evidence"`
	Failing  string `json:"failingOnDefaultBranch,omitempty" doc:"Says how the test is failing, if its latest execution on the default branch, in some variant, failed with no pass on a retry"`
}

// Health returns a test's health at a time, and the flakes that count then.
func (l *Log) Health(test TestNumber, now time.Time) (Health, Flakes) {
	flakes := l.Flakes(test, now, Window)
	failing := l.longestStreak(test, now, defaultBranchOnly)

	var health Health
	if failing.length > 0 {
		health.Failing = failing.String()
	}

	switch {
	case failing.length >= BrokenStreak:
		health.Status = Broken
		health.Evidence = health.Failing
	case len(flakes) > 0:
		health.Status = Flaky
		health.Evidence = flakes.describe(Window)
	default:
		health.Status = Healthy
		health.Evidence = cmp.Or(health.Failing, flakes.describe(Window))
	}
	return health, flakes
}
