// Package job runs a test command under quarantine rules: it picks the runner,
// executes it, confirms what needs confirming, and has the gate judge the whole.
package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"sickbay/internal/confirm"
	"sickbay/internal/gate"
	"sickbay/internal/rule"
	"sickbay/internal/runner"
	"sickbay/internal/runner/gotest"
	"sickbay/internal/runner/other"
	"sickbay/internal/runner/pytest"
)

// runners are the ones that can prove that a quarantined failure hid nothing.
var runners = []runner.Runner{gotest.Runner{}, gotest.Gotestsum{}, pytest.Runner{}}

// A Job is a test command and how to judge it.
type Job struct {
	// Spec is complete but for Rules and Scratch.
	Spec     runner.Spec
	Snapshot rule.Snapshot
	// Reports are where the command writes its reports, if sickbay does not know its runner.
	Reports      []string
	FailureCodes []int
	// Notify is told of each run that is made besides the user's own.
	Notify func(message string)
}

// An Outcome is a finished job.
type Outcome struct {
	Verdict gate.Verdict
	// DataOnStdout means that the command's standard output is for a program to read.
	DataOnStdout bool
}

// Run runs the job. It is interrupted when ctx ends, and then blocks.
func (j Job) Run(ctx context.Context) (Outcome, error) {
	r, err := j.runner()
	if err != nil {
		return Outcome{}, err
	}
	if j.Spec.Scratch, err = os.MkdirTemp("", "sickbay-"); err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(j.Spec.Scratch)
	j.Spec.Rules = j.Snapshot.Rules

	execution, err := r.Execute(ctx, j.Spec)
	part := execution.Part
	part.FailureCodes = append(part.FailureCodes, j.FailureCodes...)
	if execution.Rerunner != nil {
		c := confirm.New(part, execution.Units, j.Snapshot)
		if err == nil {
			err = j.confirm(ctx, c, execution.Rerunner)
		}
		part = c.Part()
	}
	if cause := context.Cause(ctx); cause != nil { // which explains any error
		part.Interrupted, err = cause.Error(), nil
	}
	j.Snapshot.Warnings = slices.Concat(j.Snapshot.Warnings, execution.Warnings, j.unusedReports())
	return Outcome{gate.Judge(part, j.Snapshot), execution.DataOnStdout}, err
}

func (j Job) runner() (runner.Runner, error) {
	for _, r := range append(slices.Clip(runners), other.Runner{Reports: j.Reports}) {
		if r.Accepts(j.Spec.Command) {
			return r, nil
		}
	}
	return nil, errors.New("this command is not go test, gotestsum or pytest, so say where it writes its reports: " +
		"sickbay run --report 'reports/*.xml' -- COMMAND")
}

func (j Job) unusedReports() []string {
	if len(j.Reports) == 0 || !slices.ContainsFunc(runners, func(r runner.Runner) bool { return r.Accepts(j.Spec.Command) }) {
		return nil
	}
	return []string{"--report was not read, since this runner reports to sickbay directly"}
}

// confirm makes the runs that c asks for.
func (j Job) confirm(ctx context.Context, c *confirm.Confirmation, rerunner runner.Rerunner) error {
	if _, needed := c.Next(); !needed {
		return nil
	}
	planned, err := rerunner.Planned(ctx)
	if err != nil {
		return err
	}
	c.Expect(planned)
	for step, more := c.Next(); more; step, more = c.Next() {
		j.Notify(step.Purpose)
		units, code, err := rerunner.Rerun(ctx, step)
		if err != nil || ctx.Err() != nil {
			return fmt.Errorf("%s: %w", step.Purpose, errors.Join(err, ctx.Err()))
		}
		c.Learn(step, units, code)
	}
	return nil
}
