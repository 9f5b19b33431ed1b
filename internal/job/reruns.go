package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/experiment"
	"sickbay/internal/job/followup/company"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/workcopy"
)

// Unless the user sets a budget, reruns may take so many times as long as the command did, and at least leastRerunBudget.
const (
	rerunBudgetFactor = 2
	leastRerunBudget  = 5 * time.Minute
)

// A rerunState is what a job keeps for its reruns on evidence.
type rerunState struct {
	// began is when the user's command started, and files is how the project's files stood then.
	began time.Time
	files workcopy.Census
	// budget is how long all reruns and experiments may take, and deadline is when that is. The first of them sets both.
	budget   time.Duration
	deadline time.Time
	// newcomers are the tests that have never flaked, and that only the base commit can still excuse.
	newcomers []company.Newcomer
}

// prepareReruns notes how things stand before the user's command, if a failure of it could be rerun.
func (j *job) prepareReruns(ctx context.Context) {
	j.reruns.began = j.Now()
	mayRerun := j.Snapshot.Admission != nil || slices.ContainsFunc(j.Snapshot.Rules, (*rule.Rule).OnEvidence)
	if mayRerun && j.can.experiment() {
		j.reruns.files = workcopy.TakeCensus(ctx, j.Spec.Repo, j.Spec.Env)
	}
}

// rerunTimeLeft returns what is left of the budget.
func (j *job) rerunTimeLeft() time.Duration {
	now := j.Now()
	if j.reruns.deadline.IsZero() {
		usual := max(rerunBudgetFactor*now.Sub(j.reruns.began), leastRerunBudget)
		j.reruns.budget = cmp.Or(j.RerunBudget, usual.Round(time.Second))
		j.reruns.deadline = now.Add(j.reruns.budget)
	}
	return j.reruns.deadline.Sub(now)
}

// rerunInCompany reruns the failures that the evidence may excuse, of those that some further rules leave.
func (j *job) rerunInCompany(ctx context.Context, part result.Part, recovered []*rule.Rule) (*company.Docket, error) {
	if !j.can.experiment() {
		return &company.Docket{}, nil
	}
	docket := company.NewDocket(part, j.snapshotWith(recovered))
	if docket.Warning != "" && j.history != nil {
		j.warn(docket.Warning)
	}
	if _, needed := docket.Next(); !needed {
		return docket, nil
	}

	inBudget, cancel := context.WithTimeout(ctx, j.rerunTimeLeft())
	defer cancel()
	switch err := j.hear(inBudget, docket); {
	case ctx.Err() != nil:
		return docket, ctx.Err()
	case inBudget.Err() != nil:
		docket.GiveUp(fmt.Sprintf("the budget of %s for reruns ran out, which --rerun-budget can raise", j.reruns.budget))
	case err != nil:
		reason, _, _ := strings.Cut(j.Redaction.Text(err.Error()), "\n")
		docket.GiveUp("it could not be rerun: " + reason)
	}
	return docket, nil
}

// hear makes a docket's reruns. If the command has left files behind, they are made without those: a test that needs
// one would fail in every new checkout, and pass every rerun.
func (j *job) hear(ctx context.Context, docket *company.Docket) (err error) {
	tryWithoutLeftovers := j.tryWithOwnTemp
	left := j.leftByCommand(ctx)
	if name := left.InProject(); name != "" {
		j.Notify(fmt.Sprintf("the command has left %s, so reruns are made in a copy of the project without that", name))
		lab, openErr := j.openLab(ctx, left)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, lab.Close()) }()
		tryWithoutLeftovers = lab.Rerun
	}
	if left.InProject() != "" || len(left.Temporary) > 0 {
		docket.MindLeftovers()
	}

	rules := j.inLane("", j.IncludeSkipped).Rules
	lastPurpose := ""
	for step, more := docket.Next(); more; step, more = docket.Next() {
		if step.Purpose != lastPurpose {
			j.Notify(step.Purpose)
			lastPurpose = step.Purpose
		}
		rerun, err := j.runAside(ctx, func(spec runner.Spec) (result.Part, error) {
			trial := runner.Trial{Spec: spec, Only: step.Tests, Rules: rules, Seed: step.Seed, Workers: step.Workers}
			trial.AsTyped = step.Tests == nil
			trial.IsRerun = true
			if step.WithoutLeftovers {
				return tryWithoutLeftovers(ctx, trial)
			}
			return j.tryInPlace(ctx, trial)
		})
		if err != nil {
			return err
		}
		for i, e := range rerun.Errors {
			rerun.Errors[i].Message = j.Redaction.Text(e.Message)
		}
		docket.Learn(step, rerun)
	}
	return nil
}

func (j *job) tryInPlace(ctx context.Context, trial runner.Trial) (result.Part, error) {
	tried, err := j.can.experimenter.Try(ctx, trial)
	return tried.Part, err
}

// tryWithOwnTemp makes a trial in the checkout, with a temporary folder that is empty.
func (j *job) tryWithOwnTemp(ctx context.Context, trial runner.Trial) (result.Part, error) {
	temp, err := os.MkdirTemp(j.scratch, "")
	if err != nil {
		return result.Part{}, err
	}
	trial.Env = trial.Env.With("TMPDIR="+temp, "TMP="+temp, "TEMP="+temp)
	return j.tryInPlace(ctx, trial)
}

// leftByCommand returns what has changed since the command started, but for the new files that it names.
func (j *job) leftByCommand(ctx context.Context) workcopy.Census {
	command := strings.Join(j.Spec.Command, " ")
	left := workcopy.TakeCensus(ctx, j.Spec.Repo, j.Spec.Env).Since(j.reruns.files)
	left.Untracked = slices.DeleteFunc(left.Untracked, func(name string) bool {
		return path.Ext(name) != "" && strings.Contains(command, path.Base(name))
	})
	return left
}

// openLab returns a lab for the job's command, whose copy of the project lacks what a census has.
func (j *job) openLab(ctx context.Context, without workcopy.Census) (*experiment.Lab, error) {
	lab := &experiment.Lab{
		Connection: recorder.Connection{Repo: j.Spec.Repo, Env: j.Spec.Env, Now: j.Now, Notify: j.Notify},
		Pace:       triage.Pace{Now: j.Now, Report: func(triage.Progress) {}},
		Without:    without,
	}
	return lab, lab.Open(ctx, j.Spec.Command, j.Runners)
}

// snapshotWith returns the job's snapshot with some more rules.
func (j *job) snapshotWith(rules []*rule.Rule) rule.Snapshot {
	snapshot := j.Snapshot
	snapshot.Rules = slices.Concat(snapshot.Rules, rules)
	return snapshot
}
