package web

import (
	"net/http"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
)

// mostTestsOffered is how many tests the form has room to offer for a search.
const mostTestsOffered = 20

// A newRulePage is a form in steps: a person chooses a target, checks what it matches, and then gives the rule's terms.
type newRulePage struct {
	Target model.Target
	// Branches and Variants are those to suggest.
	Branches, Variants []string

	// Found are the tests to choose from after a search. More counts those that there is no room for.
	Found []api.Test
	More  int

	// Test is the chosen test, if the suite has recorded it.
	Test *api.Test
	// Preview is nil until a target is chosen.
	Preview *preview
}

// Owner returns the owner that the form offers for the rule.
func (p newRulePage) Owner() string {
	if p.Test == nil {
		return ""
	}
	return wording.Join(p.Test.Owners)
}

// Projects returns the projects to suggest, which are those of the chosen test.
func (p newRulePage) Projects() []string {
	if p.Test == nil {
		return nil
	}
	return p.Test.Projects
}

// target reads a rule's target from the query, so that a rule is made for just what its page has previewed.
func (v *visit) target() model.Target {
	return model.Target{
		TestID:  v.Field("test"),
		Project: v.Field("project"),
		Branch:  v.Field("branch"),
		Variant: v.Field("variant"),
	}
}

func showNewRule(v *visit) error {
	if chosen := v.Field("suite"); chosen != "" && chosen != v.Suite.ID {
		return v.redirect(withQuery(address(chosen, "rules", "new"), v.r.URL.Query(), "suite", ""))
	}
	branches, variants, err := v.services.Query.Places(v.ctx, v.Suite.ID)
	if err != nil {
		return err
	}
	page := newRulePage{Target: v.target(), Branches: branches, Variants: variants}

	// While a test is being looked for there is no preview, since the rest of the target would be a broad rule by mistake.
	searching := page.Target.TestID == "" && v.Field("q") != ""
	if searching {
		return page.showSearch(v)
	}

	if page.Target != (model.Target{}) {
		err = page.readTarget(v)
	}
	if problem, ok := api.AsProblem(err); ok && problem.Status == http.StatusUnprocessableEntity {
		v.Problem = problem // the form is shown with it, so that the target can be put right
	} else if err != nil {
		return err
	}
	return page.render(v)
}

// showSearch offers the tests that fit the search, or chooses the only one.
func (p newRulePage) showSearch(v *visit) error {
	found, err := v.findTests(api.Paging{Limit: mostTestsOffered})
	if err != nil {
		return err
	}
	if found.Total == 1 {
		return v.redirect(v.Here("test", found.Page.Items[0].ID, "q", ""))
	}

	p.Found = found.Page.Items
	p.More = found.Total - len(p.Found)
	return p.render(v)
}

// readTarget reads what the target matches, and the test that it names.
func (p *newRulePage) readTarget(v *visit) error {
	coverage, err := v.services.Rules.CoverageOfTarget(v.ctx, v.Suite.ID, p.Target)
	if err != nil {
		return err
	}
	p.Preview = &preview{Coverage: coverage, Branch: p.Target.Branch}
	if p.Target.TestID == "" {
		return nil
	}

	tests, err := v.services.Rules.Tests(v.ctx, api.ListTestsIn{InSuite: v.in(), Test: p.Target.TestID})
	if err != nil {
		return err
	}
	if len(tests.Items) > 0 {
		p.Test = &tests.Items[0]
	}
	return nil
}

func (p newRulePage) render(v *visit) error {
	return v.render("new-rule", "Add a rule", p)
}

func createRule(v *visit) error {
	terms, err := v.terms()
	if err != nil {
		return err
	}
	newRule := api.NewRule{Target: api.TargetOf(v.target()), Action: rule.Action(v.Field("action")), Terms: api.TermsOf(terms)}
	if err := check(newRule); err != nil {
		return err
	}

	created, err := v.services.Rules.Create(v.ctx, api.CreateRuleIn{InSuite: v.in(), Body: newRule})
	if err != nil {
		return err
	}
	news := append([]string{"made the rule, which applies to runs that start from now on"}, created.Warnings...)
	return v.done(ruleLink(created.Model()), news...)
}
