package web

import (
	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// FormerNames returns what the page's test was called before, oldest first.
func (p testPage) FormerNames() []model.Named {
	return api.Each(p.FormerCases, func(c result.Case) model.Named { return model.NamedOf(c.Test()) })
}

// linkTest says that the page's test is what the one that was typed has become.
func linkTest(v *visit) error {
	name := v.Field("from")
	fits, err := v.services.Rules.Tests(v.ctx, api.ListTestsIn{InSuite: v.in(), Test: name})
	if err != nil {
		return err
	}
	if name == "" || len(fits.Items) == 0 {
		return refusal.Invalid("the suite has recorded no test named %.100q", name)
	}
	if len(fits.Items) > 1 {
		tests := api.Each(fits.Items, func(t api.Test) result.Test { return t.Case.Test() })
		return refusal.Invalid("%.100q fits several tests, so give one's ID: %s", name, rule.ListChoices(tests))
	}

	old := fits.Items[0]
	in := api.LinkTestIn{InTest: api.InTest{InSuite: v.in(), Test: old.ID}, Body: api.NewName{To: v.inTest().Test}}
	if _, err := v.services.Rules.Link(v.ctx, in); err != nil {
		return err
	}
	return v.done("", "linked it with "+old.Case.Test().String())
}

// unlinkTest undoes the link whose button was pressed.
func unlinkTest(v *visit) error {
	in := api.UnlinkTestIn{InTest: v.inTest(), Body: api.OldName{From: v.Field("from")}}
	unlinked, err := v.services.Rules.Unlink(v.ctx, in)
	if err != nil {
		return err
	}
	return v.done("", unlinked.Test.Name+" is a test of its own again")
}
