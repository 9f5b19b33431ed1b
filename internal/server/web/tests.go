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

// findTests returns the tests that have the field q in their name or scope, or as their ID.
func (v *visit) findTests() ([]api.Test, error) {
	in := api.ListTestsIn{InSuite: v.in(), Label: v.Field("label"), Paging: everything}
	if search := v.Field("q"); result.IsID(search) {
		in.Test = search
	} else {
		in.Search = search
	}

	tests, err := v.services.Rules.Tests(v.ctx, in)
	return tests.Items, err
}

// showTests lists the tests that the query asks for. A search for an ID goes straight to that test's page.
func showTests(v *visit) error {
	tests, err := v.findTests()
	if err != nil {
		return err
	}
	if len(tests) == 1 && tests[0].ID == v.Field("q") {
		return v.redirect(v.To("tests", tests[0].ID))
	}

	list, err := pageOf(v, tests)
	if err != nil {
		return err
	}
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
