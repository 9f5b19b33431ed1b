package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
)

type suiteRow struct {
	model.Suite
	Latest *api.Run
}

func showSuites(v *visit) error {
	if len(v.Suites) == 1 {
		return v.redirect(address(v.Suites[0].ID))
	}
	found := v.searcher()
	suites, err := pageOf(v, slices.DeleteFunc(slices.Clone(v.Suites), func(s model.Suite) bool { return !found(s.ID) }))
	if err != nil {
		return err
	}
	var rows []suiteRow
	for _, s := range suites.Items {
		runs, err := v.services.Query.Runs(v.ctx, api.ListRunsIn{InSuite: api.InSuite{Suite: s.ID}, Paging: api.Paging{Limit: 1}})
		if err != nil {
			return err
		}
		if rows = append(rows, suiteRow{Suite: s}); len(runs.Items) > 0 {
			rows[len(rows)-1].Latest = &runs.Items[0]
		}
	}
	return v.render("suites", "Suites", struct {
		List listing[model.Suite]
		Rows []suiteRow
	}{suites, rows})
}

type overviewPage struct {
	Window window
	Days   []tally
	Total  tally
	Chart  *chart

	Broken, Flaky []api.TestHealth
	Debt          debt
	Expired       []model.Rule
	Scorecards    []api.Scorecard
}

// A tally is the builds of some days.
type tally struct{ api.Day }

func (t tally) With() float64    { return float64(t.Passed) / float64(max(t.Builds, 1)) }
func (t tally) Without() float64 { return float64(t.Passed-t.Saved) / float64(max(t.Builds, 1)) }

func showOverview(v *visit) (err error) {
	var p overviewPage
	if p.Window, err = v.window(30); err != nil {
		return err
	}
	if err := together(func() error { return p.readHealth(v) }, func() error { return cmp.Or(p.readTrend(v), p.readDebt(v)) }); err != nil {
		return err
	}
	return v.render("overview", "Overview", p)
}

func (p *overviewPage) readHealth(v *visit) error {
	unwell, err := v.services.Query.Health(v.ctx, api.ListHealthIn{InSuite: v.in(), Until: p.Window.asOf(v.now()), Paging: everything})
	for _, h := range unwell.Items {
		if h.Status == health.Broken {
			p.Broken = append(p.Broken, h)
		} else {
			p.Flaky = append(p.Flaky, h)
		}
	}
	return err
}

// readDebt reads the rules, and the scorecard of what has been done about them.
func (p *overviewPage) readDebt(v *visit) error {
	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, false)
	if err != nil {
		return err
	}
	notes, err := v.services.Query.Annotations(v.ctx, v.Suite.ID)
	if err != nil {
		return err
	}
	p.Expired = register.Expired()
	p.Debt = debtOf(register.Rules, v.now(), func(r model.Rule) []string { return notes.Describe(model.Named{Scope: r.Scope}).Owners })
	p.Scorecards, err = v.services.Fixes.Scorecard(v.ctx, api.ScorecardIn{InSuite: v.in()})
	return err
}

// Distinct counts tests, whatever their projects.
func (overviewPage) Distinct(tests []api.TestHealth) int {
	ids := map[string]bool{}
	for _, t := range tests {
		ids[t.ID] = true
	}
	return len(ids)
}

// Costliest returns the few flaky tests that the page has room for.
func (p overviewPage) Costliest() []api.TestHealth { return p.Flaky[:min(len(p.Flaky), 8)] }

// Worst returns the few broken ones.
func (p overviewPage) Worst() []api.TestHealth { return p.Broken[:min(len(p.Broken), 3)] }

func (p *overviewPage) readTrend(v *visit) error {
	w, last := p.Window.Window, cmp.Or(p.Window.Last, v.now().UTC().Truncate(day))
	w.Since = last.AddDate(0, 0, 1-p.Window.Days) // whole days
	days, err := v.services.Query.Trend(v.ctx, api.TrendIn{InSuite: v.in(), Window: w})
	var with, without []point
	for _, d := range days {
		t := tally{d}
		p.Days = append(p.Days, t)
		p.Total.Builds, p.Total.Passed, p.Total.Saved = p.Total.Builds+d.Builds, p.Total.Passed+d.Passed, p.Total.Saved+d.Saved
		title := fmt.Sprintf("%s: %d of %d builds passed, %d without quarantine", d.Date.Format("2 Jan"), d.Passed, d.Builds, d.Passed-d.Saved)
		with, without = append(with, point{d.Date, t.With(), title}), append(without, point{d.Date, t.Without(), title})
	}
	summary := fmt.Sprintf("Pass rate by day: %s in all, and %s without quarantine", percent(p.Total.With()), percent(p.Total.Without()))
	p.Chart = newChart(summary, w.Since, last, 1, percent)
	p.Chart.plot("second", without)
	p.Chart.plot("first", with)
	return err
}

// soon is how near an expiry has to be to count as coming up.
const soon = 7 * day

// A debt is the rules that are active, in all and for each owner.
type debt struct {
	owed
	ByOwner []owed
}

type owed struct {
	Owner           string
	Rules, Expiring int
	Endless         int
	// ages are of the rules that say when they were made.
	ages []time.Duration
}

func (o owed) with(r model.Rule, now time.Time) owed {
	o.Rules++
	if !r.CreatedAt.IsZero() {
		o.ages = append(o.ages, now.Sub(r.CreatedAt))
	}
	if r.EndsAt.IsZero() && r.Source != model.Automatic {
		o.Endless++
	} else if !r.EndsAt.IsZero() && r.EndsAt.Sub(now) <= soon {
		o.Expiring++
	}
	return o
}

func (o owed) Oldest() string { return o.age(slices.Max) }
func (o owed) Median() string { return o.age(median) }

func (o owed) age(pick func([]time.Duration) time.Duration) string {
	if len(o.ages) == 0 {
		return "–"
	}
	days := int(pick(o.ages) / day)
	return fmt.Sprint(days, " ", noun(days, "day", "days"))
}

func debtOf(rules []model.Rule, now time.Time, ownersOfTest func(model.Rule) []string) (d debt) {
	byOwner := map[string]owed{}
	for _, r := range rules {
		if r.Status != model.RuleActive {
			continue
		}
		owner := cmp.Or(r.Owner, strings.Join(ownersOfTest(r), ", "))
		o := byOwner[owner].with(r, now)
		o.Owner = owner
		d.owed, byOwner[owner] = d.with(r, now), o
	}
	d.ByOwner = slices.SortedFunc(maps.Values(byOwner), func(a, b owed) int { return cmp.Or(b.Rules-a.Rules, strings.Compare(a.Owner, b.Owner)) })
	return d
}
