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
func (s *session) observe(ctx context.Context) Ending {
	if s.Lane != "" || s.Retries > 0 || s.Split {
		s.Notify("--observe changes nothing, so --lane and --retries do not apply, and --shard only labels this part")
	}
	s.Snapshot = s.Record.Start(ctx, "", s.Snapshot)
	s.Spec.Untended = true
	e, err := s.execute(ctx, s.Spec)
	if e.ExitCode == nil {
		e.ExitCode = new(s.runBare(ctx))
	}
	s.warn(e.Warnings...)
	e.FailureCodes = append(e.FailureCodes, s.FailureCodes...)
	asSeen := e
	s.settleUnrecorded(s.Spec, &e)

	part := s.unconfirmed(e)
	supposed := part
	if s.wouldGoOn(asSeen) {
		supposed.Errors = asSeen.Errors
		if s.Spec.BehindCache {
			supposed.Errors = outlastingErrors(asSeen.Errors)
		}
	}
	for _, p := range []*result.Part{&part, &supposed} {
		if trouble := errors.Join(err, e.Unwritten, e.Unreadable); trouble != nil {
			p.Errors = append(slices.Clip(p.Errors), result.Error{Message: "the run could not be judged", Detail: trouble.Error()})
		}
		if cause := context.Cause(ctx); cause != nil {
			p.Interrupted = cause.Error()
		}
		s.Redaction.Rest(&p.Report, s.Snapshot)
	}
	supposed.Proof = result.Confirmed
	part.Proof = result.NoProof
	part.Unproven = `It was only observed. "sickbay run" with no --observe looks for proof.`

	v := gate.Judge(supposed, s.Snapshot)
	if _, err := s.Record.Finish(ctx, part, s.Snapshot); err != nil {
		v.Warnings = append(v.Warnings, err.Error())
	}
	return Ending{Verdict: v, DataOnStdout: e.DataOnStdout}
}

// runBare runs a command that its runner's package could not start, and returns the exit code that a shell would.
func (s *session) runBare(ctx context.Context) int {
	const notFound = 127
	code, err := process.Run(ctx, s.Spec.Process(s.Spec.Command...))
	if err != nil {
		return notFound
	}
	return code
}

// wouldGoOn reports whether quarantine would have taken a run past the failure that stopped it, to the tests that never ran.
func (s *session) wouldGoOn(e runner.Execution) bool {
	if e.Rerunner == nil {
		return slices.ContainsFunc(e.Results, (*result.Result).Fails)
	}
	_, wouldConfirm := confirm.New(e.Part, e.Units, s.Snapshot).Next()
	return wouldConfirm
}
