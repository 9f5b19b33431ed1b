package testng

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// noteForExitCode records what an invocation adds to TestNG's count of failures and to its exit code.
func (d *reader) noteForExitCode(v *invocation) {
	if v.outcome() == result.Failed && v.status != statusTolerated {
		d.failed++
	}

	wasRetried := len(v.earlier) > 0
	if wasRetried && v.status == "FAIL" {
		d.failedAfterRetry = true
	} else if wasRetried || v.status == "SKIP" {
		d.otherSkips = true
	}
}

// checkInvocation records an error if an invocation shows that something did not run.
func (d *reader) checkInvocation(v *invocation) {
	switch {
	case v.retried:
		d.Fail(v.Scope, v.Name()+" was to be retried, but the retry has no result", v.failure.Text())
	case v.providerFailed():
		d.Fail(v.Scope, "the data provider of "+v.Name()+" failed, so its rows never ran", v.failure.Text())
	case v.heldBack():
		d.dependents = append(d.dependents, v) // What it depends on may come later in the report.
	}
}

// providerFailed reports whether the test's data provider threw. It looks at the
// stack, since the status is FAIL or SKIP by version. A provider may also ask for a skip.
func (v *invocation) providerFailed() bool {
	askedForSkip := strings.Contains(v.failure.Message, "SkipException")
	return strings.Contains(v.failure.Detail, ".invokeDataProvider(") && !askedForSkip
}

// heldBack reports whether a test was skipped for the sake of one that it depends on.
func (v *invocation) heldBack() bool {
	if v.status != "SKIP" {
		return false
	}
	if strings.Contains(v.failure.Text(), "depends on not successfully finished") {
		return true
	}
	// Old versions give no reason.
	return v.exception == "" && len(v.dependencies) > 0
}

// dependencyKeys returns the keys of the methods and groups in two lists. A method
// goes without its class, which for an inherited one is not where it ran.
func dependencyKeys(methods, groups string) (keys []string) {
	separates := func(r rune) bool { return r == ',' }
	for method := range strings.FieldsFuncSeq(methods, separates) {
		keys = append(keys, strings.TrimSpace(method[strings.LastIndexByte(method, '.')+1:]))
	}
	for group := range strings.FieldsFuncSeq(groups, separates) {
		keys = append(keys, result.Tag(strings.TrimSpace(group)))
	}
	return keys
}

// noteOutcome files a failure or a skip under the method's name and its groups.
func (d *reader) noteOutcome(r *result.Result) {
	if keys := d.ended[r.Outcome]; keys != nil {
		keys[r.Title()] = true
		for _, tag := range r.Tags {
			keys[tag] = true
		}
	}
}

// checkDependents blames each test that was held back on a failure, unless
// what it depends on was itself only skipped.
func (d *reader) checkDependents() {
	for _, v := range d.dependents {
		onlySkipped := d.anyEnded(v.dependencies, result.Skipped) && !d.anyEnded(v.dependencies, result.Failed)
		if !onlySkipped {
			d.Fail(v.Scope, v.Name()+" never ran, because a test that it depends on failed", v.failure.Message)
		}
	}
}

// anyEnded reports whether a test of one of these names or groups ended with an outcome.
func (d *reader) anyEnded(keys []string, as result.Outcome) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return d.ended[as][key] })
}
