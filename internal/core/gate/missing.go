package gate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
)

// A failure that is excused on reports alone may have stopped its run early, and no report shows that.
// So such a run is held against a baseline: the tests of its suite's last whole run. This file is the one home of that rule.

// Expected is a test of a baseline.
type Expected struct {
	result.Case
	Commit  string `json:"commit,omitempty" doc:"At which it was last seen"`
	Skipped bool   `json:"skipped,omitzero"`
	Newer   bool   `json:"newer,omitzero" doc:"The last run at one of the ancestors lacked it"`
}

// A BaselineKey says what a baseline is for: a whole run, or one step of its job.
type BaselineKey struct {
	Suite   string `json:"suite"`
	Variant string `json:"variant"`
	Step    string `json:"step,omitempty"`
}

// A BaselineQuestion asks the history which tests a run is expected to have.
type BaselineQuestion struct {
	// Origin is the run's, with the start of its last part. If it has a step, the question is only about that step.
	Origin result.Origin
	// ReceivedBy, unless it is zero, leaves out the results that reached the history later.
	ReceivedBy time.Time
	// Ran holds the run's results, for whoever looks up the tests that it lacks.
	Ran []*result.Result
}

// Key returns the key under which the answer goes in Facts.
func (q BaselineQuestion) Key() BaselineKey {
	return BaselineKey{Suite: q.Origin.Suite, Variant: q.Origin.Variant, Step: q.Origin.Step}
}

// A SourceNote is what a checkout says of a test that a run lacks. A test with no note is taken to be there still, unchanged.
type SourceNote struct {
	Baseline BaselineKey `json:"baseline"`
	TestID   string      `json:"testId"`
	Project  string      `json:"project,omitempty"`

	Gone    bool `json:"gone,omitzero" doc:"It was deleted or renamed, or is yet to be written"`
	Present bool `json:"present,omitzero" doc:"Its title is written in its file"`

	Changed      bool `json:"changed,omitzero" doc:"Its files have changed since the baseline"`
	Incomparable bool `json:"incomparable,omitzero" doc:"Its files, or the baseline's commit, could not be had"`
}

// A testKey names a test in one project.
type testKey struct{ id, project string }

func keyOf(t result.Test, project string) testKey { return testKey{id: t.ID(), project: project} }

func (e *Expected) key() testKey { return keyOf(e.Test(), e.Project) }

// requireBaselineTests holds a run that passes on reports alone against its baseline. It returns the questions that are open.
func (r *RunVerdict) requireBaselineTests(facts Facts) []BaselineQuestion {
	if !r.OnReportsAlone() {
		return nil
	}

	// A history has no checkout, and would take a test that such a job knew to be deleted for a missing one.
	if facts.Ungated && allOmitAbsences(r.Deciding) {
		return nil
	}

	for _, part := range trustedIfAny(r.Deciding) {
		r.Absences = append(r.Absences, part.Absences...)
	}

	var questions []BaselineQuestion
	for _, origin := range originsToCompare(r.Deciding) {
		origin.Started = jointOrigin(r.Deciding).Started
		questions = append(questions, BaselineQuestion{Origin: origin, ReceivedBy: facts.ReceivedBy})
	}
	return r.requireTestsOf(questions, facts)
}

func allOmitAbsences(parts []*RecordedPart) bool {
	for _, part := range parts {
		if !part.OmitsAbsences {
			return false
		}
	}
	return true
}

// originsToCompare returns what to hold a run against: the whole of its suite, or where that has a subset in it, each step.
func originsToCompare(run []*RecordedPart) []result.Origin {
	hasSubset := slices.ContainsFunc(run, func(part *RecordedPart) bool { return part.Origin.Subset })
	if len(run) > 1 && !hasSubset {
		whole := jointOrigin(run)
		whole.Step = ""
		return []result.Origin{whole}
	}

	var origins []result.Origin
	for _, ofStep := range groupInOrder(run, stepOf) {
		origins = append(origins, jointOrigin(ofStep))
	}
	return origins
}

