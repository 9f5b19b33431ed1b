package testng

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// note records what an invocation says about the run, besides its result r.
func (d *reader) note(v *invocation, r *result.Result) {
	if v.outcome() == result.Failed && v.status != tolerated {
		d.failed++
	}
	switch retried := len(v.earlier) > 0; {
	case retried && v.status == "FAIL":
		d.retriedInVain = true
	case retried || v.status == "SKIP":
		d.otherSkips = true
	}
	d.noteOutcome(r)
	switch {
	case v.retried:
		d.Fail(v.Scope, v.Name()+" was to be retried, but the retry has no result", v.failure.Text())
	case v.providerFailed():
		d.Fail(v.Scope, "the data provider of "+v.Name()+" failed, so its rows never ran", v.failure.Text())
	case v.heldBack():
		d.dependents = append(d.dependents, v)
	}
}

// providerFailed looks at the stack, since the status is FAIL or SKIP by version.
// A provider may also ask for a skip.
func (v *invocation) providerFailed() bool {
	return strings.Contains(v.failure.Detail, ".invokeDataProvider(") && !strings.Contains(v.failure.Message, "SkipException")
}

// heldBack reports whether a test was skipped for the sake of one that it
// depends on. Old versions give no reason.
func (v *invocation) heldBack() bool {
	return v.status == "SKIP" &&
		(strings.Contains(v.failure.Text(), "depends on not successfully finished") || v.exception == "" && len(v.needs) > 0)
}

// needs returns the keys of the methods and groups in two lists. A method
// goes without its class, which for an inherited one is not where it ran.
func needs(methods, groups string) (keys []string) {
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
		if d.anyEnded(v.needs, result.Failed) || !d.anyEnded(v.needs, result.Skipped) {
			d.Fail(v.Scope, v.Name()+" never ran, because a test that it depends on failed", v.failure.Message)
		}
	}
}

func (d *reader) anyEnded(keys []string, as result.Outcome) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return d.ended[as][key] })
}
