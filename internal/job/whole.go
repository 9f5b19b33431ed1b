package job

import (
	"context"
	"errors"
	"fmt"

	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/rerun"
	"sickbay/internal/job/runner"
)

// confirmWhole follows up on a command whose runner can only run it. Unless the user has consented
// to go by its reports, it runs all of it again for proof that a quarantined failure hid nothing.
func (j *job) confirmWhole(ctx context.Context, first runner.CommandResult) (result.Part, error) {
	if first.Files.Unreadable != nil { // Such a report may hold any failure.
		return first.Part, errors.Join(first.Files.Unwritten, first.Files.Unreadable)
	}
	if j.TrustReports && first.Proof == result.Unconsented {
		first.Part = first.WithProof(result.ReportsAlone)
	}

	confirmation := rerun.New(first.Part, j.Snapshot)
	last := first
	for confirmation.Needed() {
		j.Notify(fmt.Sprintf("running the command again (%d of at most %d), to confirm that a quarantined failure hid nothing",
			confirmation.Runs+1, rerun.Most))
		spec, output := j.quietSpec()
		again, err := j.runCommand(ctx, runner.RunRequest{Spec: spec}, nil)
		if err := errors.Join(err, again.Files.Unreadable, ctx.Err()); err != nil {
			return confirmation.Part(), fmt.Errorf("running the command again: %w", err)
		}
		again.BlockOnUnrecorded() // A run proves something only if all of it was seen.
		confirmation.Learn(again.Part, again.Files.Standing, output.String())
		last = again
	}

	part := confirmation.Part()
	if last.Files.Unwritten == nil {
		return part, nil
	}
	if confirmation.Runs > 0 && part.Proof != result.Confirmed {
		// The failure may be what kept the report from being written. It blocks already, and no later consent may lift that.
		return part.WithProof(result.NoProof), nil
	}
	part.Errors = append(part.Errors, unwrittenReports(last))
	return part, nil
}

// unwrittenReports returns the error for a run that left some of the declared reports unwritten.
func unwrittenReports(ran runner.CommandResult) result.Error {
	lack := result.Error{Message: "the command did not write all its reports", Detail: ran.Files.Unwritten.Error()}
	if ran.ExitCode != nil && *ran.ExitCode == 0 {
		lack.Detail += "\nA quarantined test may have ended it early. If it can have nothing to run, pass --subset."
	}
	return lack
}
