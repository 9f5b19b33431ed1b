package job

import (
	"context"
	"errors"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

// observe runs the command once and as it is, records it, and returns the verdict that it would have had under quarantine.
// Nothing that goes wrong on sickbay's side may change the exit code.
func (j *job) observe(ctx context.Context) Ending {
	if j.Lane != "" || j.Retries > 0 || j.Split {
		j.Notify("--observe changes nothing, so --lane and --retries do not apply, and --shard only labels this part")
	}
	j.Snapshot = j.history.Start(ctx, "", j.Snapshot)
	j.Spec.Untended = true

	ran, runErr := j.runCommand(ctx, runner.RunRequest{Spec: j.Spec}, nil)
	if ran.ExitCode == nil {
		ran.ExitCode = new(j.missingExitCode(ctx, runErr))
	}
	j.warn(ran.Warnings...)
	j.Snapshot = j.history.WithoutMisledRules(j.Snapshot, ran.Part)
	supposedErrors, wouldGoOn := j.errorsUnderQuarantine(ran)
	j.decideBelief(&ran, false)
	if !wouldGoOn {
		supposedErrors = ran.Errors
	}

	// The part that is recorded and the one that is supposed differ only in their errors and their proof.
	// They share all else, which must be redacted only once.
	observed := ran.Part
	supposedOnly := result.Report{Errors: slices.Clone(supposedErrors)}
	if trouble := errors.Join(runErr, ran.Files.Unwritten, ran.Files.Unreadable); trouble != nil {
		observed.Errors = append(observed.Errors, unjudged(trouble))
		supposedOnly.Errors = append(supposedOnly.Errors, unjudged(trouble))
	}
	if cause := context.Cause(ctx); cause != nil {
		observed.Interrupted = cause.Error()
	}
	j.Redaction.AllButFailures(&observed.Report, j.Snapshot)
	j.Redaction.AllButFailures(&supposedOnly, j.Snapshot)

	observed.Unproven = `It was only observed. "sickbay run" with no --observe looks for proof.`
	j.completeExecutions(&observed)
	supposed := observed.WithProof(result.Confirmed)
	supposed.Errors = supposedOnly.Errors

	verdict := gate.Judge(supposed, j.Snapshot)
	j.history.Blame(ctx, &verdict)
	if _, err := j.history.Finish(ctx, observed.WithProof(result.NoProof), j.Snapshot); err != nil {
		verdict.Warnings = append(verdict.Warnings, err.Error())
	}
	return Ending{Verdict: verdict, DataOnStdout: ran.DataOnStdout}
}

// missingExitCode returns an exit code for a command whose runner gave none.
// The command is run without the runner only if it is known not to have started, so that it never runs twice.
func (j *job) missingExitCode(ctx context.Context, runErr error) int {
	if _, notStarted := errors.AsType[*runner.NotStartedError](runErr); !notStarted {
		j.warn("the command's exit code is not known, so it is taken to have failed")
		return result.UsualFailureCode
	}
	code, err := process.Run(ctx, j.Spec.Process(j.Spec.Command...))
	if err != nil {
		const notFound = 127 // This is what a shell would return.
		return notFound
	}
	return code
}

// errorsUnderQuarantine reports whether quarantine would have taken a run past the failure that
// stopped it, to the tests that never ran. If so, it returns the errors that would still have stood.
func (j *job) errorsUnderQuarantine(ran runner.CommandResult) (standing []result.Error, wouldGoOn bool) {
	if ran.Rerunner != nil {
		// Confirming starts only if there is no error that it could not lift.
		_, wouldConfirm := confirm.New(ran.Part, ran.Rerunner.FirstUnits(), j.Snapshot).Next()
		return nil, wouldConfirm
	}
	anyFailed := slices.ContainsFunc(ran.Results, (*result.Result).Fails)
	if j.Spec.BehindCache {
		return errorsOfFiles(ran.Errors), anyFailed
	}
	return ran.Errors, anyFailed
}
