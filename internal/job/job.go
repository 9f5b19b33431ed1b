// Package job runs a test command under quarantine rules: it executes it,
// follows up on what that leaves open, and has the gate judge the whole.
package job

import (
	"context"
	"errors"
	"os"
	"slices"

	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/rule"
	"sickbay/internal/runner"
	"sickbay/internal/runner/detect"
)

// A Job is a test command and how to judge it.
type Job struct {
	// Spec gives the command and its surroundings. The job fills in the rest.
	Spec     runner.Spec
	Snapshot rule.Snapshot

	// Runners names the command's runners, in place of detecting them.
	Runners []string
	// Reports are where the command writes its reports, if sickbay does not know its runner.
	Reports      []string
	FailureCodes []int

	Lane result.Lane
	// IncludeSkipped mutes the tests of skip rules.
	IncludeSkipped bool
	Retries        int

	// Notify is told of each run that is made besides the user's own.
	Notify func(message string)
}

// An Outcome is a finished job.
type Outcome struct {
	Verdict gate.Verdict
	// DataOnStdout means that the command's standard output is for a program to read.
	DataOnStdout bool
}

// A session is a job under way.
type session struct {
	Job
	runner  detect.Choice
	scratch string
}

func (j Job) start() (s *session, err error) {
	s = &session{Job: j}
	if s.runner, err = detect.Choose(j.Spec.Repo.Dir, j.Spec.Command, j.Runners, j.Reports); err != nil {
		return nil, err
	}
	s.Spec.Launcher = s.runner.Launcher
	s.Snapshot.Warnings = slices.Clone(j.Snapshot.Warnings)
	s.scratch, err = os.MkdirTemp("", "sickbay-")
	return s, err
}

func (s *session) close() { _ = os.RemoveAll(s.scratch) }

func (s *session) warn(warnings ...string) {
	s.Snapshot.Warnings = append(s.Snapshot.Warnings, warnings...)
}

// Run runs the job. It is interrupted when ctx ends, and then blocks.
func (j Job) Run(ctx context.Context) (Outcome, error) {
	s, err := j.start()
	if err != nil {
		return Outcome{}, err
	}
	defer s.close()
	switch {
	case s.runner.ReportsOnly && (j.Lane != "" || j.Retries > 0):
		return Outcome{}, errors.New("--lane and --retries need a runner whose tests sickbay can choose, and reports alone do not allow that")
	case !s.runner.ReportsOnly && len(j.Reports) > 0:
		s.warn("--report was not read, since this runner reports to sickbay directly; --runner reports would read it")
	}

	spec := s.inLane(j.Lane, j.IncludeSkipped)
	if j.Retries > 0 && spec.Others == runner.Run {
		spec.Others = runner.Hold
	}
	if spec.Others == runner.Omit && !slices.ContainsFunc(spec.Rules, func(q *rule.Rule) bool { return q.Action == rule.Mute }) {
		return Outcome{Verdict: gate.Judge(result.Part{Lane: j.Lane, MayBeEmpty: true}, s.Snapshot)}, nil
	}
	first, err := s.execute(ctx, spec)
	s.warn(first.Warnings...)
	first.FailureCodes = append(first.FailureCodes, j.FailureCodes...)
	first.Lane, first.MayBeEmpty = j.Lane, j.Lane == result.LaneQuarantine

	part := s.unconfirmed(first)
	if err == nil {
		part, err = s.followUp(ctx, first)
	}
	if cause := context.Cause(ctx); cause != nil { // which explains any error
		part.Interrupted, err = cause.Error(), nil
	}
	for _, r := range part.Results {
		r.Apart = r.Apart || j.Lane == result.LaneQuarantine
	}
	return Outcome{gate.Judge(part, s.Snapshot), first.DataOnStdout}, err
}

// inLane returns the spec that runs a lane, or the whole suite.
func (s *session) inLane(lane result.Lane, includeSkipped bool) runner.Spec {
	spec := s.Spec
	for _, q := range s.Snapshot.Rules {
		action := q.Action
		if lane == result.LaneRequired {
			action = rule.Skip
		} else if includeSkipped {
			action = rule.Mute
		}
		if action != q.Action {
			q = new(*q)
			q.Action = action
		}
		spec.Rules = append(spec.Rules, q)
	}
	if lane == result.LaneQuarantine {
		spec.Others = runner.Omit
	}
	return spec
}

// execute runs a spec with a scratch folder of its own.
func (s *session) execute(ctx context.Context, spec runner.Spec) (_ runner.Execution, err error) {
	if spec.Scratch, err = os.MkdirTemp(s.scratch, ""); err != nil {
		return runner.Execution{}, err
	}
	return s.runner.Execute(ctx, spec)
}
