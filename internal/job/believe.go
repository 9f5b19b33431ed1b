package job

import (
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/job/runner"
)

// settleUnrecorded decides what becomes of all that sickbay could not see of the user's own run.
// If the runner's exit code can be believed, that is a notice. Otherwise it blocks.
func (s *session) settleUnrecorded(spec runner.Spec, e *runner.Execution) {
	part := s.unconfirmed(*e)
	e.Believed = believable(spec, part) && !s.mayHaveEndedEarly(*e)
	if !e.Believed {
		e.BlockOnUnrecorded()
		return
	}
	for _, err := range []error{e.Unwritten, e.Unreadable} {
		if err != nil {
			e.Unrecorded = append(e.Unrecorded, result.Error{Message: err.Error()})
		}
	}
	e.Unwritten, e.Unreadable = nil, nil
	s.notice(e.Unrecorded)
	ran := func(r *result.Result) bool { return r.Outcome != result.Skipped }
	if len(e.Unrecorded) == 0 && !e.MayBeEmpty && !slices.ContainsFunc(part.Results, ran) {
		s.warn("the command passed, but no test ran")
	}
}

// mayHaveEndedEarly reports whether a quarantined test could be why a command exited 0 and left no whole report.
//
// A test that exits the process with code 0 does that, and had it passed, later tests might have failed. So
// it takes another explanation: a task cache, or the user's word that there may be nothing to run.
func (s *session) mayHaveEndedEarly(e runner.Execution) bool {
	lacksReport := errors.Is(e.Unwritten, reportfiles.ErrNoFiles) || e.Unreadable != nil
	if !lacksReport || len(s.Snapshot.Rules) == 0 {
		return false
	}
	return !s.Record.Origin.Subset && !s.runner.StartsCache
}

// notice warns of what a run that passed left unrecorded.
func (s *session) notice(unrecorded []result.Error) {
	const most = 5 // a custom runner may leave every one of its files
	for i, missed := range unrecorded {
		if i == most {
			s.warn(fmt.Sprintf("%d more things went unrecorded", len(unrecorded)-most))
			return
		}
		s.warn("the command passed, but not all of it was recorded: " + missed.String())
	}
}

// believable reports whether a runner exited 0 in a run that sickbay did not change.
// A failure beside that exit code was muted or held, or else blocks by itself.
func believable(spec runner.Spec, part result.Part) bool {
	if part.ExitCode == nil || *part.ExitCode != 0 {
		return false
	}
	choseTests := spec.Split != nil || spec.Others == runner.Omit
	changedTest := slices.ContainsFunc(part.Results, func(r *result.Result) bool { return r.Withheld || r.Fails() })
	return !choseTests && !changedTest
}
