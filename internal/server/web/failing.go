package web

import (
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/server/query"
	"sickbay/internal/server/rules"
)

const failingPageDays = 7

type failingPage struct {
	failingTable
	// List is the page of the table's rows that is shown.
	List listing[failingRow]
	// Export is the address of all the rows, as CSV.
	Export string
}

// A failingTable is the tests that failed in a window, as the query filters and sorts them.
type failingTable struct {
	Window  window
	Columns []column
	// Owners and Labels are the choices that the filters offer.
	Owners []string
	Labels []string

	rows []failingRow
}

type failingRow struct {
	api.Failing
	Health health.Status
	// Standing is set only for the rows that are shown.
	Standing rules.Standing
}

func showFailing(v *visit) error {
	table, err := readFailingTable(v)
	if err != nil {
		return err
	}
	list, err := pageOf(v, table.rows)
	if err != nil {
		return err
	}

	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, false)
	if err != nil {
		return err
	}
	for i, row := range list.Items {
		list.Items[i].Standing = register.Standing(row.ID, table.Window.Branch)
	}

	export := withQuery(v.To("failing.csv"), v.r.URL.Query(), "cursor", "")
	return v.render("failing", "High failure rate", failingPage{failingTable: table, List: list, Export: export})
}

func readFailingTable(v *visit) (failingTable, error) {
	w, err := v.window(failingPageDays)
	if err != nil {
		return failingTable{}, err
	}
	status, err := v.choice("status", "", api.Ongoing, api.Resolved)
	if err != nil {
		return failingTable{}, err
	}
	filter, err := v.failingFilter()
	if err != nil {
		return failingTable{}, err
	}
	order, err := parseSortOrder(v.Field("sort"))
	if err != nil {
		return failingTable{}, err
	}

	all, err := v.failingRows(w, status)
	if err != nil {
		return failingTable{}, err
	}

	// The choices come from all the rows, so that one filter does not narrow another's. They keep what is chosen now.
	owners := []string{filter.owner}
	labels := []string{filter.label}
	var rows []failingRow
	for _, row := range all {
		owners = append(owners, row.Owners...)
		labels = append(labels, row.Labels...)
		if filter.admits(row) {
			rows = append(rows, row)
		}
	}
	order.sort(rows)

	return failingTable{
		Window:  w,
		Columns: order.columns(v),
		Owners:  asChoices(owners),
		Labels:  asChoices(labels),
		rows:    rows,
	}, nil
}

// failingRows returns the tests that failed in a window, with their health. The status may be empty, for any.
func (v *visit) failingRows(w window, status string) ([]failingRow, error) {
	var failing api.Page[api.Failing]
	readFailing := func() (err error) {
		failing, err = v.services.Query.Failing(v.ctx, api.ListFailingIn{
			InSuite: v.in(),
			Since:   w.Since,
			Until:   w.Until,
			Branch:  w.Branch,
			Variant: v.Field("variant"),
			Status:  status,
			Paging:  everything,
		})
		return err
	}
	var statuses query.Statuses
	readHealth := func() (err error) {
		statuses, err = v.services.Query.Statuses(v.ctx, v.Suite.ID, w.asOf(v.now()))
		return err
	}
	if err := together(readFailing, readHealth); err != nil {
		return nil, err
	}

	rows := make([]failingRow, len(failing.Items))
	for i, test := range failing.Items {
		rows[i] = failingRow{Failing: test, Health: statuses.Of(test.ID)}
	}
	return rows, nil
}

// A failingFilter is the part of the form that narrows rows once they are read. A field that is empty admits all.
type failingFilter struct {
	keywords model.Keywords
	owner    string
	label    string
	health   health.Status
}

func (v *visit) failingFilter() (failingFilter, error) {
	wanted, err := v.choice("health", "", string(health.Broken), string(health.Flaky), string(health.Healthy))
	if err != nil {
		return failingFilter{}, err
	}
	return failingFilter{
		keywords: model.KeywordsOf(v.Field("q")),
		owner:    v.Field("owner"),
		label:    v.Field("label"),
		health:   health.Status(wanted),
	}, nil
}

func (f failingFilter) admits(row failingRow) bool {
	hasOwner := f.owner == "" || slices.Contains(row.Owners, f.owner)
	hasLabel := f.label == "" || slices.Contains(row.Labels, f.label)
	hasHealth := f.health == "" || row.Health == f.health
	return hasOwner && hasLabel && hasHealth && f.keywords.AreIn(row.Name, row.Scope, row.ID)
}

// asChoices returns some words in order, each once, without the empty one.
func asChoices(words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "" })
}

// recoverTest ends all of a test's own rules.
func recoverTest(v *visit) error {
	enabled := api.NewState{State: model.Enabled, Terms: api.Terms{Reason: "recovered from the list of failing tests"}}
	return v.changeState(v.r.PostFormValue("test"), enabled)
}
