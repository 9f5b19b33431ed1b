package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/followup/retry"
	"sickbay/internal/job/followup/skips"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

// followUp makes the runs that the first leaves necessary, and returns what all of them show.
func (s *session) followUp(ctx context.Context, first runner.Execution) (result.Part, error) {
	if first.Rerunner == nil {
		if err := s.runMissed(ctx, &first.Part); err != nil {
			return first.Part, err
		}
	}
	if err := s.checkEmptyShard(ctx, &first); err != nil {
		return s.unconfirmed(first), err
	}
	part := s.unconfirmed(first)
	retries := retry.New(part, s.Snapshot, s.Retries)
	err := s.retry(ctx, retries)
	if first.Rerunner != nil && err == nil {
		part, err = s.confirm(ctx, first, retries.Recovered())
	}
	doubts := skips.Doubts(part.Results) // while a failure that a retry has passed still shows as one
	retries.Apply(&part)
	s.warn(retries.Warnings...)
	if err == nil {
		err = s.settleSkips(ctx, &part, doubts)
	}
	return part, err
}

// unconfirmed returns an execution's part as it stands.
func (s *session) unconfirmed(e runner.Execution) result.Part {
	if e.Rerunner == nil {
		return e.Part
	}
	part := confirm.New(e.Part, e.Units, s.Snapshot).Part()
	part.Proof = result.Confirmed // so that a lack of proof is not yet taken for a reason to block
	return part
}

// aside makes a run of sickbay's own. Its output is kept for where it goes wrong.
func (s *session) aside(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	var output scan.SharedText
	spec.Stdin, spec.Stdout, spec.Stderr = nil, &output, &output
	e, err := s.execute(ctx, spec)
	e.BlockOnUnrecorded()
	for _, u := range e.Units {
		own := u.Report()
		e.Results, e.Errors = append(e.Results, own.Results...), append(e.Errors, own.Errors...)
	}
	for i := range e.Errors {
		if e.Errors[i].Detail == "" {
			e.Errors[i].Detail = output.String()
		}
	}
	if e.Errors == nil && e.Trouble("") != nil {
		e.Errors = []result.Error{{Message: fmt.Sprintf("the runner exited with code %d", *e.ExitCode), Detail: output.String()}}
	}
	return e, errors.Join(err, ctx.Err())
}

func (s *session) only(ctx context.Context, tests []*result.Result) (result.Part, error) {
	spec := s.inLane(s.Lane, s.IncludeSkipped)
	spec.Only = tests
	e, err := s.aside(ctx, spec)
	return e.Part, err
}

// runMissed runs the tests that a hook left out for a name which turns out not to be theirs alone.
func (s *session) runMissed(ctx context.Context, part *result.Part) error {
	if !slices.ContainsFunc(part.Results, func(r *result.Result) bool { return r.Withheld }) {
		return nil
	}
	var missed []*result.Result
	for _, reason := range gate.Judge(*part, s.Snapshot).Reasons {
		if reason.Kind == gate.KindWithheld {
			missed = append(missed, reason.Result)
		}
	}
	if missed == nil || part.Errors != nil {
		return nil
	}
	s.Notify(fmt.Sprintf("running %s and any others that an entry names but does not apply to", missed[0]))
	run, err := s.only(ctx, missed)
	part.Errors = append(part.Errors, run.Trouble("running what was left out")...)
	for _, r := range missed {
		if i := slices.IndexFunc(run.Results, func(ran *result.Result) bool { return ran.Equal(r.Test) && ran.Project == r.Project }); i >= 0 {
			*r = *run.Results[i]
			r.Apart = true
		}
	}
	return err
}

// checkEmptyShard lets a shard be empty if its suite is not.
func (s *session) checkEmptyShard(ctx context.Context, e *runner.Execution) error {
	if !e.Sharded || e.MayBeEmpty || e.Believed {
		return nil
	}
	part := s.unconfirmed(*e)
	if len(part.Errors) > 0 || slices.ContainsFunc(part.Results, func(r *result.Result) bool { return r.Outcome != result.Skipped }) {
		return nil
	}
	spec := s.Spec
	spec.List = true
	whole, err := s.aside(ctx, spec)
	e.MayBeEmpty = len(whole.Results) > 0 && whole.Errors == nil
	return err
}

func (s *session) retry(ctx context.Context, plan *retry.Schedule) error {
	for attempt := 1; len(plan.Pending) > 0; attempt++ {
		message := fmt.Sprintf("retry %d of %d, for %s", attempt, cmp.Or(s.Retries, rule.Attempts-1), plan.Pending[0])
		if more := len(plan.Pending) - 1; more > 0 {
			message += fmt.Sprintf(" and %d more", more)
		}
		s.Notify(message)
		run, err := s.only(ctx, plan.Pending)
		if err != nil {
			return err
		}
		plan.Learn(run)
	}
	return nil
}

// confirm makes the runs that show whether an excused or recovered failure hid anything.
func (s *session) confirm(ctx context.Context, first runner.Execution, recovered []*rule.Rule) (result.Part, error) {
	snapshot := s.Snapshot
	snapshot.Rules = slices.Concat(snapshot.Rules, recovered)
	c := confirm.New(first.Part, first.Units, snapshot)
	if _, needed := c.Next(); !needed {
		return c.Part(), nil
	}
	planned, err := first.Rerunner.Planned(ctx)
	if err != nil {
		return c.Part(), err
	}
	c.Expect(planned)
	for step, more := c.Next(); more; step, more = c.Next() {
		s.Notify(step.Purpose)
		units, code, err := first.Rerunner.Rerun(ctx, step)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return c.Part(), fmt.Errorf("%s: %w", step.Purpose, err)
		}
		results := resultsOf(units)
		s.Redaction.Failures(results, s.Snapshot)
		s.confirmingRuns = append(s.confirmingRuns, results)
		c.Learn(step, units, code)
	}
	return c.Part(), nil
}
