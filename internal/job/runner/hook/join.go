package hook

import (
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// join returns what some starts show together, with an execution for each and one result for each test, project and label.
// The starts are in the order in which they ended. It takes over their results.
func join(starts []*start) runner.CommandResult {
	j := joining{kept: map[*result.Result]bool{}, failedAt: map[*result.Result]time.Time{}}
	j.ran.Settled = map[*result.Result]bool{}
	for _, s := range starts {
		j.add(s)
	}
	j.ran.Report = j.results.Report
	return j.ran
}

// A joining is the starts of one command, as far as they have been joined.
type joining struct {
	ran     runner.CommandResult
	results result.Builder
	// kept holds the joined results that have a failure which sickbay may have kept from a runner's exit code.
	kept map[*result.Result]bool
	// failedAt holds, for each joined result with a failure, when the last start that failed it ended.
	failedAt map[*result.Result]time.Time
}

func (j *joining) add(s *start) {
	execution := s.execution()
	execution.Results = make([]*result.Result, len(s.Results))
	joinedAs := map[*result.Result]*result.Result{}
	for i, r := range s.Results {
		joined := j.addResult(r, s)
		execution.Results[i] = joined
		if joined != r {
			joinedAs[r] = joined
		}
		if s.relayed != nil {
			j.ran.Settled[joined] = true
		}
	}
	j.ran.Executions = append(j.ran.Executions, execution)

	for _, ordering := range s.Orderings {
		replaceInOrder(ordering.Order, joinedAs)
		j.results.Orderings = append(j.results.Orderings, ordering)
	}
	j.results.Errors = append(j.results.Errors, s.Errors...)
	j.results.Empty = append(j.results.Empty, s.Empty...)
	j.results.Unrecorded = append(j.results.Unrecorded, s.Unrecorded...)
	j.ran.UnrecordedBesideChanges = j.ran.UnrecordedBesideChanges || s.changed() && len(s.Unrecorded) > 0
	j.ran.Sharded = j.ran.Sharded || s.sharded

	if s.relayed != nil {
		j.ran.Sharded = j.ran.Sharded || s.relayed.Sharded
		j.ran.MayBeEmpty = j.ran.MayBeEmpty || s.relayed.Part.MayBeEmpty
		j.ran.DataOnStdout = j.ran.DataOnStdout || s.relayed.DataOnStdout
		j.ran.Warnings = append(j.ran.Warnings, s.relayed.Warnings...)
		j.ran.Doubts = append(j.ran.Doubts, s.relayed.Doubts...)
	}
}

// addResult adds one execution's result of a test, and returns the joined result that now holds its attempts.
func (j *joining) addResult(r *result.Result, s *start) *result.Result {
	earlier := j.results.FindLike(r)
	if earlier != nil && j.isScriptsRetry(r, earlier, s) {
		j.results.Retry(r)
		earlier.FlakyFails = false
		j.noteRecovery(earlier)
		return earlier
	}

	j.results.Repeat(r)
	joined := r
	if earlier != nil {
		joined = earlier
	}
	if s.kept[r] {
		j.kept[joined] = true
	}
	if r.Fails() {
		j.failedAt[joined] = s.ended
	}
	return joined
}

// isScriptsRetry reports whether a later execution has passed a test whose failure the command saw, and went on after,
// as in "pytest || pytest --lf". Where sickbay kept the failure from the command, the later one is no answer to it.
// Nor is it if it was already running, as under "make -j".
func (j *joining) isScriptsRetry(later, earlier *result.Result, s *start) bool {
	if s.begunBy.Before(j.failedAt[earlier]) {
		return false
	}
	passed := later.PassedOnce() && !later.Fails() && !later.Cached
	return passed && earlier.Outcome == result.Failed && !j.kept[earlier]
}

// noteRecovery tells the executions that exited with a test's failure that it has passed since.
func (j *joining) noteRecovery(r *result.Result) {
	for i := range j.ran.Executions {
		execution := &j.ran.Executions[i]
		if !execution.ExitedNonzero() || !slices.Contains(execution.Results, r) {
			continue
		}
		execution.Recovered++
		if !slices.ContainsFunc(execution.Results, (*result.Result).Fails) {
			execution.Proof = result.Confirmed // sickbay has excused nothing here, so there is nothing to prove.
			execution.Unproven = ""
		}
	}
}

// replaceInOrder has each worker's order name the joined results.
func replaceInOrder(order map[string][]*result.Result, joinedAs map[*result.Result]*result.Result) {
	for _, results := range order {
		for i, r := range results {
			if joined, replaced := joinedAs[r]; replaced {
				results[i] = joined
			}
		}
	}
}
