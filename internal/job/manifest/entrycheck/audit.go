// Package entrycheck holds a manifest against the tests that its suite really has. It does no I/O.
package entrycheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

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
func Check(snapshot rule.Snapshot, l Listing) gate.Verdict {
	v := gate.JudgeRules(snapshot)
	for _, e := range l.Required.Trouble("listing the tests") {
		v.BlockOn(e)
	}
	if len(v.Reasons) == 0 {
		for _, e := range l.Quarantine.Trouble("listing the tests") {
			v.BlockOn(e)
		}
	}
	// A runner that says why it cannot list an entry's test may have others that it cannot list either.
	hasUnlisted := slices.ContainsFunc(snapshot.Rules, func(q *rule.Rule) bool { return l.Unlisted[q] != "" })
	if len(v.Reasons) == 0 && len(l.Required.Results) == 0 && !hasUnlisted {
		v.Block(gate.KindNoTests, "the command has no tests")
	}
	if len(v.Reasons) > 0 { // the rest would only be consequences
		return v
	}
	tests := l.Required.Results
	matches := rule.Match(snapshot.Rules, tests)
	v.Counts.Tests, v.Counts.Skipped = len(tests), len(tests)
	checkEntries(&v, snapshot.Rules, l, matches)
	for _, r := range tests {
		if !matches.Covers(r) && rule.HasTag(r, Marker) {
			reason := v.Block(gate.KindSuite, "%s is tagged %s, but no entry applies to it", r, Marker)
			reason.Result, reason.Quarantine = r, &rule.Selectors([]*result.Result{r}, tests)[0]
		}
	}
	if len(v.Reasons) == 0 {
		checkLanes(&v, l)
	}
	return v
}

// checkEntries makes sure that each entry picks a test.
func checkEntries(v *gate.Verdict, rules []*rule.Rule, l Listing, matches *rule.Matches) {
	for _, q := range rules {
		switch fits := matches.Fits(q); {
		case q.Test != "" && len(fits) > 1:
			v.Block(gate.KindSuite, "%s: the entry for %q is ambiguous", q.Source, q.Selector).
				Advice = gate.Explain(&rule.Miss{Rule: q, Obstacle: rule.Ambiguous}, matches)
		case len(fits) > 0:
		case l.Unlisted[q] != "":
			v.Warnings = append(v.Warnings, fmt.Sprintf("%s: the entry for %q was left unchecked: %s", q.Source, q.Selector, l.Unlisted[q]))
		default:
			v.Block(gate.KindSuite, "%s: the entry for %q picks no test", q.Source, q.Selector).
				Advice = adviseUnfit(q, l.Required.Results)
		}
	}
}

func adviseUnfit(q *rule.Rule, tests []*result.Result) string {
	alone := rule.Match([]*rule.Rule{q}, nil)
	if i := slices.IndexFunc(tests, func(r *result.Result) bool { return alone.Lookalike(r) != nil }); i >= 0 {
		return gate.ExplainLookalike(q, tests[i])
	}
	return `Correct or remove it, or give it a "suite" if it is another command's.` + nearest(q, tests)
}

// checkLanes makes sure that each test is in exactly one lane.
func checkLanes(v *gate.Verdict, l Listing) {
	var all result.Builder
	lanes := map[*result.Result]int{}
	for _, r := range slices.Concat(l.Required.Results, l.Quarantine.Results) {
		first := all.Find(r.Test, r.Project)
		if first == nil {
			first = r
			all.Repeat(r)
		}
		if !r.Withheld {
			lanes[first]++
		}
	}
	for _, r := range all.Results {
		if lanes[r] != 1 {
			v.Block(gate.KindSuite, "%s is in %s", r, map[int]string{0: "neither lane", 2: "both lanes"}[lanes[r]]).
				Advice = "Its name may change from one run to the next, or other tests may depend on it."
		}
	}
}

// nearest suggests what an entry may have meant.
func nearest(q *rule.Rule, tests []*result.Result) string {
	const most = 3
	distances := map[string]int{}
	for _, r := range tests {
		if q.Tag != "" {
			for tag := range rule.Tags(r) {
				distances[tag] = levenshtein.ComputeDistance(q.Tag, tag)
			}
			continue
		}
		distances[r.String()] = min(levenshtein.ComputeDistance(q.Test, r.Name()), levenshtein.ComputeDistance(q.Test, r.Title()))
	}
	var near []string
	for name, distance := range distances {
		if distance <= len(q.String())/2 {
			near = append(near, name)
		}
	}
	if len(near) == 0 {
		return ""
	}
	slices.Sort(near)
	slices.SortStableFunc(near, func(a, b string) int { return distances[a] - distances[b] })
	return " The nearest names:\n" + strings.Join(near[:min(len(near), most)], "\n")
}
