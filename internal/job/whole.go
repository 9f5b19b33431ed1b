package job

import (
	"context"
	"errors"
	"fmt"

	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/rerun"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

// confirmWhole follows up on a command whose runner is unknown. Unless the user has consented
// to go by its reports, it runs all of it again for proof that a quarantined failure hid nothing.
func (s *session) confirmWhole(ctx context.Context, first runner.Execution) (result.Part, error) {
	if first.Unreadable != nil { // it may hold any failure
		return first.Part, errors.Join(first.Unwritten, first.Unreadable)
	}
	if s.TrustReports && first.Proof == result.Unconsented {
		first.Proof = result.ReportsAlone
	}
	c := rerun.New(first.Part, s.Snapshot)
	last := first
	for c.Needed() {
		s.Notify(fmt.Sprintf("running the command again (%d of at most %d), to confirm that a quarantined failure hid nothing", c.Runs+1, rerun.Most))
		var output scan.SharedText
		spec := s.Spec
		spec.Stdin, spec.Stdout, spec.Stderr = nil, &output, &output
		var err error
		last, err = s.execute(ctx, spec)
		if err := errors.Join(err, last.Unreadable, ctx.Err()); err != nil {
			return c.Part(), fmt.Errorf("running the command again: %w", err)
		}
		c.Learn(last.Part, last.Standing, output.String())
	}
	part := c.Part()
	if last.Unwritten == nil {
		return part, nil
	}
	if c.Runs > 0 && part.Proof != result.Confirmed {
		// The failure may be what kept the report from being written. It blocks already, and no later consent may lift that.
		part.Proof = result.NoProof
		return part, nil
	}
	lack := result.Error{Message: "the command did not write all its reports", Detail: last.Unwritten.Error()}
	if *last.ExitCode == 0 {
		lack.Detail += "\nA quarantined test may have ended it early. If it can have nothing to run, pass --subset."
	}
	part.Errors = append(part.Errors, lack)
	return part, nil
}
