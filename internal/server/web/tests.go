package web

import (
	"sickbay/internal/api"
	"sickbay/internal/core/result"
	"sickbay/internal/server/rules"
)

type testsPage struct {
	List listing[api.Test]
	// Rows has one for each item of the list.
	Rows []testRow
}

type testRow struct {
	api.Test
	Standing rules.Standing
}

// findTests returns a page of the tests that have the field q in their name or scope, or as their ID.
func (v *visit) findTests(paging api.Paging) (rules.CountedTests, error) {
	in := api.ListTestsIn{InSuite: v.in(), Label: v.Field("label"), Paging: paging}
	if search := v.Field("q"); result.IsID(search) {
		in.Test = search
	} else {
		in.Search = search
	}

	return v.services.Rules.CountedTests(v.ctx, in)
}

// showTests lists the tests that the query asks for. A search for an ID goes straight to that test's page.
func showTests(v *visit) error {
	found, err := v.findTests(v.paging())
	if err != nil {
		return err
	}
	tests := found.Page.Items
	if found.Total == 1 && len(tests) == 1 && tests[0].ID == v.Field("q") {
		return v.redirect(v.To("tests", tests[0].ID))
	}

	list := counted(v, found.Page, found.Total)
	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, false)
	if err != nil {
		return err
	}

	page := testsPage{List: list}
	for _, test := range list.Items {
		page.Rows = append(page.Rows, testRow{Test: test, Standing: register.Standing(test.ID, "")})
	}
	return v.render("tests", "Tests", page)
}
