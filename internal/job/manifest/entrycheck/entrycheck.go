// Package entrycheck holds a manifest against the tests that its suite really has. It does no I/O.
package entrycheck

import (
	"fmt"
	"maps"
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
	// Moved holds the entries whose tests have moved, and how to mend each.
	Moved map[*rule.Rule]string
}

// Check returns the verdict on a snapshot and a listing made under its rules.
func Check(snapshot rule.Snapshot, l Listing) gate.Verdict {
	return gate.JudgeListing(snapshot, examine(snapshot, l))
}

// examine returns what a listing shows of a manifest.
// It goes in stages, and stops at one that finds a fault, since what later ones found would only be consequences.
func examine(snapshot rule.Snapshot, l Listing) gate.ListingFacts {
	var found gate.ListingFacts
	for _, lane := range []*result.Part{&l.Required, &l.Quarantine} {
		found.Errors = lane.Trouble("listing the tests")
		if len(found.Errors) > 0 || len(snapshot.Faults) > 0 {
			return found
		}
	}

	// A runner that says why it cannot list an entry's test may have others that it cannot list either.
	tests := l.Required.Results
	hasUnlisted := slices.ContainsFunc(snapshot.Rules, func(q *rule.Rule) bool { return l.Unlisted[q] != "" })
	if len(tests) == 0 && !hasUnlisted {
		return gate.ListingFacts{Empty: true}
	}

	found.Tests = len(tests)
	entries := slices.Concat(snapshot.Rules, snapshot.OtherVariants)
	matches := rule.Match(entries, tests)
	checkEntries(&found, entries, whyUnchecked(snapshot, l), l.Required.Results, matches, l.Moved)
	checkMarkers(&found, tests, matches)
	if len(found.Misfits) == 0 {
		checkLanes(&found, l)
	}
	return found
}

// whyUnchecked returns the entries whose tests may exist although a listing lacks them, and why.
func whyUnchecked(snapshot rule.Snapshot, l Listing) map[*rule.Rule]string {
	why := map[*rule.Rule]string{}
	maps.Copy(why, l.Unlisted)
	for _, q := range snapshot.OtherVariants {
		why[q] = fmt.Sprintf("it picks no test in the variant %q, but is for those that match %q", snapshot.Variant, q.Variant)
	}
	return why
}

// checkEntries makes sure that each entry picks a test, and that an entry by name picks only one.
func checkEntries(
	found *gate.ListingFacts, rules []*rule.Rule, unchecked map[*rule.Rule]string, tests []*result.Result, matches *rule.Matches,
	moved map[*rule.Rule]string,
) {
	for _, q := range rules {
		picked := len(matches.Fits(q))
		if q.Test != "" && picked > 1 {
			found.Misfits = append(found.Misfits, gate.Misfit{
				Message: fmt.Sprintf("%s: the entry for %q is ambiguous", q.Source, q.Selector),
				Advice:  gate.Explain(&rule.Miss{Rule: q, Obstacle: rule.Ambiguous}, matches),
			})
		}
		if picked > 0 {
			continue
		}

		if why := unchecked[q]; why != "" {
			warning := fmt.Sprintf("%s: the entry for %q was left unchecked: %s", q.Source, q.Selector, why)
			found.Unchecked = append(found.Unchecked, warning)
			continue
		}
		advice, hasMoved := moved[q]
		if !hasMoved {
			advice = adviceForUnmatched(q, tests)
		}
		found.Misfits = append(found.Misfits, gate.Misfit{
			Message: fmt.Sprintf("%s: the entry for %q picks no test", q.Source, q.Selector),
			Advice:  advice,
		})
	}
}

// checkMarkers makes sure that each test whose source says that it is quarantined has an entry.
func checkMarkers(found *gate.ListingFacts, tests []*result.Result, matches *rule.Matches) {
	for _, r := range tests {
		if matches.Covers(r) || !rule.HasTag(r, Marker) {
			continue
		}
		found.Misfits = append(found.Misfits, gate.Misfit{
			Message:  fmt.Sprintf("%s is tagged %s, but no entry applies to it", r, Marker),
			Result:   r,
			Selector: &rule.Selectors([]*result.Result{r}, tests)[0],
		})
	}
}

// checkLanes makes sure that each test is in exactly one lane.
func checkLanes(found *gate.ListingFacts, l Listing) {
	var all result.Builder
	laneCounts := map[*result.Result]int{} // by the test's first result
	for _, r := range slices.Concat(l.Required.Results, l.Quarantine.Results) {
		first := all.FindLike(r)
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
		found.Misfits = append(found.Misfits, gate.Misfit{
			Message: fmt.Sprintf("%s is in %s", r, where),
			Advice:  "Its name may change from one run to the next, or other tests may depend on it.",
		})
	}
}
