package job

import (
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/job/runner"
)

// decideBelief decides what becomes of all that sickbay could not see of the user's own run.
// If the runner's exit code can be believed, that is a notice. Otherwise it blocks.
func (j *job) decideBelief(ran *runner.CommandResult, choseTests bool) {
	ran.Believed = j.believes(*ran, choseTests)
	if !ran.Believed {
		if !choseTests && onlyUnchangedWentUnrecorded(*ran) {
			j.warnOfUnrecorded(ran.Unrecorded)
		} else {
			ran.BlockOnUnrecorded()
		}
		return
	}

	for _, err := range []error{ran.Files.Unwritten, ran.Files.Unreadable} {
		if err != nil {
			ran.Unrecorded = append(ran.Unrecorded, result.Error{Message: err.Error()})
		}
	}
	ran.Files.Unwritten = nil
	ran.Files.Unreadable = nil

	j.warnOfUnrecorded(ran.Unrecorded)
	if len(ran.Unrecorded) == 0 && !ran.MayBeEmpty && !anyTestRan(ran.Results) {
		j.warn("the command passed, but no test ran")
	}
}

// believes reports whether a run's exit 0 can be taken at its word.
func (j *job) believes(ran runner.CommandResult, choseTests bool) bool {
	return !choseTests && passedUnchanged(ran.Part) && !j.mayHaveEndedEarly(ran.Files)
}

// onlyUnchangedWentUnrecorded reports whether a command of several executions passed, and sickbay saw all of each one
// that it changed. What it did in one runner is no reason to doubt another.
func onlyUnchangedWentUnrecorded(ran runner.CommandResult) bool {
	passed := ran.ExitCode != nil && *ran.ExitCode == 0
	return passed && len(ran.Executions) > 1 && !ran.UnrecordedBesideChanges
}

// passedUnchanged reports whether a runner exited 0, and sickbay changed none of its tests.
// A failure beside that exit code was muted or held, or else blocks by itself.
func passedUnchanged(part result.Part) bool {
	changedTest := slices.ContainsFunc(part.Results, func(r *result.Result) bool { return r.Withheld || r.Fails() })
	return part.ExitCode != nil && *part.ExitCode == 0 && !changedTest
}

func anyTestRan(results []*result.Result) bool {
	return slices.ContainsFunc(results, func(r *result.Result) bool { return r.Outcome != result.Skipped })
}

// mayHaveEndedEarly reports whether a quarantined test could be why a command exited 0 and left no whole report.
//
// A test that exits the process with code 0 does that, and had it passed, later tests might have failed. So
// it takes another explanation: a task cache, or the user's word that there may be nothing to run.
func (j *job) mayHaveEndedEarly(files runner.FileStatus) bool {
	lacksReport := errors.Is(files.Unwritten, reportfiles.ErrNoFiles) || files.Unreadable != nil
	if !lacksReport || len(j.Snapshot.Rules) == 0 {
		return false
	}
	explained := j.origin.Subset || j.chosen.StartsCache
	return !explained
}

// warnOfUnrecorded tells what a run that passed left unrecorded.
func (j *job) warnOfUnrecorded(unrecorded []result.Error) {
	const most = 5 // A custom runner may leave every one of its files.
	for i, missed := range unrecorded {
		if i == most {
			j.warn(fmt.Sprintf("%d more things went unrecorded", len(unrecorded)-most))
			return
		}
		j.warn("the command passed, but not all of it was recorded: " + missed.String())
	}
}
