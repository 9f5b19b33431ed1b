// Package entrycheck holds a manifest against the tests that its suite really has. It does no I/O.
package entrycheck

import (
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// Marker is the tag by which a test's source says that it is quarantined.
const Marker = "@quarantine"

// A Listing is a suite's tests as each lane sees them. A lane has those that are not Withheld.
type Listing struct {
	Required, Quarantine result.Part
	// Unlisted holds the rules whose tests the runner cannot list, and why not.
	Unlisted map[*rule.Rule]string
}

// Check returns the verdict on a snapshot and a listing made under its rules.
// It goes in stages, and stops at one that blocks, since what later ones found would only be consequences.
func Check(snapshot rule.Snapshot, l Listing) gate.Verdict {
	v := gate.JudgeRules(snapshot)
	checkListing(&v, snapshot.Rules, l)
	if len(v.Reasons) > 0 {
		return v
	}

	tests := l.Required.Results
	v.Counts.Tests = len(tests)
	v.Counts.Skipped = len(tests) // They were listed, and not run.
	matches := rule.Match(snapshot.Rules, tests)
	checkEntries(&v, snapshot.Rules, l, matches)
	checkMarkers(&v, tests, matches)
	if len(v.Reasons) > 0 {
		return v
	}

	checkLanes(&v, l)
	return v
}

// checkListing makes sure that the runner listed its tests without an error, and that there are some.
func checkListing(v *gate.Verdict, rules []*rule.Rule, l Listing) {
	for _, lane := range []*result.Part{&l.Required, &l.Quarantine} {
		for _, e := range lane.Trouble("listing the tests") {
			v.BlockOn(e)
		}
		if len(v.Reasons) > 0 {
			return
		}
	}

	// A runner that says why it cannot list an entry's test may have others that it cannot list either.
	hasUnlisted := slices.ContainsFunc(rules, func(q *rule.Rule) bool { return l.Unlisted[q] != "" })
	if len(l.Required.Results) == 0 && !hasUnlisted {
		v.Block(gate.KindNoTests, "the command has no tests")
	}
}

// checkEntries makes sure that each entry picks a test, and that an entry by name picks only one.
func checkEntries(v *gate.Verdict, rules []*rule.Rule, l Listing, matches *rule.Matches) {
	for _, q := range rules {
		picked := len(matches.Fits(q))
		if q.Test != "" && picked > 1 {
			reason := v.Block(gate.KindSuite, "%s: the entry for %q is ambiguous", q.Source, q.Selector)
			reason.Advice = gate.Explain(&rule.Miss{Rule: q, Obstacle: rule.Ambiguous}, matches)
		}
		if picked > 0 {
			continue
		}

		if why := l.Unlisted[q]; why != "" {
			warning := fmt.Sprintf("%s: the entry for %q was left unchecked: %s", q.Source, q.Selector, why)
			v.Warnings = append(v.Warnings, warning)
			continue
		}
		reason := v.Block(gate.KindSuite, "%s: the entry for %q picks no test", q.Source, q.Selector)
		reason.Advice = adviceForUnmatched(q, l.Required.Results)
	}
}

// checkMarkers makes sure that each test whose source says that it is quarantined has an entry.
func checkMarkers(v *gate.Verdict, tests []*result.Result, matches *rule.Matches) {
	for _, r := range tests {
		if matches.Covers(r) || !rule.HasTag(r, Marker) {
			continue
		}
		reason := v.Block(gate.KindSuite, "%s is tagged %s, but no entry applies to it", r, Marker)
		reason.Result = r
		reason.Quarantine = &rule.Selectors([]*result.Result{r}, tests)[0]
	}
}

// checkLanes makes sure that each test is in exactly one lane.
func checkLanes(v *gate.Verdict, l Listing) {
	var all result.Builder
	laneCounts := map[*result.Result]int{} // by the test's first result
	for _, r := range slices.Concat(l.Required.Results, l.Quarantine.Results) {
		first := all.Find(r.Test, r.Project)
		if first == nil {
			first = r
			all.Repeat(r)
		}
		if !r.Withheld {
			laneCounts[first]++
		}
	}

	for _, r := range all.Results {
		if laneCounts[r] == 1 {
			continue
		}
		where := "both lanes"
		if laneCounts[r] == 0 {
			where = "neither lane"
		}
		reason := v.Block(gate.KindSuite, "%s is in %s", r, where)
		reason.Advice = "Its name may change from one run to the next, or other tests may depend on it."
	}
}
