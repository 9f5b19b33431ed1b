package gotest

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A script may start go test many times, and other runners too. Each start is asked the same, and must find its own share.

// ownTests returns those of some tests that the session's command would run.
func (s *session) ownTests(ctx context.Context, tests []*result.Result) ([]*result.Result, error) {
	if _, err := s.sources(ctx); err != nil {
		return nil, err
	}
	own := []*result.Result{} // It is never nil, which would mean all tests.
	for _, test := range tests {
		if s.wouldRun(test.Test) {
			own = append(own, test)
		}
	}
	return own, nil
}

// wouldRun reports whether a test is in the command's packages, under its build tags, and whether its flags pick the test.
func (s *session) wouldRun(test result.Test) bool {
	src := s.source(test.Scope)
	switch {
	case isSpec(test):
		return src.usesGinkgo()
	case isBenchmark(test):
		return len(src.testFiles()) > 0 && s.args.has("bench")
	default:
		isDeclared := src.declares(test.Path[0]) || src.unparsed
		return isDeclared && letsStart(s.args.value("run"), test.Name())
	}
}

func isBenchmark(test result.Test) bool { return strings.HasPrefix(test.Path[0], "Benchmark") }

// ownPackages returns those of some packages that are the session's.
func (s *session) ownPackages(ctx context.Context, importPaths []string) ([]string, error) {
	listed, err := s.sources(ctx)
	if err != nil {
		return nil, err
	}
	isElsewhere := func(importPath string) bool { return !slices.Contains(importPathsOf(listed), importPath) }
	return slices.DeleteFunc(importPaths, isElsewhere), nil
}

// isRerunByGotestsum reports whether the arguments are those with which gotestsum runs a failed test again.
// The shim sees them where gotestsum itself was called by its path.
func (a arguments) isRerunByGotestsum() bool {
	isSpeltAsByGotestsum := func(word string) bool { return strings.HasPrefix(word, "-test.run=^") }
	return slices.ContainsFunc(a.typed("run"), isSpeltAsByGotestsum) && a.isOn("json") && len(a.packages) == 1
}

// dropSlowFlags keeps a retry or a trial from fuzzing and from running benchmarks, unless it is about such a test.
func (s *session) dropSlowFlags() {
	if !s.task.InScript {
		return // The user has chosen this very command.
	}
	for name, prefix := range map[string]string{"bench": "Benchmark", "fuzz": "Fuzz"} {
		isOfThatKind := func(test *result.Result) bool { return strings.HasPrefix(test.Path[0], prefix) }
		if !slices.ContainsFunc(s.only, isOfThatKind) {
			s.args = s.args.without(name)
		}
	}
}
