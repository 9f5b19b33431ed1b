package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/fixes"
	"sickbay/internal/server/rules"

	"al.essio.dev/pkg/shellescape"
)

// A test's page is drawn from so many of its latest results, and shows so many of their signatures.
const mostResults, mostGroups = 1000, 20

type testPage struct {
	api.Test
	Window   window
	Health   []api.TestHealth
	Rules    []model.Rule
	Standing standing
	Notes    []model.Triage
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

func (v *visit) inTest() api.InTest {
	return api.InTest{InSuite: v.in(), Test: v.r.PathValue("test")}
}

func showTest(v *visit) error {
	id := v.inTest().Test
	tests, err := v.services.Rules.Tests(v.ctx, api.ListTestsIn{InSuite: v.in(), Test: id})
	if err != nil || !result.IsID(id) || len(tests.Items) == 0 {
		return cmp.Or(err, refusal.NotFound("the suite %s has recorded no test with the ID %.40q", v.Suite.ID, id))
	}
	p := testPage{Test: tests.Items[0]}
	if p.Window, err = v.window(30); err != nil {
		return err
	}
	var health api.Page[api.TestHealth]
	var results api.Page[api.Sample]
	var register *rules.Register
	err = together(func() (err error) {
		health, err = v.services.Query.Health(v.ctx, api.ListHealthIn{InSuite: v.in(), Tests: id, Until: p.Window.asOf(v.now())})
		return err
	}, func() (err error) {
		results, err = v.services.Query.Results(v.ctx, api.ListResultsIn{InSuite: v.in(), Where: "test.id = " + id, Window: p.Window.Window, Paging: api.Paging{Limit: mostResults}})
		return err
	}, func() (err error) {
		register, err = v.services.Rules.Register(v.ctx, v.Suite.ID, true)
		return err
	})
	if err != nil {
		return err
	}
	triages, err := v.services.Fixes.List(v.ctx, api.ListTriagesIn{InSuite: v.in(), Test: id, Paging: api.Paging{Limit: 10}})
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

func (p testPage) nextStep(suite string, register *rules.Register) step {
	experiment := func(verb string) string {
		words := []string{"sickbay", verb, p.ID, "--suite-id", suite}
		if project := p.project(); project != "" {
			words = append(words, "--project", project)
		}
		return shellescape.QuoteCommand(words) + " -- YOUR_TEST_COMMAND"
	}
	switch model.StageOf(p.Notes...) {
	case model.StageUnresolved, model.StageReopened:
		return step{Why: "Its cause is still open. Triage starts from the last note:", Command: experiment("triage")}
	case model.StageClassified:
		return step{Why: p.Notes[0].Action + " Then prove the fix:", Command: cmp.Or(p.Notes[0].Verify, experiment("verify"))}
	case model.StagePending:
		fix := p.Notes[0].Fix()
		return step{Why: sentence(fix.Pending(fix.Runs)), Command: cmp.Or(p.Notes[0].Verify, experiment("verify"))}
	case model.StageVerified, model.StageReleased:
		return p.afterFix(suite, register)
	default:
		return step{Why: "If it fails or flakes, this finds out why, by experiment:", Command: experiment("triage")}
	}
}

// project returns the one to experiment in: that of the last note, or else one where the test is unwell, or else any.
func (p testPage) project() string {
	if len(p.Notes) > 0 {
		return p.Notes[0].Test.Project
	} else if len(p.Health) == 0 {
		return ""
	}
	unwell := slices.IndexFunc(p.Health, func(h api.TestHealth) bool { return h.Status != health.Healthy || h.Failing != "" })
	return p.Health[max(unwell, 0)].Project
}

// afterFix offers to end only a rule that the fix answers, and not one that other tests rest on.
func (p testPage) afterFix(suite string, register *rules.Register) step {
	for _, r := range p.Rules {
		switch {
		case r.Status == model.RuleDeactivated, r.Unless != nil, !fixes.Fixed(r, p.Notes):
		case r.Source == model.FromManifest:
			return step{Why: "Its fix is verified. Take it out of the manifest:", Command: removal(register, r)}
		case r.Status == model.RuleActive:
			return step{"Its fix is verified. Once that is merged, end its quarantine:", shellescape.QuoteCommand([]string{"sickbay", "tests", "release", p.ID, "--suite-id", suite}), true}
		}
	}
	if r := p.Standing.Rule; r != nil {
		return step{Why: "Its fix is verified, but the rule " + r.ID + " still matches it. That is newer than the fix, or for other tests or projects."}
	}
	return step{Why: "Its fix is verified, and nothing is left to do."}
}

func setState(v *visit) error {
	terms, err := v.terms()
	if err != nil {
		return err
	}
	return v.changeState(v.inTest().Test, api.NewState{State: model.State(v.Field("state")), Terms: api.TermsOf(terms)})
}

func editLabels(v *visit) error {
	edit, news := api.LabelEdit{Add: []string{v.Field("add")}}, "added the label "+v.Field("add")
	if v.r.PostForm.Has("remove") {
		edit, news = api.LabelEdit{Remove: v.r.PostForm["remove"][:1]}, "removed the label "+v.Field("remove")
	}
	if _, err := v.services.Suites.EditLabels(v.ctx, api.LabelsIn{InTest: v.inTest(), Body: edit}); err != nil {
		return err
	}
	return v.done("", news)
}

func releaseTest(v *visit) error {
	released, err := v.services.Fixes.Release(v.ctx, api.ReleaseIn{InTest: v.inTest(), Body: api.Grace{Days: api.GraceDays}})
	if err != nil {
		return err
	}
	return v.doneWithTest(v.inTest().Test, fmt.Sprintf("released the test, and ended %d of its rules", len(released.Ended)), nil)
}
