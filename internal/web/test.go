package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/notes"
	"sickbay/internal/quarantine"
	"sickbay/internal/result"
	"sickbay/internal/triage"
	"sickbay/internal/wire"

	"al.essio.dev/pkg/shellescape"
)

// A test's page is drawn from so many of its latest results, and shows so many of their signatures.
const mostResults, mostGroups = 1000, 20

type testPage struct {
	wire.Test
	Window   window
	Health   []wire.TestHealth
	Rules    []wire.Rule
	Standing standing
	Notes    []wire.Triage
	Next     step

	// Results is how many were read, and More says that the window has older ones.
	Results  int
	More     bool
	Timeline []track
	Duration *chart
	Failures []*failureGroup
}

// A step is what to do next.
type step struct {
	Why, Command string
	Release      bool
}

func (v *visit) inTest() wire.InTest {
	return wire.InTest{InSuite: v.in(), Test: v.r.PathValue("test")}
}

func showTest(v *visit) error {
	id := v.inTest().Test
	tests, err := v.rules.Tests(v.ctx, wire.ListTestsIn{InSuite: v.in(), Test: id})
	if err != nil || !result.IsID(id) || len(tests.Items) == 0 {
		return cmp.Or(err, wire.NotFound("the suite %s has recorded no test with the ID %.40q", v.Suite.ID, id))
	}
	p := testPage{Test: tests.Items[0]}
	if p.Window, err = v.window(30); err != nil {
		return err
	}
	health, err := v.rules.Health(v.ctx, wire.ListHealthIn{InSuite: v.in(), Tests: id, Until: p.Window.asOf(v.now())})
	if err != nil {
		return err
	}
	register, err := v.rules.Register(v.ctx, v.Suite.ID, true)
	if err != nil {
		return err
	}
	triages, err := v.notes.List(v.ctx, wire.ListTriagesIn{InSuite: v.in(), Test: id, Paging: wire.Paging{Limit: 10}})
	if err != nil {
		return err
	}
	results, err := v.rules.Results(v.ctx, wire.ListResultsIn{InSuite: v.in(), Where: "test.id = " + id, Window: p.Window.Window, Paging: wire.Paging{Limit: mostResults}})
	if err != nil {
		return err
	}
	p.Health, p.Rules, p.Notes = health.Items, register.Of(id), triages.Items
	p.Standing = standingOf(id, p.Rules, "")
	slices.Reverse(p.Rules)
	p.Results, p.More, p.Next = len(results.Items), results.Next != "", p.nextStep(v.Suite.ID, register)
	p.Timeline, p.Duration, p.Failures = timeline(results.Items), durations(results.Items), groupFailures(results.Items)
	return v.render("test", p.Name, p)
}

// Owner is who a new rule is offered to.
func (p testPage) Owner() string { return strings.Join(p.Owners, ", ") }

func (p testPage) nextStep(suite string, register *quarantine.Register) step {
	experiment := func(verb string) string {
		words := []string{"sickbay", verb, p.ID, "--suite-id", suite}
		if len(p.Notes) > 0 && p.Notes[0].Test.Project != "" {
			words = append(words, "--project", p.Notes[0].Test.Project)
		}
		return shellescape.QuoteCommand(words) + " -- YOUR_TEST_COMMAND"
	}
	if len(p.Notes) == 0 {
		return step{Why: "Find out why it fails, by experiment:", Command: experiment("triage")}
	}
	note := p.Notes[0]
	switch fix := note.Fix(); {
	case fix.Stands():
		return p.afterFix(suite, register)
	case fix != nil && fix.Reopened == nil:
		return step{Why: sentence(fix.Pending(fix.Runs)), Command: cmp.Or(note.Verify, experiment("verify"))}
	case fix != nil, note.Classification == triage.Unresolved:
		return step{Why: "Its cause is still open. Triage starts from the last note:", Command: experiment("triage")}
	}
	return step{Why: note.Action + " Then prove the fix:", Command: cmp.Or(note.Verify, experiment("verify"))}
}

// afterFix offers to end only a rule that the fix answers, and not one that other tests rest on.
func (p testPage) afterFix(suite string, register *quarantine.Register) step {
	for _, r := range p.Rules {
		switch {
		case r.Status == wire.RuleDeactivated, r.Unless != nil, !notes.Fixed(r, p.Notes):
		case r.Source == wire.FromManifest:
			return step{Why: "Its fix is verified. Take it out of the manifest:", Command: removal(register, r)}
		case r.Status == wire.RuleActive:
			return step{"Its fix is verified. Once that is merged, end its quarantine:", shellescape.QuoteCommand([]string{"sickbay", "tests", "release", p.ID, "--suite-id", suite}), true}
		}
	}
	if r := p.Standing.Rule; r != nil {
		return step{Why: "Its fix is verified, but the rule " + r.ID + " still matches it. That is newer than the fix, or for other tests or projects."}
	}
	return step{Why: "Its fix is verified, and nothing is left to do."}
}

