package hunt

import (
	"fmt"
	"maps"
	"slices"

	"sickbay/internal/core/triage"
)

// sharedSweeps is how often other finds must fail with a cause, and pass without it, for it to be theirs too.
const sharedSweeps = 3

// shareCauses tries the causes of a triaged find on all the finds that have none, in sweeps that they share.
// One leak may have fifty victims, and a triage of each would take the whole budget.
func (h *hunt) shareCauses(triaged *test) {
	// A test that fails by chance might do so in just the sweeps that have the cause.
	others := those(h.unexplained(), func(t *test) bool { return !t.isErratic() })
	shared := map[*test][]triage.Finding{}

	for _, cause := range causesToShare(triaged.note, others) {
		candidates := others
		if cause.Class == triage.Randomness {
			candidates = those(others, func(t *test) bool { return shared[t] == nil }) // One seed is enough for each.
		}
		for _, t := range h.thoseWithCause(cause, candidates) {
			shared[t] = append(shared[t], findingFor(t, cause))
		}
	}

	for t, findings := range shared {
		t.note = newNote(t, findings)
		t.note.Runs = 2 * sharedSweeps * len(findings)
		if len(findings[0].Culprits) > 0 && !findings[0].Conditions.Twice {
			adoptLeaks(t.note, triaged.note)
		}
	}
}

// adoptLeaks gives a note what the triage of another victim has learned of the same polluters.
func adoptLeaks(note, triaged *triage.Note) {
	// Where it is the loading of a file that does the harm, the test that stood for that file is not at fault.
	blamesAFile := !slices.Contains(triaged.Polluters, note.Polluters[0])
	if blamesAFile {
		note.Polluters = slices.Clone(triaged.Polluters)
		note.Action = triaged.Action
	}
	note.Leaks = leaksOf(note.Polluters, triaged.Leaks)
	note.MorePolluters = triaged.MorePolluters
}

// causesToShare returns the findings of a note that a sweep can try on other tests. Where a seed is the cause, it adds
// the other seeds of that kind under which those tests failed.
func causesToShare(note *triage.Note, others []*test) []triage.Finding {
	var causes []triage.Finding
	for _, finding := range note.Findings {
		c := finding.Conditions
		isOfOrder := len(finding.Culprits) > 0 || c.Twice
		isOfSetting := finding.Class == triage.Environment && (len(c.Env) > 0 || c.CPUs > 0)
		isOfSeed := finding.Class == triage.Randomness && len(c.Seeds) > 0
		fitsInASweep := !c.Suite && len(c.After) == 0 && c.RoundsInProcess() <= 2 && !c.Race && !c.Load
		if !fitsInASweep || !isOfOrder && !isOfSetting && !isOfSeed {
			continue
		}

		finding.Conditions.Apart = false
		causes = append(causes, finding)
		if isOfSeed {
			causes = append(causes, withOtherSeeds(finding, others)...)
		}
	}
	return causes
}

// withOtherSeeds returns a finding of randomness once for each other seed of its kind under which a test has failed.
func withOtherSeeds(finding triage.Finding, tests []*test) []triage.Finding {
	var findings []triage.Finding
	known := []triage.Seeds{finding.Conditions.Seeds}
	for _, t := range tests {
		seeds := t.failingSeeds()
		isKnown := slices.ContainsFunc(known, func(other triage.Seeds) bool { return maps.Equal(seeds, other) })
		isOfSameKind := maps.EqualFunc(seeds, known[0], func(int, int) bool { return true })
		if isOfSameKind && !isKnown {
			known = append(known, seeds)
			finding.Conditions.Seeds = seeds
			findings = append(findings, finding)
		}
	}
	return findings
}

