package health

import (
	"fmt"
	"slices"
	"time"
)

// A streak is the hard failures in a row with which a test's executions on one branch and variant end.
type streak struct {
	length int
	// first is the run in which the streak began.
	first *Run
}

func (s streak) String() string {
	if s.length == 0 {
		return "its latest executions are no failures"
	}

	line := ""
	if s.first.Branch != "" {
		line += " on " + s.first.Branch
	}
	if s.first.Variant != "" {
		line += " in " + s.first.Variant
	}

	if s.length == 1 {
		return fmt.Sprintf("failed its last execution%s, %s", line, s.first.where())
	}
	return fmt.Sprintf("failed its last %d executions%s, first %s", s.length, line, s.first.where())
}

// A branchFilter says on which branches a streak counts.
type branchFilter int

const (
	anyBranch branchFilter = iota
	defaultBranchOnly
)

// staleAfter is how long a suite may run without a test, in some variant, until the test's last failures there
// no longer count.
const staleAfter = 8 * day

// longestStreak returns the longest of the streaks that a test has on any one branch and variant.
func (l *Log) longestStreak(test TestNumber, now time.Time, branches branchFilter) streak {
	var longest streak
	for _, line := range l.linesWithFailures(test, now) {
		if current := l.streakOn(line, test, branches); current.length > longest.length {
			longest = current
		}
	}
	return longest
}

// streakOn returns the streak with which a test's executions among the runs of one line end.
func (l *Log) streakOn(line []*Run, test TestNumber, branches branchFilter) streak {
	suiteLastRan := l.runs[len(l.runs)-1].Started

	var current streak
	for run, hard := range executions(test, slices.Backward(line)) {
		onOtherBranch := branches == defaultBranchOnly && !run.OnDefaultBranch
		stale := current.length == 0 && suiteLastRan.Sub(run.Started) > staleAfter
		if !hard || onOtherBranch || stale {
			break
		}
		current.length++
		current.first = run
	}
	return current
}