// A track is a test's results in one variant and project.
type track struct {
	Variant, Project      string
	Passed, Failed, Flaky int
	// Latest are newest first.
	Latest []wire.Sample
	// Total is how many it has, shown or not.
	Total int
}

func timeline(results []wire.Sample) (tracks []track) {
	const shown = 90
	for _, r := range results {
		i := slices.IndexFunc(tracks, func(t track) bool { return t.Variant == r.Variant && t.Project == r.Project })
		if i < 0 {
			i, tracks = len(tracks), append(tracks, track{Variant: r.Variant, Project: r.Project})
		}
		t := &tracks[i]
		if t.Total++; len(t.Latest) < shown {
			t.Latest = append(t.Latest, r)
		}
		if count := map[result.Outcome]*int{result.Passed: &t.Passed, result.Failed: &t.Failed, result.Flaky: &t.Flaky}[r.Outcome]; count != nil && !r.Cached {
			*count++
		}
	}
	slices.SortFunc(tracks, func(a, b track) int {
		return cmp.Or(strings.Compare(a.Variant, b.Variant), strings.Compare(a.Project, b.Project))
	})
	return tracks
}

// durations plots each day's passes, since a failure's duration is mostly a timeout's. It returns nil if none took any time.
func durations(results []wire.Sample) *chart {
	byDay, top := map[time.Time][]float64{}, 0.0
	var days []time.Time
	for _, r := range slices.Backward(results) {
		if date := r.Time.UTC().Truncate(day); r.Outcome == result.Passed && !r.Cached {
			if byDay[date] == nil {
				days = append(days, date)
			}
			byDay[date], top = append(byDay[date], float64(r.Micros)), max(top, float64(r.Micros))
		}
	}
	if top == 0 {
		return nil
	}
	label := func(micros float64) string { return length(time.Duration(micros) * time.Microsecond) }
	var medians, slowest []point
	for _, date := range days {
		all := slices.Sorted(slices.Values(byDay[date]))
		middle, most := median(all), all[len(all)-1]
		title := fmt.Sprintf("%s: median %s, slowest %s", date.Format("2 Jan"), label(middle), label(most))
		medians, slowest = append(medians, point{date, middle, title}), append(slowest, point{date, most, title})
	}
	summary := fmt.Sprintf("Duration by day: the median went from %s to %s", label(medians[0].value), label(medians[len(days)-1].value))
	c := newChart(summary, days[0], days[len(days)-1], roundUp(top), label)
	c.plot("second", slowest)
	c.plot("first", medians)
	return c
}

// A failureGroup is the failed attempts that share a signature.
type failureGroup struct {
	Signature result.Signature
	Count     int
	// Examples are the latest few.
	Examples []example
}

type example struct {
	wire.Sample
	Attempt wire.Attempt
}

func groupFailures(results []wire.Sample) (groups []*failureGroup) {
	bySignature := map[result.Signature]*failureGroup{}
	for _, r := range results {
		for _, a := range r.Attempts {
			if a.Outcome != result.Failed {
				continue
			}
			signature := (&result.Result{Attempts: []result.Attempt{{Failures: a.Failures}}}).Signatures()[0]
			g := bySignature[signature]
			if g == nil {
				g = &failureGroup{Signature: signature}
				bySignature[signature], groups = g, append(groups, g)
			}
			if g.Count++; len(g.Examples) < 3 && !slices.ContainsFunc(g.Examples, func(e example) bool { return e.Part == r.Part }) {
				g.Examples = append(g.Examples, example{r, a})
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *failureGroup) int { return b.Count - a.Count })
	return groups[:min(len(groups), mostGroups)]
}

func setState(v *visit) error {
	terms, err := v.terms()
	if err != nil {
		return err
	}
	return v.changeState(v.inTest().Test, wire.NewState{State: wire.State(v.Field("state")), Terms: terms})
}

func editLabels(v *visit) error {
	edit, news := wire.LabelEdit{Add: []string{v.Field("add")}}, "added the label "+v.Field("add")
	if v.r.PostForm.Has("remove") {
		edit, news = wire.LabelEdit{Remove: v.r.PostForm["remove"][:1]}, "removed the label "+v.Field("remove")
	}
	if _, err := v.rules.EditLabels(v.ctx, wire.LabelsIn{InTest: v.inTest(), Body: edit}); err != nil {
		return err
	}
	return v.done("", news)
}

func releaseTest(v *visit) error {
	released, err := v.notes.Release(v.ctx, wire.ReleaseIn{InTest: v.inTest(), Body: wire.Grace{Days: wire.GraceDays}})
	if err != nil {
		return err
	}
	return v.doneWithTest(v.inTest().Test, fmt.Sprintf("released the test, and ended %d of its rules", len(released.Ended)), nil)
}
