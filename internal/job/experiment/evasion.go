package experiment

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout/source"
)

// An attendance holds a result for each test that has run in some trial, and for each that has been skipped in one.
// Both are by the test's ID.
type attendance struct{ ran, skipped map[string]*result.Result }

func (a *attendance) note(results []*result.Result) {
	if a.ran == nil {
		*a = attendance{ran: map[string]*result.Result{}, skipped: map[string]*result.Result{}}
	}
	for _, r := range results {
		if r.Outcome == result.Skipped {
			a.skipped[r.ID()] = r
		} else {
			a.ran[r.ID()] = r
		}
	}
}

// partsOf returns those of some results that are of a test, or of its subtests or parameter sets.
func partsOf(test *result.Result, results map[string]*result.Result) []*result.Result {
	var parts []*result.Result
	for _, r := range results {
		if isPartOf(r, test) {
			parts = append(parts, r)
		}
	}
	return parts
}

// evasionSince says how clean runs were had by testing less than at the commit that failed, which may be "".
// It returns "" if it sees no sign of that.
func (l *Lab) evasionSince(ctx context.Context, commit string, note *triage.Note) string {
	tree := source.New(l.Repo)
	if tree.HasEmptied(ctx, l.subject, commit) {
		return "the test no longer checks anything"
	}
	for _, finding := range note.Findings {
		for _, polluter := range l.pollutersOf(finding) {
			name := l.secrets.inProse(polluter.Name())
			// A test of the same title may be the polluter in another file or group, and has had its turn in shuffled orders.
			isNamesake := func(listed *result.Result) bool { return slices.Contains(listed.Path, polluter.Title()) }
			switch {
			case len(polluter.Path) == 0 || len(partsOf(polluter, l.attendance.ran)) > 0:
			case len(partsOf(polluter, l.attendance.skipped)) > 0:
				return "the polluter " + name + " is only skipped; fix it, or delete it"
			case !hasTest(l.listed, polluter) && !slices.ContainsFunc(l.listed, isNamesake) && tree.Declares(ctx, polluter):
				return "the command leaves out the polluter " + name
			}
		}
	}
	return ""
}

// pollutersOf returns the tests that a finding blames for making the subject fail.
func (l *Lab) pollutersOf(finding triage.Finding) []*result.Result {
	if finding.Needs || finding.Conditions.Twice {
		return nil
	}
	return l.testsBehind(finding.Culprits)
}

// casesDroppedFrom says which of the subject's cases that failed in triage have run only in an older lab, or returns "".
// If the subject has gained a case, those may only have been renamed.
func (l *Lab) casesDroppedFrom(old *Lab, note *triage.Note) string {
	before, now := old.namesOfCases(), l.namesOfCases()
	if slices.ContainsFunc(now, func(name string) bool { return !slices.Contains(before, name) }) {
		return ""
	}
	isKept := func(name string) bool { return slices.Contains(now, name) || !slices.Contains(before, name) }
	dropped := slices.DeleteFunc(slices.Clone(note.FailedCases), isKept)
	if len(dropped) == 0 {
		return ""
	}
	return "what failed in triage has only been taken out: " + strings.Join(dropped, ", ")
}

// namesOfCases returns the names of the subject, and of its subtests and parameter sets, as far as they have run.
func (l *Lab) namesOfCases() []string {
	var names []string
	for _, r := range partsOf(l.subject, l.attendance.ran) {
		names = append(names, l.secrets.inProse(r.Name()))
	}
	return names
}
