package gojson

import (
	"regexp"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

var ginkgoTotals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Ran \d+ of \d+ Specs in `) })

// isGinkgoLine reports whether a line is the one with which Ginkgo opens a suite, or the one with which it sums it up.
func isGinkgoLine(line string) bool {
	if strings.HasPrefix(line, "Running Suite: ") {
		return true
	}
	return strings.Contains(line, " Specs in ") && ginkgoTotals().MatchString(result.Plain(line))
}

// RanSuite reports whether a failed test's output is that of a Ginkgo suite.
func RanSuite(r *result.Result) bool {
	for _, f := range r.Failures() {
		for line := range strings.Lines(f.Detail) {
			if isGinkgoLine(line) {
				return true
			}
		}
	}
	return false
}

// SuiteFailure returns the error for a failed Ginkgo suite whose specs are not known. An entry for it would excuse them all.
func SuiteFailure(suite *result.Result) result.Error {
	return result.Error{
		Scope:   suite.Scope,
		Message: suite.Name() + " runs a whole Ginkgo suite, so no entry can excuse it",
		Detail: `go test does not say which specs failed. To quarantine a spec, use "sickbay run -- go test" on a package ` +
			"whose tests import Ginkgo v2, or give sickbay the report from -ginkgo.junit-report.",
	}
}