// thoseWithCause returns the tests that fail every time with a cause, and never without it.
// For tests that a cause says they need, it is the other way round.
func (h *hunt) thoseWithCause(cause triage.Finding, tests []*test) []*test {
	conditions := cause.Conditions
	first := h.ledger.unitsNamed(conditions.Before)
	conditions.Before = nil
	if cause.Needs {
		conditions = triage.Conditions{Workers: 1}
		first = h.ledger.unitsNamed(cause.Culprits)
	}

	isFirst := setOf(first)
	tests = those(tests, func(t *test) bool { return !isFirst[t.unit] })
	affected := h.thoseThatAlways(!cause.Needs, tests, first, conditions)

	// Victims that clean up shield each other. So one that failed directly after a polluter's file gets sweeps of its own.
	for _, t := range tests {
		if !cause.Needs && !slices.Contains(affected, t) && t.failedRightAfterFileOf(first) {
			affected = append(affected, h.thoseThatAlways(true, []*test{t}, first, conditions)...)
		}
	}
	return h.thoseThatAlways(cause.Needs, affected, nil, triage.Conditions{Workers: 1})
}

// failedRightAfterFileOf reports whether the test first failed directly after a test from the file of one of some others.
// The tests of one file often share the set-up that leaks.
func (t *test) failedRightAfterFileOf(others []*test) bool {
	earlier := t.failing.earlier
	return len(earlier) > 0 && slices.ContainsFunc(others, func(other *test) bool {
		return other.ref.Scope == earlier[len(earlier)-1].ref.Scope
	})
}

// thoseThatAlways returns the tests that fail, or that pass, in each of some sweeps under conditions and after some
// first units. The sweeps run the tests forward and backward in turn, so that none can owe its outcome to another.
func (h *hunt) thoseThatAlways(fail bool, tests, first []*test, conditions triage.Conditions) []*test {
	for range sharedSweeps {
		if len(tests) == 0 {
			return nil
		}
		order := groupTests(slices.Concat(first, unitsOf(tests))).inOrder()
		v := &variation{name: "with a known cause", order: order, conditions: conditions}
		made := h.sweep(v, h.limitFor(v))

		tests = those(reversed(tests), func(t *test) bool {
			outcomes := made.outcomes[t]
			// A test that is disturbed by its own earlier run must pass that one.
			hasRightStart := conditions.RoundsInProcess() == 1 || outcomes != nil && !outcomes[0]
			return outcomes != nil && outcomes.anyFailed() == fail && hasRightStart
		})
	}
	return tests
}

// findingFor returns another test's finding as one of a test that shared sweeps have shown to have the same cause.
func findingFor(t *test, cause triage.Finding) triage.Finding {
	finding := triage.Finding{
		Class:      cause.Class,
		Culprits:   cause.Culprits,
		Needs:      cause.Needs,
		Source:     cause.Source,
		Conditions: cause.Conditions,
		Baseline:   triage.NewTally(sharedSweeps, sharedSweeps),
	}
	// Whether a leak strikes in the usual order is a fact about each victim.
	if len(cause.Conditions.Before) > 0 && len(cause.Culprits) > 0 {
		finding.Class = triage.OrderDependence
		if t.failedInUsualOrder() {
			finding.Class = triage.StateLeakage
		}
	}
	isOwnPolluter := cause.Conditions.RoundsInProcess() > 1 && len(cause.Conditions.Before) == 0
	if isOwnPolluter && len(cause.Culprits) > 0 {
		finding.Culprits = []triage.Ref{t.ref}
	}

	const counts = "In runs that it shared with other tests, it %s all %d %s, and none without that."
	if cause.Needs {
		finding.Summary = fmt.Sprintf(counts, "passed", sharedSweeps, triage.Conditions{Before: cause.Culprits})
	} else {
		finding.Summary = fmt.Sprintf(counts, "failed", sharedSweeps, describeInCompany(cause.Conditions))
	}
	return finding
}

// leaksOf returns the leaks that some polluters have a part in. No experiment has confirmed them for another victim.
func leaksOf(polluters []string, leaks []triage.Leak) []triage.Leak {
	var theirs []triage.Leak
	for _, leak := range leaks {
		if slices.ContainsFunc(leak.Sites, func(site triage.LeakSite) bool { return slices.Contains(polluters, site.Polluter) }) {
			theirs = append(theirs, triage.Leak{SharedState: leak.SharedState, Sites: slices.Clone(leak.Sites)})
		}
	}
	return theirs
}
