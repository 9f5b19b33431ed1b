package web

import (
	"sickbay/internal/api"
	"sickbay/internal/core/model"
)

type suitesPage struct {
	List listing[model.Suite]
	// Rows has one for each item of the list.
	Rows []suiteRow
}

type suiteRow struct {
	model.Suite
	// Latest is the suite's latest run, if it has one.
	Latest *api.Run
}

// showSuites lists the caller's suites, or goes straight to the only one.
func showSuites(v *visit) error {
	if len(v.Suites) == 1 {
		return v.redirect(address(v.Suites[0].ID))
	}

	var found []model.Suite
	fitsSearch := v.searcher()
	for _, suite := range v.Suites {
		if fitsSearch(suite.ID) {
			found = append(found, suite)
		}
	}
	list, err := pageOf(v, found)
	if err != nil {
		return err
	}

	page := suitesPage{List: list}
	for _, suite := range list.Items {
		latest, err := v.latestRun(suite.ID)
		if err != nil {
			return err
		}
		page.Rows = append(page.Rows, suiteRow{Suite: suite, Latest: latest})
	}
	return v.render("suites", "Suites", page)
}
