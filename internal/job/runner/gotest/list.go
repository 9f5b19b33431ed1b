package gotest

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/gotest/gosource"
)

// list returns the top-level tests, which is all that can be had without running them.
func (s *session) list(ctx context.Context) (runner.TestList, error) {
	tests, err := s.knownTests(ctx, nil)
	if err != nil {
		return runner.TestList{}, err
	}
	for _, test := range tests {
		test.Withheld = s.leavesOut(test.Test)
	}

	list := runner.TestList{Unlisted: map[*rule.Rule]string{}}
	list.Results = tests
	for _, src := range s.listed {
		if src.Error != nil {
			list.Errors = append(list.Errors, result.Error{
				Scope:   src.ImportPath,
				Message: "the package could not be loaded",
				Detail:  src.Error.Err,
			})
		}
		for _, q := range s.task.Rules {
			if reason := whyUnlisted(q, src); reason != "" {
				list.Unlisted[q] = reason
			}
		}
	}
	return list, nil
}

// leavesOut reports whether the choice keeps a test from running.
func (c *choice) leavesOut(test result.Test) bool {
	isTheTest := func(r *result.Result) bool { return r.Equal(test) }
	isSkipped := slices.ContainsFunc(c.skips, isTheTest)
	isChosen := !c.narrowed || slices.ContainsFunc(c.only, isTheTest)
	return isSkipped || !isChosen
}

// whyUnlisted says why a package may have tests for a rule that the list does not show, or returns "" if it cannot have any.
func whyUnlisted(q *rule.Rule, src *source) string {
	if !coversPackage(q, src) {
		return ""
	}

	function, _, hasSlash := strings.Cut(q.Test, "/")
	namesSubtest := hasSlash && src.declares(function)
	namesMethod := slices.Contains(src.methods, function)
	switch {
	case src.unparsed:
		return "a test file of " + src.ImportPath + " could not be parsed"
	case src.usesGinkgo() && !src.declares(function):
		return "go test cannot list Ginkgo's specs"
	case namesSubtest || namesMethod || !gosource.IsTestName(function):
		return "go test cannot list subtests"
	default:
		return ""
	}
}
