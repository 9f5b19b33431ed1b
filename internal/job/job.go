// Package job runs a test command under quarantine rules: it takes its snapshot, executes
// it, follows up on what that leaves open, has the gate judge the whole, and records it.
package job

import (
	"context"
	"errors"
	"os"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/choose"
	"sickbay/internal/job/taskcache"
)

// A Request is a test command and how to judge it.
type Request struct {
	// Spec gives the command and its surroundings. The job fills in the rest.
	Spec     runner.Spec
	Snapshot rule.Snapshot

	// Runners names the command's runners, in place of detecting them.
	Runners []string
	// Reports are where the command writes its reports, if sickbay does not know its runner.
	Reports      []string
	FailureCodes []int
	// TrustReports is the user's consent to excuse a failure on those reports alone.
	TrustReports bool
	// Observe leaves the command as it is, and only says what quarantine would have done.
	Observe bool
	// Redaction strips secrets from all that the command reports.
	Redaction rule.Redaction

	Lane result.Lane
	// IncludeSkipped mutes the tests of skip rules.
	IncludeSkipped bool
	Retries        int

	// Split asks for only the share of the job's shard. It follows Plan, if that is set, and else the run's own.
	Split bool
	Plan  shard.Plan

	// Record fetches the stored rules, and takes the part. Check needs none.
	Record *recorder.Recording

	// Notify is told of each run that is made besides the user's own.
	Notify func(message string)
}

// An Ending is a finished job.
type Ending struct {
	Verdict gate.Verdict
	// DataOnStdout means that the command's standard output is for a program to read.
	DataOnStdout bool
}

// A session is a job under way.
type session struct {
	Request
	runner  choose.Chosen
	scratch string
	// confirmingRuns holds the results of each run that was made to confirm a failure.
	confirmingRuns [][]*result.Result
}

func (j Request) start() (s *session, err error) {
	s = &session{Request: j}
	if s.runner, err = choose.Choose(j.Spec.Repo.Dir, j.Spec.Command, j.Runners, j.Reports); err != nil {
		return nil, err
	}
	s.Spec.Launcher = s.runner.Launcher
	s.Spec.BehindCache = s.runner.StartsCache || s.runner.Indirect && taskcache.Configured(j.Spec.Repo)
	s.Snapshot.Warnings = slices.Clone(j.Snapshot.Warnings)
	s.scratch, err = os.MkdirTemp("", "sickbay-")
	return s, err
}

func (s *session) close() { _ = os.RemoveAll(s.scratch) }

func (s *session) warn(warnings ...string) {
	for _, warning := range warnings {
		s.Snapshot.Warnings = append(s.Snapshot.Warnings, s.Redaction.Text(warning))
	}
}

// Run runs the job. It is interrupted when ctx ends, and then blocks.
func (j Request) Run(ctx context.Context) (Ending, error) {
	s, err := j.start()
	if err != nil {
		return Ending{}, err
	}
	defer s.close()
	if !s.runner.ReportsOnly && len(j.Reports) > 0 {
		s.warn("--report was not read, since this runner reports to sickbay directly; --runner reports would read it")
	}
	if j.Observe {
		return s.observe(ctx), nil
	}
	if s.runner.ReportsOnly && (j.Lane != "" || j.Retries > 0) {
		return Ending{}, errors.New("--lane and --retries need a runner whose tests sickbay can choose, " +
			"and reports alone do not allow that; if this command has one, name it with --runner")
	}

	s.Snapshot = j.Record.Start(ctx, j.Lane, s.Snapshot)
	for _, q := range s.Snapshot.Rules {
		if q.OnEvidence() {
			q.Evidence.NeedsPass = !s.runner.ReportsOnly
		}
	}
	part, dataOnStdout, err := s.run(ctx)
	if err != nil {
		part.Errors = append(part.Errors, result.Error{Message: "the run could not be judged", Detail: err.Error()})
	}
	s.Redaction.Rest(&part.Report, s.Snapshot)
	v := j.Record.Judge(ctx, part, s.Snapshot)
	if _, failure := j.Record.Finish(ctx, v.Part, s.Snapshot); failure != nil && err != nil {
		s.Notify(failure.Error())
	} else if failure != nil {
		v.Warnings = append(v.Warnings, failure.Error())
	}
	return Ending{v, dataOnStdout}, err
}

func (s *session) run(ctx context.Context) (_ result.Part, dataOnStdout bool, err error) {
	spec := s.inLane(s.Lane, s.IncludeSkipped)
	if s.Retries > 0 && spec.Others == runner.Run {
		spec.Others = runner.Hold
	}
	if spec.Others == runner.Omit && !slices.ContainsFunc(spec.Rules, func(q *rule.Rule) bool { return q.Action == rule.Mute }) {
		return result.Part{Lane: s.Lane, MayBeEmpty: true}, false, nil
	}
	if spec.Split, err = s.split(ctx, spec); err != nil {
		return result.Part{Lane: s.Lane}, false, err
	}
	first, err := s.executeFirst(ctx, spec)
	s.settleUnrecorded(spec, &first)
	s.warn(first.Warnings...)
	first.FailureCodes = append(first.FailureCodes, s.FailureCodes...)
	first.Lane, first.MayBeEmpty = s.Lane, first.MayBeEmpty || s.Lane == result.LaneQuarantine

	part := s.unconfirmed(first)
	if err == nil && s.runner.ReportsOnly {
		part, err = s.confirmWhole(ctx, first)
	} else if err == nil {
		part, err = s.followUp(ctx, first)
	}
	s.keepOutOfEnclosingCache(&part)
	if cause := context.Cause(ctx); cause != nil { // which explains any error
		part.Interrupted, err = cause.Error(), nil
	}
	for _, r := range part.Results {
		r.Apart = r.Apart || s.Lane == result.LaneQuarantine
	}
	return part, first.DataOnStdout, err
}

// inLane returns the spec that runs a lane, or the whole suite.
func (j Request) inLane(lane result.Lane, includeSkipped bool) runner.Spec {
	spec := j.Spec
	for _, q := range j.Snapshot.Rules {
		action := q.Action
		switch {
		case q.OnEvidence() && (lane == result.LaneQuarantine || j.Retries > 0):
			continue // its test is treated like any other
		case q.OnEvidence():
			action = runner.Watch
		case lane == result.LaneRequired:
			action = rule.Skip
		case includeSkipped:
			action = rule.Mute
		}
		if action != q.Action {
			q = new(*q)
			q.Action, q.Evidence = action, nil // a runner gets no guards
		}
		spec.Rules = append(spec.Rules, q)
	}
	if lane == result.LaneQuarantine {
		spec.Others = runner.Omit
	}
	return spec
}

// execute runs a spec with a scratch folder of its own. Its failures are redacted at once, so that every decision sees the same text.
func (s *session) execute(ctx context.Context, spec runner.Spec) (_ runner.Execution, err error) {
	if spec.Scratch, err = os.MkdirTemp(s.scratch, ""); err != nil {
		return runner.Execution{}, err
	}
	e, err := s.runner.Execute(ctx, spec)
	s.Redaction.Failures(slices.Concat(e.Results, resultsOf(e.Units)), s.Snapshot)
	if s.runner.ReportsOnly && len(s.Reports) == 0 {
		e.Unrecorded = append(e.Unrecorded, result.Error{Message: choose.Unknown()})
	}
	return e, err
}

func resultsOf(units []*result.Unit) (all []*result.Result) {
	for _, u := range units {
		all = append(all, u.Results...)
	}
	return all
}
