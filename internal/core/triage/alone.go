package triage

import (
	"fmt"
	"slices"
	"time"
)

const (
	// firstRuns is how often the subject runs alone before anything else is tried.
	firstRuns = 2
	// soloRuns is how many of the runs alone a note counts as the first few.
	soloRuns = 10
	// skipsToGiveUp is how many trials may miss the subject, before any has reached it, until triage gives up.
	skipsToGiveUp = 2
	// decisiveRuns is the number of runs alone after which a rate above clearRate needs no more.
	decisiveRuns = 30
	clearRate    = 0.05
)

// An aloneLog holds what the runs of the subject alone have shown, besides their tally.
type aloneLog struct {
	// failed says of each run, in order, whether it failed.
	failed []bool
	// failures include those of rounds in one process.
	failures failureLog
	// left holds the files that such runs leave changed.
	left []string
	// quickest is the time of the shortest run, which is about what any trial costs at least.
	quickest time.Duration
	// ownTime is how long the subject itself took in the latest run.
	ownTime time.Duration
}

// runAlone runs the subject alone until its tally has so many runs, or until enough returns true.
// Every other check is compared with that tally.
func (r *runbook) runAlone(stage string, limit int, enough func(Observation) bool) {
	start := r.brief.Now()
	r.trials.repeat(stage, alone, &r.note.Alone, limit, func(observed Observation) bool {
		if observed.ran() {
			r.alone.add(observed, r.brief.Now().Sub(start))
		}
		start = r.brief.Now()
		return enough(observed)
	})
}

func (l *aloneLog) add(observed Observation, took time.Duration) {
	if len(l.failed) == 0 || took < l.quickest {
		l.quickest = took
	}
	l.failed = append(l.failed, observed.failed())
	l.ownTime = observed.OwnTime
	l.left = observed.Left
	if observed.failed() {
		l.failures.add(observed)
	}
}

// runFirst makes the first runs alone. It stops the triage if the runner never gets to the subject.
func (r *runbook) runFirst() {
	var last Observation
	for skips := 0; r.note.Alone.Runs < firstRuns && skips < skipsToGiveUp && !r.trials.stopped(); {
		r.runAlone("alone", r.note.Alone.Runs+1, func(observed Observation) bool {
			last = observed
			return true
		})
		if !last.ran() {
			skips++
		}
	}
	if r.note.Alone.Runs == 0 && !r.trials.stopped() {
		r.trials.err = NeverRan{Trouble: last.Trouble}
	}
}

// retakeBaseline runs the subject alone at least once more, and until its tally has so many runs.
func (r *runbook) retakeBaseline(runs int) {
	r.runAlone("alone again", max(runs, r.note.Alone.Runs+1), func(Observation) bool { return r.surprised() })
}

// checkAloneBriefly looks for a high failure rate alone, before the long searches begin.
func (r *runbook) checkAloneBriefly() {
	timeIsUp := r.startShare(searchingShare)
	r.runAlone("alone", min(soloRuns, r.brief.Repeat), func(Observation) bool { return r.surprised() || timeIsUp() })
}

// checkAloneAtLength measures the subject's failure rate alone, with a process for each run.
func (r *runbook) checkAloneAtLength() {
	timeIsUp := r.startShare(measuringShare)
	tally := &r.note.Alone
	r.runAlone("repeated alone", r.brief.Repeat, func(Observation) bool {
		isMeasured := tally.Runs >= decisiveRuns && tally.Low > clearRate && tally.isMixed()
		return isMeasured || timeIsUp()
	})
}

const (
	// A change in the outcome alone is taken to last once so many runs in a row have had the new one.
	runsAfterLastingChange = 10
	// Fewer failures than this, and then only passes, may as well be a rare flake that came early.
	failuresBeforeLastingChange = 3
)

// awaitPassAlone goes on with a subject that passed alone at first and has only failed since, however few runs were
// asked for. Until it has passed again, it may have no rate at all, but a lasting change.
func (r *runbook) awaitPassAlone() {
	firstFailure := slices.Index(r.alone.failed, true)
	if firstFailure <= 0 || slices.Contains(r.alone.failed[firstFailure:], false) {
		return
	}
	missing := runsAfterLastingChange - len(r.alone.failed[firstFailure:])
	r.runAlone("alone again", r.note.Alone.Runs+missing, func(observed Observation) bool { return !observed.failed() })
}

// lastingChange returns the finding for a subject whose outcome alone changed once, and never changed back. No race
// does that. Something outlives the process, in a place where the lab cannot put it back.
func (l *aloneLog) lastingChange() (finding Finding, found bool) {
	failedFirst := l.failed[0]
	before := slices.Index(l.failed, !failedFirst)
	if before < 0 || slices.Contains(l.failed[before:], failedFirst) {
		return Finding{}, false
	}
	since := len(l.failed) - before
	if since < runsAfterLastingChange || failedFirst && before < failuresBeforeLastingChange {
		return Finding{}, false
	}

	const reason = "so a trial changed something that outlives it outside the project, such as a database."
	if failedFirst {
		summary := fmt.Sprintf("Alone it failed its first %d runs and passed all %d since, %s", before, since, reason)
		return Finding{Class: OrderDependence, Needs: true, Conditions: alone, Summary: summary}, true
	}
	summary := fmt.Sprintf("Alone it passed its first %d runs and failed all %d since, %s", before, since, reason)
	return Finding{Class: StateLeakage, Conditions: alone, Baseline: NewTally(since, since), Summary: summary}, true
}
