package demo

import (
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
)

// A story is a suite, what is wrong with it, and what its team does, by days before the end.
type story struct {
	suite, variant, runner        string
	projects                      []string
	shards, retries, buildsPerDay int
	tests                         []test
	faults                        map[string]fault // by title
	events                        map[int]func(*world)
}

type test struct {
	result.Test
	owner string
	usual time.Duration
}

// A fault fails a share of a test's attempts, from so many days before the end until so many. Its messages take a number.
type fault struct {
	rate        float64
	from, until int
	project     string
	messages    []string
}

// catalog reads lines of a scope, an owner, and titles, with bars between them.
func catalog(style result.Style, unit time.Duration, lines ...string) (tests []test) {
	for _, line := range lines {
		cells := strings.Split(line, "|")
		for _, title := range cells[2:] {
			tests = append(tests, test{result.Test{Scope: cells[0], Path: []string{title}, Style: style}, cells[1], time.Duration(len(title)) * unit})
		}
	}
	return tests
}

func stories() []story {
	const timeout = "TimeoutError: locator.click: Timeout 5000ms exceeded.\nCall log:\n  \x1b[2m- waiting for getByRole('button')\x1b[22m\n  \x1b[2m- element is not stable, retried after %dms\x1b[22m"
	return []story{{
		suite: "storefront", variant: "e2e linux node-24", runner: "playwright", projects: []string{"chromium", "webkit"}, shards: 2, retries: 1, buildsPerDay: 8,
		tests: catalog(result.StyleArrow, 90*time.Millisecond,
			"e2e/cart.spec.ts|@shop/cart|adds an item|removes an item|applies a coupon to the total|keeps the cart after signing in|updates the badge in another tab|empties after an order",
			"e2e/checkout.spec.ts|@shop/payments|pays by card|pays with a saved card|confirms with 3-D Secure|shows the tax for the address|refuses an expired card|emails the receipt",
			"e2e/search.spec.ts|@shop/discovery|suggests as you type|filters by size|sorts by price|loads more on scroll|corrects a misspelling|remembers recent searches",
			"e2e/account.spec.ts|@shop/identity|signs in|resets a password|uploads an avatar|lists past orders|shows the delivery date|deletes the account"),
		faults: map[string]fault{
			"applies a coupon to the total":    {rate: 0.11, messages: []string{"Error: expect(locator).toHaveText(expected) failed\n\nExpected: \"€45.00\"\nReceived: \"€50.00\"\n    at e2e/cart.spec.ts:48 (order %d)", timeout}},
			"confirms with 3-D Secure":         {rate: 0.12, project: "webkit", messages: []string{"Error: frame.waitForURL: Frame was detached after %dms"}},
			"updates the badge in another tab": {rate: 0.1, until: 20, messages: []string{timeout}},
			"suggests as you type":             {rate: 0.14, messages: []string{"Error: expect(locator).toHaveCount(expected) failed\n\nExpected: 5\nReceived: 0\nRequest %d was still pending"}},
			"loads more on scroll":             {rate: 0.2, project: "chromium", from: 12, messages: []string{timeout}},
			"shows the delivery date":          {rate: 0.16, until: 5, project: "webkit", messages: []string{"Error: expect(received).toBe(expected)\n\nExpected: \"Tomorrow\"\nReceived: \"Today\" (order %d)"}},
			"uploads an avatar":                {rate: 0.04, messages: []string{"Error: apiRequestContext.put: read ECONNRESET 10.0.4.17:%d"}},
			"shows the tax for the address":    {rate: 1, from: 9, until: 9, project: "chromium", messages: []string{"Error: expect(received).toBe(expected)\n\nExpected: 19\nReceived: 0 (order %d)"}},
		},
		events: map[int]func(*world){
			34: func(w *world) {
				w.mute("updates the badge in another tab", "", "Waits for a storage event that can come first", 40)
			},
			33: func(w *world) { w.mute("uploads an avatar", "", "The storage sandbox drops connections", 7) },
			27: func(w *world) { w.list("confirms with 3-D Secure", "The bank's test page reloads its frame", 31) },
			24: func(w *world) {
				w.mute("applies a coupon to the total", "", "The total is read before the coupon is applied", 38)
			},
			22: func(w *world) { w.triage("applies a coupon to the total", triage.ProductRace, 12, 312) },
			18: func(w *world) { w.automate() },
			14: func(w *world) { w.mute("shows the delivery date", "webkit", "Fails around midnight", 28) },
			11: func(w *world) { w.triage("shows the delivery date", triage.Environment, 16, 540) },
			7:  func(w *world) { w.triage("suggests as you type", triage.InternalRace, 13, 205) },
			4:  func(w *world) { w.fix("shows the delivery date") },
		},
	}, {
		suite: "payments-api", variant: "unit linux go-1.26", runner: "go test", projects: []string{""}, shards: 1, buildsPerDay: 4,
		tests: catalog(result.StyleGo, 7*time.Millisecond,
			"example.com/pay/ledger|@shop/payments|TestPostsAnEntry|TestBalancesAtMidnight|TestConcurrentTransfers|TestRoundsHalfToEven",
			"example.com/pay/webhooks|@shop/platform|TestSignsThePayload|TestRetriesWithBackoff|TestDropsDuplicates|TestRefundsInPart"),
		faults: map[string]fault{
			"TestConcurrentTransfers": {rate: 0.12, messages: []string{"ledger_test.go:131: the balance is %d, want 0"}},
			"TestRetriesWithBackoff":  {rate: 0.06, messages: []string{"retry_test.go:77: no third attempt after %dµs"}},
			"TestRefundsInPart":       {rate: 1, from: 1, messages: []string{"refund_test.go:52: refund %d: got status 422, want 201"}},
		},
		events: map[int]func(*world){
			16: func(w *world) { w.mute("TestConcurrentTransfers", "", "Two transfers read the same balance", 21) },
		},
	}}
}

