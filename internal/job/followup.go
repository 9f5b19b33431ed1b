package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/company"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/followup/retry"
	"sickbay/internal/job/followup/skips"
	"sickbay/internal/job/runner"
)

// followUp makes the runs that the first leaves necessary. It returns what all of them show, even with an error.
func (j *job) followUp(ctx context.Context, first runner.CommandResult) (result.Part, error) {
	if j.can.needsWholeRerun(first) {
		return j.confirmWhole(ctx, first)
	}
	if first.Rerunner == nil {
		if err := j.runWronglyWithheld(ctx, &first.Part); err != nil {
			return first.Part, err
		}
	}
	if err := j.allowEmptyShard(ctx, &first); err != nil {
		return first.Part, err
	}

	retries := retry.New(first.Part, j.Snapshot, j.Retries, first.Settled)
	part, docket, err := j.retryAndConfirm(ctx, first, retries)
	doubts := skips.Doubts(part.Results) // These are found while a failure that a retry has passed still shows as one.
	doubts = slices.DeleteFunc(doubts, func(d skips.Doubt) bool { return first.Settled[d.Skip] })
	retries.Apply(&part)
	docket.Apply()
	j.reruns.newcomers = docket.Newcomers()
	j.warn(retries.Warnings...)
	if err != nil {
		return part, err
	}

	j.resolveHandedDoubts(ctx, &part, first.Doubts)
	err = j.resolveDoubts(ctx, &part, doubts)
	return part, err
}

// runWronglyWithheld runs the tests that a hook left out for a name which turns out not to be theirs alone.
// If the runner cannot choose them, they stay left out, and block.
func (j *job) runWronglyWithheld(ctx context.Context, part *result.Part) error {
	anyWithheld := slices.ContainsFunc(part.Results, func(r *result.Result) bool { return r.Withheld })
	if !anyWithheld || len(part.Errors) > 0 || !j.can.choose() {
		return nil
	}
	var missed []*result.Result
	for _, reason := range gate.Judge(*part, j.Snapshot).Reasons {
		if reason.Kind == gate.KindWithheld {
			missed = append(missed, reason.Result)
		}
	}
	if len(missed) == 0 {
		return nil
	}

	j.Notify(fmt.Sprintf("running %s and any others that an entry names but does not apply to", missed[0]))
	run, err := j.runOnly(ctx, missed)
	part.Errors = append(part.Errors, run.Trouble("running what was left out")...)
	var ran result.Builder
	for _, r := range run.Results {
		ran.Repeat(r)
	}
	for _, r := range missed {
		if again := ran.FindLike(r); again != nil {
			*r = *again
			r.Apart = true
		}
	}
	return err
}

// allowEmptyShard lets a shard be empty if a listing shows that its suite is not.
func (j *job) allowEmptyShard(ctx context.Context, ran *runner.CommandResult) error {
	alreadyAllowed := ran.MayBeEmpty || ran.Believed
	if !ran.Sharded || alreadyAllowed || !j.can.list() {
		return nil
	}
	if len(ran.Errors) > 0 || anyTestRan(ran.Results) {
		return nil
	}
	suite, err := j.list(ctx, runner.RunRequest{Spec: j.Spec})
	ran.MayBeEmpty = len(suite.Results) > 0 && len(suite.Errors) == 0
	return err
}

// retryAndConfirm makes the retries and the reruns on evidence, and then confirms the
// failures that the runner could neither mute nor hold. The docket is never nil.
func (j *job) retryAndConfirm(
	ctx context.Context, first runner.CommandResult, retries *retry.Schedule,
) (result.Part, *company.Docket, error) {
	if err := j.retry(ctx, retries); err != nil {
		return first.Part, &company.Docket{}, err
	}
	docket, err := j.rerunInCompany(ctx, first.Part, retries.Recovered())
	if err != nil || first.Rerunner == nil {
		return first.Part, docket, err
	}
	part, err := j.confirmUnits(ctx, first, slices.Concat(retries.Recovered(), rule.MutesOf(docket.Excused())))
	return part, docket, err
}

// retry runs the pending tests until each has passed or has no attempts left.
func (j *job) retry(ctx context.Context, retries *retry.Schedule) error {
	for attempt := 1; len(retries.Pending) > 0 && j.can.choose(); attempt++ {
		message := fmt.Sprintf("retry %d of %d, for %s", attempt, j.Retries, retries.Pending[0])
		if more := len(retries.Pending) - 1; more > 0 {
			message += fmt.Sprintf(" and %d more", more)
		}
		j.Notify(message)

		run, err := j.runOnly(ctx, retries.Pending)
		if err != nil {
			return err
		}
		retries.Learn(run)
	}
	return nil
}

// confirmUnits makes the runs that show whether an excused or recovered failure hid anything.
func (j *job) confirmUnits(ctx context.Context, first runner.CommandResult, recovered []*rule.Rule) (result.Part, error) {
	confirmation := confirm.New(first.Part, first.Rerunner.FirstUnits(), j.snapshotWith(recovered))
	if _, needed := confirmation.Next(); !needed {
		return confirmation.Part(), nil
	}

	planned, err := first.Rerunner.Planned(ctx)
	if err != nil {
		return confirmation.Part(), err
	}
	confirmation.Expect(planned)

	for step, more := confirmation.Next(); more; step, more = confirmation.Next() {
		j.Notify(step.Purpose)
		units, code, err := first.Rerunner.Rerun(ctx, step)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return confirmation.Part(), fmt.Errorf("%s: %w", step.Purpose, err)
		}
		results := resultsOf(units)
		j.Redaction.Failures(results, j.Snapshot)
		j.confirmingRuns = append(j.confirmingRuns, results)
		confirmation.Learn(step, units, code, runner.FailureCodes(j.chosen.Runner))
	}
	return confirmation.Part(), nil
}

func resultsOf(units []*result.Unit) []*result.Result {
	var all []*result.Result
	for _, unit := range units {
		all = append(all, unit.Results...)
	}
	return all
}