// requireTestsOf blocks on the tests that some baselines have and the verdict's results lack. It returns the open questions.
// Having no history or no baseline is no failed check, but a history that does not answer is.
func (v *Verdict) requireTestsOf(questions []BaselineQuestion, facts Facts) (open []BaselineQuestion) {
	if facts.NoHistory || facts.Local.Subset {
		return nil
	}

	for _, question := range questions {
		if question.Origin.Subset {
			continue
		}
		question.Ran = v.Results

		baseline, answered := facts.Baselines[question.Key()]
		if answered {
			v.compareWithBaseline(question, baseline, facts.Local.Checkout)
			continue
		}
		v.blockOnNoBaseline(cmp.Or(facts.Local.BaselineFailure, notAsked))
		if facts.Local.BaselineFailure == nil {
			open = append(open, question)
		}
	}
	return open
}

// blockOnNoBaseline takes back the excuses, since nothing shows that the run was whole.
func (v *Verdict) blockOnNoBaseline(failure *HistoryFailure) {
	reason := v.block(KindUnproven,
		"a failure was excused on reports alone, and the history could not say whether tests are missing")
	reason.Detail = failure.Cause
	reason.Advice = `Run the job again once the history answers, or run the tests under "sickbay run", whose proof needs none.`
	v.Counts.Quarantined = 0

	// A job's part keeps these two, so that the verdict on its build agrees.
	v.Part = v.WithProof(result.NoProof)
	v.Unproven = "The history could not say whether tests were missing. Run the job again."
}

func (v *Verdict) compareWithBaseline(question BaselineQuestion, baseline []Expected, checkout []SourceNote) {
	const doubt = "history could not say whether tests are missing: "
	if len(baseline) == 0 {
		v.warn(doubt + "it has no complete, trusted run of " + question.Origin.Variant + " on the target branch")
		return
	}

	c := compare(baseline, question.Ran)
	if !c.overlaps() {
		// That is another command's suite, or another format's names for this one.
		v.warn(doubt + "the suite's last run has none of these tests")
		return
	}

	// The word of the run's own jobs holds for a test that no gate has looked up.
	notes := map[testKey]SourceNote{}
	for _, absence := range v.Absences {
		notes[testKey{id: absence.TestID, project: absence.Project}] = SourceNote{Gone: true}
	}
	for _, note := range checkout {
		if note.Baseline == question.Key() {
			notes[testKey{id: note.TestID, project: note.Project}] = note
		}
	}
	v.Missing = c.missing(notes)
	v.blockOnMissing(v.Missing)
}

// absencesOf returns the tests of a baseline that a run has not executed, as a part keeps them.
func absencesOf(baseline []Expected, ran []*result.Result) []result.Absence {
	// A comparison hashes every test that ran, which would be a third of all the time that a large report takes.
	if len(baseline) == 0 {
		return nil
	}

	var absences []result.Absence
	for _, absentee := range Absentees(baseline, ran) {
		absences = append(absences, result.Absence{TestID: absentee.Test().ID(), Project: absentee.Project})
	}
	return absences
}

// blockOnMissing adds as a reason the tests, if any, that an earlier run had and this one lacks.
func (v *Verdict) blockOnMissing(tests []string) {
	if len(tests) == 0 {
		return
	}

	const mostNamed = 3
	named := strings.Join(tests[:min(mostNamed, len(tests))], ", ")
	reason := v.block(KindMissing, "this run lacks %d of the tests that its suite last ran: %s", len(tests), named)
	if len(tests) > mostNamed {
		reason.Message += ", and more"
		reason.Detail = strings.Join(tests[mostNamed:], "\n")
	}
	reason.Advice = "A failure that was excused on reports alone may have stopped it early. " +
		"If it is meant to run only some tests, pass --subset."
}

// An Absentee is a test of a baseline that a run has not executed.
type Absentee struct {
	Expected
	// Result is the skip that the run has for it, or else one that stands for it.
	Result *result.Result
	// NewlySkipped means that the run calls it skipped, and the baseline did not.
	NewlySkipped bool
}

// Absentees returns the tests of a baseline for which a checkout's SourceNote could change the verdict on a run.
func Absentees(baseline []Expected, ran []*result.Result) []Absentee {
	c := compare(baseline, ran)
	if !c.overlaps() {
		return nil
	}
	return c.absentees()
}

