package playwright

import (
	"fmt"
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A test is a spec's run in one project, as written.
type test struct {
	Project     string    `json:"projectName"`
	Status      string    `json:"status"`
	Expected    string    `json:"expectedStatus"` // of an attempt: "failed" under test.fail()
	Attempts    []attempt `json:"results"`
	Annotations []struct {
		Type string `json:"type"`
	} `json:"annotations"`
}

type attempt struct {
	Status      string      `json:"status"`
	Millis      scan.Number `json:"duration"`
	Errors      []thrown    `json:"errors"`
	Error       *thrown     `json:"error"` // the first of Errors, and all that old versions write
	Attachments []struct {
		Path string `json:"path"`
	} `json:"attachments"`
}

// An entry is a test that has been judged but not yet named.
type entry struct {
	*result.Result
	spec             *node
	neverRan         bool
	errorOutsideTest *result.Error // what went wrong besides the test's own code
}

// entry works out the test's attempts and outcome.
func (t *test) entry(spec *node) entry {
	e := entry{Result: &result.Result{Project: t.Project}, spec: spec}
	t.unmute()
	for _, a := range t.Attempts {
		failures := a.failures()
		if e.errorOutsideTest == nil {
			e.errorOutsideTest = a.errorOutsideTest(failures)
		}
		e.Attempts = append(e.Attempts, t.judge(a, failures))
	}

	switch {
	case t.Status == "flaky":
		e.Outcome = result.Flaky
	case slices.ContainsFunc(e.Attempts, func(a result.Attempt) bool { return a.Outcome == result.Failed }):
		e.Outcome = result.Failed
	case t.Status == "skipped", t.Status == "expected" && len(t.Attempts) == 0:
		e.Outcome = result.Skipped
		e.neverRan = t.Expected != "skipped" && e.errorOutsideTest == nil
	case t.Status == "expected":
		e.Outcome = result.Passed
	default: // A status that no attempt explains is never a pass.
		e.Outcome = result.Failed
		e.Attempts = append(e.Attempts, result.Attempt{Outcome: result.Failed, Failures: failureFromStatus(t.Status)})
	}
	return e
}

// unmute undoes what sickbay's hook does to a failure, which is to call it a skip and annotate it.
func (t *test) unmute() {
	for _, annotation := range t.Annotations {
		if _, muted := result.CutMuted(annotation.Type); muted && len(t.Attempts) > 0 {
			t.Status = "unexpected"
			t.Expected = "passed"
			t.Attempts[len(t.Attempts)-1].Status = "failed"
		}
	}
}

// judge holds an attempt against what the test expects of it.
func (t *test) judge(a attempt, failures []result.Failure) result.Attempt {
	judged := result.Attempt{Outcome: result.Failed, Duration: a.Millis.Of(time.Millisecond)}
	for _, attachment := range a.Attachments {
		if attachment.Path != "" {
			judged.Attachments = append(judged.Attachments, attachment.Path)
		}
	}

	switch {
	case a.Status == "skipped", a.Status == "interrupted":
		judged.Outcome = result.Skipped
	case a.Status == "passed" && t.Expected == "failed":
		judged.Failures = []result.Failure{{Message: "passed, but is marked as expected to fail"}}
	case a.Status == "passed", a.Status == t.Expected && a.Status != "":
		judged.Outcome = result.Passed
	case len(failures) == 0:
		judged.Failures = failureFromStatus(a.Status)
	default:
		judged.Failures = failures
	}
	return judged
}

func (a attempt) failures() (all []result.Failure) {
	if len(a.Errors) == 0 && a.Error != nil {
		return []result.Failure{a.Error.failure()}
	}
	for _, e := range a.Errors {
		all = append(all, e.failure())
	}
	return all
}

// errorOutsideTest returns what went wrong in an attempt besides the test's own code, or nil.
func (a attempt) errorOutsideTest(failures []result.Failure) *result.Error {
	if a.Status == "interrupted" {
		return &result.Error{Message: "was interrupted"}
	}
	for _, f := range failures {
		if meaning := meaningBeyondTest(f); meaning != "" {
			return &result.Error{Message: meaning, Detail: f.Text()}
		}
	}
	return nil
}

func failureFromStatus(status string) []result.Failure {
	return []result.Failure{{Message: fmt.Sprintf("status: %.40q", status)}}
}
