package web

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

type failingRow struct {
	api.Failing
	Health   health.Status
	Standing standing
}

type failingPage struct {
	Window         window
	List           listing[failingRow]
	Owners, Labels []string
	Columns        []column
	Export         string
}

// A column is one that the list can be sorted by.
type column struct {
	Key, Title string
	Numeric    bool
	// Order is "ascending" or "descending" if the list is sorted by it, and Link sorts by it, or turns the order round.
	Order, Link string
	compare     func(a, b failingRow) int
}

func failingColumns() []column {
	rank := func(r failingRow) int {
		return slices.Index([]health.Status{health.Broken, health.Flaky, health.Healthy}, r.Health)
	}
	number := func(key, title string, of func(failingRow) float64) column {
		return column{Key: key, Title: title, Numeric: true, compare: func(a, b failingRow) int { return cmp.Compare(of(a), of(b)) }}
	}
	return []column{
		{Key: "name", Title: "Test", compare: func(a, b failingRow) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }},
		number("rate", "Failure rate", func(r failingRow) float64 { return r.FailureRate }),
		number("executions", "Executions", func(r failingRow) float64 { return float64(r.Executions) }),
		number("passed", "Passed", func(r failingRow) float64 { return float64(r.Passed) }),
		number("failed", "Failed", func(r failingRow) float64 { return float64(r.Failed) }),
		number("flaky", "Flaky", func(r failingRow) float64 { return float64(r.Flaky) }),
		{Key: "status", Title: "Status", compare: func(a, b failingRow) int {
			return cmp.Or(strings.Compare(a.Status, b.Status), b.LastFailed.Compare(a.LastFailed))
		}},
		{Key: "health", Title: "Health", compare: func(a, b failingRow) int { return rank(a) - rank(b) }},
		{Key: "owner", Title: "Owner", compare: func(a, b failingRow) int { return slices.Compare(a.Owners, b.Owners) }},
	}
}

// sort orders rows by the field sort, which is a column's key, with a minus before it for descending.
func (p *failingPage) sort(v *visit, rows []failingRow) error {
	key, descending := strings.CutPrefix(cmp.Or(v.Field("sort"), "-rate"), "-")
	p.Columns = failingColumns()
	err := refusal.Invalid("the list cannot be sorted by %.40q", key)
	for i := range p.Columns {
		c := &p.Columns[i]
		next := c.Key
		if c.Key == key && !descending || c.Key != key && c.Numeric {
			next = "-" + c.Key
		}
		if c.Link = v.Here("sort", next); c.Key != key {
			continue
		}
		sign := 1
		if c.Order, err = "ascending", nil; descending {
			c.Order, sign = "descending", -1
		}
		slices.SortStableFunc(rows, func(a, b failingRow) int { return sign * c.compare(a, b) })
	}
	return err
}

// read returns all the rows that the query picks, in its order.
func (p *failingPage) read(v *visit) (rows []failingRow, err error) {
	status, statusErr := v.choice("status", "", api.Ongoing, api.Resolved)
	wanted, healthErr := v.choice("health", "", string(health.Broken), string(health.Flaky), string(health.Healthy))
	if p.Window, err = v.window(7); cmp.Or(err, statusErr, healthErr) != nil {
		return nil, cmp.Or(err, statusErr, healthErr)
	}
	w := p.Window
	var failing api.Page[api.Failing]
	var unwell api.Page[api.TestHealth]
	in := api.ListFailingIn{InSuite: v.in(), Since: w.Since, Until: w.Until, Branch: w.Branch, Variant: v.Field("variant"), Status: status, Paging: everything}
	err = together(func() (err error) {
		failing, err = v.services.Query.Failing(v.ctx, in)
		return err
	}, func() (err error) {
		unwell, err = v.services.Query.Health(v.ctx, api.ListHealthIn{InSuite: v.in(), Until: w.asOf(v.now()), Paging: everything})
		return err
	})
	if err != nil {
		return nil, err
	}
	statusOf := map[string]health.Status{}
	for _, h := range unwell.Items { // worst first
		statusOf[h.ID] = cmp.Or(statusOf[h.ID], h.Status)
	}
	found, owner, label := v.searcher(), v.Field("owner"), v.Field("label")
	has := func(list []string, word string) bool { return word == "" || slices.Contains(list, word) }
	for _, f := range failing.Items {
		p.Owners, p.Labels = append(p.Owners, f.Owners...), append(p.Labels, f.Labels...)
		row := failingRow{Failing: f, Health: cmp.Or(statusOf[f.ID], health.Healthy)}
		if found(f.Name, f.Scope, f.ID) && has(f.Owners, owner) && has(f.Labels, label) && has([]string{string(row.Health)}, wanted) {
			rows = append(rows, row)
		}
	}
	p.Owners, p.Labels = distinct(append(p.Owners, owner)), distinct(append(p.Labels, label))
	return rows, p.sort(v, rows)
}

func distinct(words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "" })
}

func showFailing(v *visit) error {
	query := v.r.URL.Query()
	p := failingPage{Export: withQuery(v.To("failing.csv"), query, "cursor", "")}
	rows, err := p.read(v)
	if err != nil {
		return err
	}
	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, false)
	if err != nil {
		return err
	}
	if p.List, err = pageOf(v, rows); err != nil {
		return err
	}
	for i, row := range p.List.Items {
		p.List.Items[i].Standing = standingOf(row.ID, register.Of(row.ID), p.Window.Branch)
	}
	return v.render("failing", "High failure rate", p)
}

func recoverTest(v *visit) error {
	return v.changeState(v.r.PostFormValue("test"), api.NewState{State: model.Enabled, Terms: api.Terms{Reason: "recovered from the list of failing tests"}})
}

func exportFailing(v *visit) error {
	rows, err := new(failingPage).read(v)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''"+strings.ReplaceAll(url.QueryEscape(v.Suite.ID), "+", "%20")+"-failing.csv")
	_, _ = io.WriteString(v.w, "\ufeff") // without which Excel garbles accents
	out := csv.NewWriter(v.w)
	_ = out.Write(strings.Fields("id name scope executions passed failed flaky failureRate status lastFailed health owners labels"))
	for _, r := range rows {
		_ = out.Write([]string{
			r.ID, cell(r.Name), cell(r.Scope), strconv.Itoa(r.Executions), strconv.Itoa(r.Passed), strconv.Itoa(r.Failed), strconv.Itoa(r.Flaky),
			fmt.Sprintf("%.6f", r.FailureRate), r.Status, r.LastFailed.Format(time.RFC3339), string(r.Health),
			cell(strings.Join(r.Owners, " ")), cell(strings.Join(r.Labels, " ")),
		})
	}
	out.Flush() // it fails only if the browser has gone
	return nil
}

// formula matches where a spreadsheet would start one. In many locales, a semicolon starts a cell too.
var formula = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[-=+@＝＋－＠])`) })

func cell(text string) string { return formula().ReplaceAllString(legible(text), "$1'$2") }