// A comparison is of a baseline with a run.
type comparison struct {
	// baseline has its tests under the names that the run has for them, and keys has the key of each.
	baseline []Expected
	keys     []testKey
	ran      map[testKey]*result.Result
}

func compare(baseline []Expected, ran []*result.Result) comparison {
	baseline = withoutMachines(underNamesOf(ran, baseline), ran)
	c := comparison{baseline: baseline, ran: make(map[testKey]*result.Result, len(ran))}
	for i := range c.baseline {
		c.keys = append(c.keys, c.baseline[i].key())
	}
	for _, r := range ran {
		// A test may have several results, as under tox. One environment may well skip what another runs.
		key := keyOf(r.Test, r.Project)
		if earlier := c.ran[key]; earlier == nil || earlier.Outcome == result.Skipped {
			c.ran[key] = r
		}
	}
	return c
}

// overlaps reports whether the run has any of the baseline's tests, in whatever project.
func (c comparison) overlaps() bool {
	ranIDs := make(map[string]bool, len(c.ran))
	for key := range c.ran {
		ranIDs[key.id] = true
	}
	return slices.ContainsFunc(c.keys, func(key testKey) bool { return ranIDs[key.id] })
}

func (c comparison) absentees() []Absentee {
	var absentees []Absentee
	for i, expected := range c.baseline {
		r := c.ran[c.keys[i]]
		if r == nil {
			absentees = append(absentees, Absentee{Expected: expected, Result: expected.With(result.Skipped)})
		} else if r.Outcome == result.Skipped && !r.Withheld && !expected.Skipped {
			absentees = append(absentees, Absentee{Expected: expected, Result: r, NewlySkipped: true})
		}
	}
	return absentees
}

// missing names the tests of the baseline that the run lacks for no reason that can be seen.
func (c comparison) missing(notes map[testKey]SourceNote) []string {
	absentees := c.absentees()
	if len(absentees) == 0 {
		return nil
	}
	families := c.families()

	var names []string
	for _, absentee := range absentees {
		if absentee.isAccountedFor(notes[absentee.key()], families) {
			continue
		}
		name := absentee.Test().String()
		if absentee.Project != "" {
			name += " in " + absentee.Project
		}
		names = append(names, name)
	}
	return names
}

// isAccountedFor reports whether something other than an early stop explains why a run did not execute the test.
func (a Absentee) isAccountedFor(note SourceNote, families map[testKey]family) bool {
	// Some runners call a test skipped that they never reached. A skip that was meant shows as a change in the source.
	mayBeMeant := a.NewlySkipped && (note.Changed || note.Incomparable)
	notWrittenYet := a.Newer && !note.Present
	return mayBeMeant || note.Gone || notWrittenYet || a.leftItsFamily(families, note.Changed)
}

// A family is a test's subtests or parameter sets, in one project.
type family struct {
	failed bool
	// renamed means that it has a member that the baseline lacks, as where names are made up anew in each run.
	renamed bool
}

// families returns the family of each test that ran, and of each test that those are a part of.
func (c comparison) families() map[testKey]family {
	inBaseline := make(map[testKey]bool, len(c.keys))
	for _, key := range c.keys {
		inBaseline[key] = true
	}

	families := map[testKey]family{}
	for own, r := range c.ran {
		for t, exists := r.Test, true; exists; t, exists = t.Parent() {
			key := keyOf(t, r.Project)
			f := families[key]
			f.failed = f.failed || r.Fails()
			f.renamed = f.renamed || !inBaseline[own]
			families[key] = f
		}
	}
	return families
}

// leftItsFamily reports whether the test is no longer one of a family that ran without a failure.
// A Go test that ended has run all its subtests. Parameter sets may run apart, so for them it takes a sign of change.
func (a Absentee) leftItsFamily(families map[testKey]family, sourceChanged bool) bool {
	for parent, exists := a.Test().Parent(); exists; parent, exists = parent.Parent() {
		f, ran := families[keyOf(parent, a.Project)]
		if ran {
			return !f.failed && (a.Style == result.StyleGo || f.renamed || sourceChanged)
		}
	}
	return false
}
