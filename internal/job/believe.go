package job

import (
	"slices"

	"sickbay/internal/result"
	"sickbay/internal/runner"
)

// settleUnrecorded decides what becomes of all that sickbay could not see of the user's own run.
// If the runner's exit code can be believed, that is a notice. Otherwise it blocks.
func (s *session) settleUnrecorded(spec runner.Spec, e *runner.Execution) {
	e.Believed = believable(spec, s.unconfirmed(*e))
	if !e.Believed {
		e.BlockOnUnrecorded()
		return
	}
	for _, missed := range e.Unrecorded {
		s.warn("the runner passed, but not all of its run was recorded: " + missed.String())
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
