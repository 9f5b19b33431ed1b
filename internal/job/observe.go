package job

import (
	"context"
	"errors"
	"slices"

	"sickbay/internal/confirm"
	"sickbay/internal/gate"
	"sickbay/internal/result"
)

// observe runs the command once and as it is, records it, and returns the verdict that it would have had under quarantine.
// It fails only if the command could not be run, since nothing else may change the exit code.
func (s *session) observe(ctx context.Context) (Outcome, error) {
	if s.Lane != "" || s.Retries > 0 || s.Split {
		s.Notify("--observe changes nothing, so --lane and --retries do not apply, and --shard only labels this part")
	}
	s.Snapshot = s.Record.Start(ctx, "", s.Snapshot)
	e, err := s.execute(ctx, s.Spec)
	if e.ExitCode == nil {
		return Outcome{}, errors.Join(err, ctx.Err())
	}
	s.warn(e.Warnings...)
	e.FailureCodes = append(e.FailureCodes, s.FailureCodes...)
	errorsSeen := len(e.Errors)
	unrecorded := slices.Clone(e.Unrecorded)
	s.settleUnrecorded(s.Spec, &e)

	part := s.unconfirmed(e)
	if trouble := errors.Join(err, e.Unwritten, e.Unreadable); trouble != nil {
		part.Errors = append(part.Errors, result.Error{Message: "the run could not be judged", Detail: trouble.Error()})
	}
	if cause := context.Cause(ctx); cause != nil {
		part.Interrupted = cause.Error()
	}
	part.Proof = result.NoProof
	part.Unproven = `It was only observed. "sickbay run" with no --observe looks for proof.`

	// Under quarantine, the run would have gone on to the tests that a failure kept from running.
	supposed := part
	supposed.Proof = result.Confirmed
	supposed.Errors = slices.Clone(part.Errors)
	if e.Rerunner != nil {
		if _, wouldConfirm := confirm.New(e.Part, e.Units, s.Snapshot).Next(); wouldConfirm {
			supposed.Errors = nil
		}
	} else if !e.Believed && slices.ContainsFunc(part.Results, (*result.Result).Fails) {
		supposed.Errors = slices.Delete(supposed.Errors, errorsSeen, errorsSeen+len(unrecorded))
	}
	s.Redaction.Rest(&supposed.Report, s.Snapshot)
	s.Redaction.Rest(&part.Report, s.Snapshot)

	v := gate.Judge(supposed, s.Snapshot)
	if _, err := s.Record.Finish(ctx, part, s.Snapshot); err != nil {
		v.Warnings = append(v.Warnings, err.Error())
	}
	return Outcome{Verdict: v, DataOnStdout: e.DataOnStdout}, nil
}
