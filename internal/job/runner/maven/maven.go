// Package maven runs Surefire and Failsafe. Neither has hooks, so the build runs
// as the user asked, and a quarantined failure is confirmed afterwards.
//
// The whole build is one unit. A module cannot be built without those before it,
// and its failure hides its own later phases and every module after it.
package maven

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
)

const unitName = "the build"

// Runner runs mvn and mvnw.
type Runner struct{}

// Accepts reports whether a command is Maven or its wrapper.
func (Runner) Accepts(command []string) bool {
	program := runner.Program(command[0])
	return program == "mvn" || program == "mvnw"
}

var _ interface {
	runner.Runner
	runner.Lister
	runner.Chooser
	runner.Splitter
	runner.Experimenter
	runner.Reproducer
} = Runner{}

// A task is a command, and which of its tests a session is about.
type task struct {
	runner.RunRequest
	// Only, if set, holds the only tests to run.
	Only []*result.Result
	// Split, if set, keeps the session to one shard's classes.
	Split *shard.Split
	// Trial, if set, gives the order and the workers of an experiment.
	Trial *runner.Trial
}

func trialTask(trial runner.Trial) task {
	return task{RunRequest: runner.RunRequest{Spec: trial.Spec, Rules: trial.Rules}, Only: trial.Only, Trial: &trial}
}

const surveying = "sickbay: building with tests skipped, to learn which tests there are"

// Run runs the command, after a survey if tests must be left out.
func (Runner) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	s := newSession(task{RunRequest: request})
	if !request.LeavesOut() {
		return s.first(ctx, nil)
	}
	_, _ = fmt.Fprintln(request.Stderr, surveying)
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return s.unchosen(ctx, trouble)
	}
	return s.chosen(ctx, suite)
}

// RunShard runs the command on one shard's classes.
func (Runner) RunShard(ctx context.Context, request runner.RunRequest, split shard.Split) (runner.CommandResult, error) {
	s := newSession(task{RunRequest: request, Split: &split})
	_, _ = fmt.Fprintln(request.Stderr, surveying)
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return runner.CommandResult{Part: blocked(trouble)}, nil
	}
	digest := suite.divide(split)
	s.choice = s.choice.within(suite)
	ran, err := s.chosen(ctx, suite)
	ran.Split = digest
	ran.MayBeEmpty = len(suite.elsewhere) > 0
	return ran, err
}

// List returns the methods that a survey finds.
func (Runner) List(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	s := newSession(task{RunRequest: request})
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return runner.TestList{Part: blocked(trouble)}, nil
	}
	listed := result.Part{Report: result.Report{Results: s.choice.tests}}
	return runner.TestList{Part: listed, Unlisted: suite.unlisted(request.Rules)}, nil
}

// RunOnly runs the methods of some tests, out of sight.
func (Runner) RunOnly(ctx context.Context, request runner.OnlyRequest) (result.Part, error) {
	s := newSession(task{RunRequest: runner.RunRequest{Spec: request.Spec, Rules: request.Rules}, Only: request.Tests})
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return blocked(trouble), nil
	}
	if s.choice.leavesNothing() {
		return result.Part{}, nil
	}
	flags, trouble := s.leaveOut(suite, s.choice.left)
	if trouble != nil {
		return blocked(trouble), nil
	}
	unit, code, err := s.again(ctx, slices.Concat(s.args.aside(), flags))
	return runner.PartOfUnits([]*result.Unit{unit}, code), err
}

// Try makes a trial.
func (Runner) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	part, err := newSession(trialTask(trial)).trial(ctx)
	return runner.TrialResult{Part: part}, err
}

// surveyAndChoose learns which tests there are, and which of them the session leaves out.
func (s *session) surveyAndChoose(ctx context.Context) (*suite, *result.Error) {
	suite, trouble := s.survey(ctx)
	if trouble != nil {
		return nil, trouble
	}
	s.choice = choose(s.spec, suite.tests())
	return suite, nil
}

// leavesNothing reports whether no test is left to run.
func (c choice) leavesNothing() bool { return c.narrowed && len(c.left) == len(c.tests) }

// chosen runs the user's command on the tests that the session has not left out.
func (s *session) chosen(ctx context.Context, suite *suite) (runner.CommandResult, error) {
	if s.choice.leavesNothing() {
		return runner.CommandResult{Warnings: s.choice.warnings(s.spec.Rules, nil)}, nil
	}
	flags, trouble := s.leaveOut(suite, s.choice.left)
	if trouble != nil {
		return s.unchosen(ctx, trouble)
	}
	return s.first(ctx, flags)
}

// unchosen is for where tests cannot be left out. Muting them is as safe as skipping them, but a lane or shard must choose.
func (s *session) unchosen(ctx context.Context, trouble *result.Error) (runner.CommandResult, error) {
	if s.spec.Others == runner.Omit || s.spec.Split != nil {
		return runner.CommandResult{Part: blocked(trouble)}, nil
	}
	s.choice = choice{}
	e, err := s.first(ctx, nil)
	e.Warnings = []string{"no test was left out, so the quarantined ones ran muted: " + trouble.Message}
	return e, err
}

func blocked(trouble *result.Error) result.Part {
	return result.Part{Report: result.Report{Errors: []result.Error{*trouble}}}
}
