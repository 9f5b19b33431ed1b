package web

import (
	"cmp"

	"sickbay/internal/api"
	"sickbay/internal/core/result"
)

type testRow struct {
	api.Test
	Standing standing
}

// findTests returns the tests that have the field q in their name or scope, or as their ID.
func (v *visit) findTests() ([]api.Test, error) {
	in := api.ListTestsIn{InSuite: v.in(), Search: v.Field("q"), Label: v.Field("label"), Paging: everything}
	if result.IsID(in.Search) {
		in.Test, in.Search = in.Search, ""
	}
	tests, err := v.services.Rules.Tests(v.ctx, in)
	return tests.Items, err
}

func showTests(v *visit) error {
	tests, err := v.findTests()
	if err != nil {
		return err
	} else if len(tests) == 1 && tests[0].ID == v.Field("q") {
		return v.redirect(v.To("tests", tests[0].ID))
	}
	list, pageErr := pageOf(v, tests)
	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, false)
	if err = cmp.Or(err, pageErr); err != nil {
		return err
	}
	var rows []testRow
	for _, t := range list.Items {
		rows = append(rows, testRow{t, standingOf(t.ID, register.Of(t.ID), "")})
	}
	return v.render("tests", "Tests", struct {
		List listing[api.Test]
		Rows []testRow
	}{list, rows})
}
