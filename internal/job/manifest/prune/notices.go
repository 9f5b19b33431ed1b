package prune

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/manifest"
)

// A Condition is what a test's owner is told of it.
type Condition uint8

// From the best news to the worst, which is the one that counts of a test's parts.
const (
	Recovered Condition = iota
	// Unproven means that no failure is known, and too few passes, as when a history was lost. It is no news.
	Unproven
	Failing
	Broken
)

// A Patient is a quarantined test, with its subtests and parameter sets in all projects.
type Patient struct {
	result.Test
	Suite  string
	Entry  manifest.Entry
	Parts  []trackrecord.Record
	Status Condition
}

// Patients returns each test that the entries pick, once, under the first entry that does.
func Patients(findings []Proposal, p trackrecord.Policy) (all []*Patient) {
	type key struct{ suite, id string }
	patients := map[key]*Patient{}
	for _, f := range findings {
		picked := map[key]bool{}
		for _, t := range f.Tests {
			picked[key{t.Suite, t.Case.Test().ID()}] = true
		}
		for _, t := range f.Tests {
			whole := t.Case.Test()
			for outer, ok := whole.Parent(); ok && (whole.Params != "" || picked[key{t.Suite, outer.ID()}]); outer, ok = whole.Parent() {
				whole = outer
			}
			k := key{t.Suite, whole.ID()}
			if patients[k] == nil {
				patients[k] = &Patient{Test: whole, Suite: t.Suite, Entry: f.Entry}
				all = append(all, patients[k])
			}
			patients[k].admit(t, p)
		}
	}
	return all
}

func (to *Patient) admit(t trackrecord.Record, p trackrecord.Policy) {
	if slices.ContainsFunc(to.Parts, func(has trackrecord.Record) bool {
		return has.Case.Project == t.Case.Project && has.Case.Test().Equal(t.Case.Test())
	}) {
		return
	}
	status, failing := Unproven, t.Failing()
	switch {
	case t.Broken(p) || slices.ContainsFunc(failing, func(in trackrecord.Record) bool { return in.Broken(p) }):
		status = Broken
	case slices.ContainsFunc(failing, func(in trackrecord.Record) bool { return in.FailedInARow > 0 }):
		status = Failing
	case t.PassedInARow >= p.MinExecutions: // after one pass, a flaky test's issue would close and reopen daily
		status = Recovered
	case len(failing) > 0:
		status = Failing
	}
	to.Parts, to.Status = append(to.Parts, t), max(to.Status, status)
}