func (w *world) test(title string) test {
	return w.tests[slices.IndexFunc(w.tests, func(t test) bool { return t.Title() == title })]
}

func (w *world) terms(t test, reason string, days int) model.Terms {
	return model.Terms{Reason: reason, Owner: t.owner, Issue: "https://issues.example.com/" + t.ID()[3:7], EndsAt: w.now.AddDate(0, 0, days).Truncate(day)}
}

func (w *world) mute(title, project, reason string, days int) {
	t := w.test(title)
	call(w, t.owner, w.services.Rules.Create, api.CreateRuleIn{InSuite: w.in(), Body: api.NewRule{Target: api.Target{TestID: t.ID(), Project: project}, Terms: api.TermsOf(w.terms(t, reason, days))}})
}

// list adds an entry to the manifest.
func (w *world) list(title, reason string, days int) {
	t := w.test(title)
	terms := w.terms(t, reason, days)
	w.entries = append(w.entries, &rule.Rule{
		Selector: rule.Selector{Test: title, Scope: t.Scope}, Action: rule.Mute, Source: "test-quarantine.json:3",
		Owner: terms.Owner, Issue: terms.Issue, Reason: reason, Since: w.now, Expires: terms.EndsAt,
	})
}

func (w *world) automate() {
	settings := model.Settings{Automations: []model.Automation{model.Preset(health.Monitor{Kind: health.ByEvidence})}}
	call(w, "@shop/platform", w.services.Suites.UpdateSuite, api.UpdateSuiteIn{InSuite: w.in(), Body: api.SuiteEdit{Settings: api.SettingsOf(settings)}})
}

func (w *world) ref(title string) triage.Ref {
	return triage.RefTo(&result.Result{Test: w.test(title).Test, Project: w.faults[title].project})
}

func (w *world) triage(title string, class triage.Class, percent int, seconds float64) {
	t, alone := w.test(title), triage.NewTally(100, percent)
	n := triage.Note{
		Test: w.ref(title), Solo: triage.NewTally(10, percent/10), Alone: alone, InSuite: triage.NewTally(10, percent/10), Runs: 110, Seconds: seconds,
		Findings: []triage.Finding{{Class: class, Baseline: alone, Summary: "Alone, it " + alone.String() + "."}},
	}
	n.Reclassify(class)
	n.Quarantined, n.Expiry = true, w.now.AddDate(0, 0, 21).Format(time.DateOnly)
	n.Owner.Names, n.Verify = []string{t.owner}, "sickbay verify "+t.ID()+" -- npx playwright test"
	call(w, t.owner, w.services.Fixes.Add, api.AddTriageIn{InSuite: w.in(), Body: api.NewTriage{Note: n}})
}

func (w *world) fix(title string) {
	claim := api.Claim{Test: w.ref(title), FixingCommit: api.FixingCommit{Commit: "9d41c07e", Committed: w.now}, Runs: 100, Held: true, Here: true, InCI: true}
	call(w, w.test(title).owner, w.services.Fixes.Claim, api.ClaimFixIn{InSuite: w.in(), Body: claim})
}
