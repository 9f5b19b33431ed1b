package web

import (
	"cmp"
	"net/http"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
)

type newRulePage struct {
	Target model.Target
	// Test is the chosen one, if the suite has recorded it. Found are those to choose from.
	Test    *api.Test
	Found   []api.Test
	More    int
	Preview *preview

	Branches []string
}

// Owner is who the rule is offered to.
func (p newRulePage) Owner() string { return strings.Join(cmp.Or(p.Test, &api.Test{}).Owners, ", ") }

// Projects returns those of the chosen test.
func (p newRulePage) Projects() []string { return cmp.Or(p.Test, &api.Test{}).Projects }

// target is read from the query, so that a rule is made for just what its page has previewed.
func (v *visit) target() model.Target {
	return model.Target{TestID: v.Field("test"), Project: v.Field("project"), Branch: v.Field("branch")}
}

func showNewRule(v *visit) (err error) {
	if suite := v.Field("suite"); suite != "" && suite != v.Suite.ID {
		return v.redirect(withQuery(address(suite, "rules", "new"), v.r.URL.Query(), "suite", ""))
	}
	p := newRulePage{Target: v.target()}
	if p.Branches, _, err = v.services.Query.Places(v.ctx, v.Suite.ID); err != nil {
		return err
	}
	switch {
	case p.Target.TestID == "" && v.Field("q") != "": // with no test chosen, the rest would be a broad rule by mistake
		found, err := v.findTests()
		if err != nil {
			return err
		} else if len(found) == 1 {
			return v.redirect(v.Here("test", found[0].ID, "q", ""))
		}
		const most = 20
		p.Found, p.More = found[:min(len(found), most)], len(found)-most
	case p.Target != model.Target{}:
		err = p.lookUp(v)
	}
	if problem, ok := api.AsProblem(err); ok && problem.Status == http.StatusUnprocessableEntity {
		v.Problem, err = problem, nil
	}
	if err != nil {
		return err
	}
	return v.render("new-rule", "Add a rule", p)
}

func (p *newRulePage) lookUp(v *visit) (err error) {
	if p.Preview, err = v.preview(p.Target); err != nil || p.Target.TestID == "" {
		return err
	}
	tests, err := v.services.Rules.Tests(v.ctx, api.ListTestsIn{InSuite: v.in(), Test: p.Target.TestID})
	if len(tests.Items) > 0 {
		p.Test = &tests.Items[0]
	}
	return err
}

func createRule(v *visit) error {
	terms, err := v.terms()
	n := api.NewRule{Target: api.TargetOf(v.target()), Action: rule.Action(v.Field("action")), Terms: api.TermsOf(terms)}
	if err = cmp.Or(err, check(n)); err != nil {
		return err
	}
	created, err := v.services.Rules.Create(v.ctx, api.CreateRuleIn{InSuite: v.in(), Body: n})
	if err != nil {
		return err
	}
	return v.done(ruleLink(created.Rule.Model()), append([]string{"made the rule, which applies to runs that start from now on"}, created.Warnings...)...)
}
