// Package maven runs Surefire and Failsafe. Neither has hooks, so the build runs
// as the user asked, and a quarantined failure is confirmed afterwards.
//
// The whole build is one unit. A module cannot be built without those before it,
// and its failure hides its own later phases and every module after it.
//
// Results come from the XML reports (reports.go) and from Maven's output (console.go). Surefire cannot list tests. So
// where some must be left out, a survey first builds with tests skipped (survey.go) and reads the compiled classes
// (classpath.go). The session then chooses among their methods (choose.go), and tells the plugins (exclude.go).
//
// A trial starts the tests' JVM without Maven where it can (direct.go), as a spy has seen Surefire start it (spy.go).
package maven

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/runner"
)

// unitName is the name of the only unit.
const unitName = "the build"

// surveyNotice explains the wait before the user's own build starts.
const surveyNotice = "sickbay: building with tests skipped, to learn which tests there are"

// Runner runs mvn and mvnw.
type Runner struct{}

var _ interface {
	runner.Runner
	runner.Lister
	runner.Chooser
	runner.Splitter
	runner.Experimenter
	runner.Reproducer
} = Runner{}

// Accepts reports whether a command is Maven, its wrapper, or the java that either starts.
func (Runner) Accepts(command []string) bool { return programLength(command) > 0 }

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
	run := runner.RunRequest{Spec: trial.Spec, Rules: trial.Rules}
	return task{RunRequest: run, Only: trial.Only, Trial: &trial}
}

// Run runs the command, after a survey if tests must be left out.
func (Runner) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	s := newSession(task{RunRequest: request})
	if !request.LeavesOut() {
		return s.runUsersCommand(ctx, nil)
	}

	_, _ = fmt.Fprintln(request.Stderr, surveyNotice)
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return s.runWithoutChoosing(ctx, trouble)
	}
	return s.runChosen(ctx, suite)
}

// RunShard runs the command on one shard's classes.
func (Runner) RunShard(ctx context.Context, request runner.RunRequest, split shard.Split) (runner.CommandResult, error) {
	s := newSession(task{RunRequest: request, Split: &split})
	_, _ = fmt.Fprintln(request.Stderr, surveyNotice)
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return runner.CommandResult{Part: blockedBy(trouble)}, nil
	}

	digest := suite.divide(split)
	s.choice.keepToShard(suite)

	ran, err := s.runChosen(ctx, suite)
	ran.Split = digest
	ran.MayBeEmpty = len(suite.inOtherShards) > 0
	return ran, err
}

// List returns the methods that a survey finds.
func (Runner) List(ctx context.Context, request runner.RunRequest) (runner.TestList, error) {
	s := newSession(task{RunRequest: request})
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return runner.TestList{Part: blockedBy(trouble)}, nil
	}

	listed := result.Part{Report: result.Report{Results: s.choice.tests}}
	if trialsFollow := request.Lasting != ""; trialsFollow {
		listed.Results = append(listed.Results, suite.otherTests(newClasspath(s.modules))...)
		if err := s.keepLayout(suite); err != nil {
			return runner.TestList{}, err
		}
	}
	return runner.TestList{Part: listed, Unlisted: suite.unlisted(request.Rules)}, nil
}

// RunOnly runs the methods of some tests, out of sight.
func (Runner) RunOnly(ctx context.Context, request runner.OnlyRequest) (result.Part, error) {
	run := runner.RunRequest{Spec: request.Spec, Rules: request.Rules}
	s := newSession(task{RunRequest: run, Only: request.Tests})
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return blockedBy(trouble), nil
	}
	if s.choice.leavesNothing() {
		return result.Part{}, nil
	}

	flags, trouble := s.exclusionFlags(suite, s.choice.leftOut)
	if trouble != nil {
		return blockedBy(trouble), nil
	}
	unit, exitCode, err := s.runTestsQuietly(ctx, slices.Concat(s.args.partialBuild(), flags), nil)
	return runner.PartOfUnits([]*result.Unit{unit}, exitCode), err
}

// Try makes a trial.
func (Runner) Try(ctx context.Context, trial runner.Trial) (runner.TrialResult, error) {
	return newSession(trialTask(trial)).try(ctx)
}

// surveyAndChoose learns which tests there are, and which of them the session leaves out.
func (s *session) surveyAndChoose(ctx context.Context) (*suite, *result.Error) {
	suite, trouble := s.survey(ctx)
	if trouble != nil {
		return nil, trouble
	}
	s.choice = choose(s.task, suite.tests())
	return suite, nil
}

// runChosen runs the user's command on the tests that the session has not left out.
func (s *session) runChosen(ctx context.Context, suite *suite) (runner.CommandResult, error) {
	if s.choice.leavesNothing() && s.task.InScript {
		ran, err := s.buildWithoutTests(ctx)
		ran.Warnings = s.choice.warnings(s.task.Rules, nil)
		return ran, err
	}
	if s.choice.leavesNothing() {
		return runner.CommandResult{Warnings: s.choice.warnings(s.task.Rules, nil)}, nil
	}
	flags, trouble := s.exclusionFlags(suite, s.choice.leftOut)
	if trouble != nil {
		return s.runWithoutChoosing(ctx, trouble)
	}
	return s.runUsersCommand(ctx, flags)
}

// runWithoutChoosing runs all tests, where some trouble keeps any from being left out.
// Muting a test is as safe as skipping it. But a lane or a shard must choose, so there the trouble blocks.
func (s *session) runWithoutChoosing(ctx context.Context, trouble *result.Error) (runner.CommandResult, error) {
	if mustChoose := s.task.Others == runner.Omit || s.task.Split != nil; mustChoose {
		return runner.CommandResult{Part: blockedBy(trouble)}, nil
	}

	s.choice = choice{}
	ran, err := s.runUsersCommand(ctx, nil)
	ran.Warnings = []string{"no test was left out, so the quarantined ones ran muted: " + trouble.Message}
	return ran, err
}

// blockedBy returns a part that has an error and no tests.
func blockedBy(trouble *result.Error) result.Part {
	return result.Part{Report: result.Report{Errors: []result.Error{*trouble}}}
}
