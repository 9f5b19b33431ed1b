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
	"sickbay/internal/core/rule"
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

// Execute runs the command, after a survey if tests must be chosen or listed.
func (Runner) Execute(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	s := newSession(spec)
	if spec.Trial != nil {
		return s.trial(ctx)
	}
	if !s.mustChoose() && !slices.ContainsFunc(spec.Rules, func(q *rule.Rule) bool { return q.Action == rule.Skip }) {
		return s.first(ctx, nil)
	}
	if !spec.Aside() {
		_, _ = fmt.Fprintln(spec.Stderr, "sickbay: building with tests skipped, to learn which tests there are")
	}
	suite, trouble := s.survey(ctx)
	if trouble != nil {
		return s.unchosen(ctx, trouble)
	}
	s.choice = choose(spec, suite.tests())
	if spec.List {
		return runner.Execution{Part: result.Part{Report: result.Report{Results: s.choice.tests}}, Unlisted: suite.unlisted(spec.Rules)}, nil
	}
	if spec.Split == nil {
		return s.chosen(ctx, suite)
	}
	digest := suite.divide(*spec.Split)
	s.choice = s.choice.within(suite)
	e, err := s.chosen(ctx, suite)
	e.Split, e.MayBeEmpty = digest, len(suite.elsewhere) > 0
	return e, err
}

// mustChoose reports whether running all of the command's tests would not do.
func (s *session) mustChoose() bool {
	return s.spec.List || s.spec.Only != nil || s.spec.Others == runner.Omit || s.spec.Split != nil
}

// chosen runs the tests that the session has not left out.
func (s *session) chosen(ctx context.Context, suite *suite) (runner.Execution, error) {
	if s.choice.narrowed && len(s.choice.left) == len(s.choice.tests) {
		return runner.Execution{Warnings: s.choice.warnings(s.spec.Rules, nil)}, nil
	}
	flags, trouble := s.leaveOut(suite, s.choice.left)
	switch {
	case trouble != nil:
		return s.unchosen(ctx, trouble)
	case s.spec.Only != nil:
		unit, code, err := s.again(ctx, slices.Concat(s.args.aside(), flags))
		return runner.Execution{Part: result.Part{ExitCode: &code}, Units: []*result.Unit{unit}}, err
	}
	return s.first(ctx, flags)
}

// unchosen is for where tests cannot be left out. Muting them is as safe as skipping them.
func (s *session) unchosen(ctx context.Context, trouble *result.Error) (runner.Execution, error) {
	if s.mustChoose() {
		return blocked(trouble), nil
	}
	s.choice = choice{}
	e, err := s.first(ctx, nil)
	e.Warnings = []string{"no test was left out, so the quarantined ones ran muted: " + trouble.Message}
	return e, err
}

func blocked(trouble *result.Error) runner.Execution {
	return runner.Execution{Part: result.Part{Report: result.Report{Errors: []result.Error{*trouble}}}}
}
