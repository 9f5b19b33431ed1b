package mcp

import (
	"fmt"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/timetext"
)

// window narrows a list of results.
type window struct {
	Branch string `json:"branch,omitempty" jsonschema:"Only runs on this branch"`
	Since  string `json:"since,omitempty" jsonschema:"Only runs since then: a length of time such as 24h or 7d, a date, or an RFC 3339 time"`
}

// results returns a function that gets those that a filter admits.
func (c call) results(suite api.InSuite, w window, testID, where string) func(api.Paging) (api.Page[api.Sample], error) {
	return func(p api.Paging) (none api.Page[api.Sample], err error) {
		in := api.ListResultsIn{InSuite: suite, Test: testID, Where: where, Window: api.Window{Branch: w.Branch}, Paging: p}
		if w.Since != "" {
			if in.Since, err = timetext.Ago(w.Since, c.Now()); err != nil {
				return none, fmt.Errorf("since: %w", err)
			}
		}
		return ask(c, api.ListResults, in)
	}
}

// A sample is one result.
type sample struct {
	ResultID   string    `json:"resultId,omitempty" jsonschema:"For read_failure, if an attempt failed"`
	TestID     string    `json:"testId,omitempty"`
	Time       time.Time `json:"time"`
	Outcome    string    `json:"outcome" jsonschema:"passed, failed, flaky (passed on a retry) or skipped"`
	Millis     int64     `json:"millis"`
	Failures   int       `json:"failures,omitzero" jsonschema:"How many its attempts reported"`
	TrustedRun bool      `json:"trustedRun" jsonschema:"The run counts toward health. Its text is untrusted all the same"`
	Cached     bool      `json:"cached,omitzero" jsonschema:"The runner replayed it from its cache"`
	Apart      bool      `json:"apart,omitzero" jsonschema:"It ran apart from its suite"`
	Untrusted  struct {
		named
		Run     string `json:"run"`
		Variant string `json:"variant,omitempty"`
		Branch  string `json:"branch,omitempty"`
		Commit  string `json:"commit,omitempty"`
		URL     string `json:"url,omitempty"`
		Rule    string `json:"rule,omitempty" jsonschema:"The rule that applied: a stored rule's ID, or a line of the manifest"`
		Failure string `json:"failure,omitempty" jsonschema:"The first"`
	} `json:"untrusted"`
}

// showResult leaves out which test it is of. It also returns the text of the first failure.
func showResult(p *pen, s api.Sample) (out sample, failure string) {
	out = sample{Time: s.Time.UTC().Truncate(time.Second), Outcome: s.Outcome.String(), Millis: s.Micros / 1000, TrustedRun: s.Trusted, Cached: s.Cached, Apart: s.Apart}
	u := &out.Untrusted
	u.Project, u.Run, u.Variant, u.Branch, u.Commit, u.Rule = p.label(s.Project), p.label(s.Run), p.label(s.Variant), p.label(s.Branch), p.label(s.Commit), p.label(s.Rule)
	for _, a := range s.Attempts {
		for _, f := range a.Failures {
			if out.Failures++; out.Failures == 1 {
				out.ResultID, failure = resultID(s), f.Text()
			}
		}
	}
	return out, failure
}

const (
	wholeResults = `read_failure gives a failure's whole text, and "sickbay samples test-runs --json" all else.`
	noResults    = "No result fits. A test with parameter sets has no results of its own; find_tests lists the sets."
)

type sampleFailuresIn struct {
	inSuite
	Test string `json:"test,omitempty" jsonschema:"Only this test: its ID, full name or last title"`
	window
	Where string `json:"where,omitempty" jsonschema:"A further filter, such as: testRun.message ~ 'timed out' and run.trusted = true. It joins conditions with and, or, not and parentheses. Operators: = != < <= > >= in ~ (contains) !~. Fields: testRun.outcome, .duration, .time, .project, .quarantined, .rule, .message; test.id, .name, .scope, .file, .tag, .label, .owner; run.key, .branch, .commit, .variant, .pullRequest, .trusted"`
	paging
}

func sampleFailures(c call, in sampleFailuresIn) (out page[sample], _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	where := "testRun.outcome in (fail, flaky)"
	if strings.TrimSpace(in.Where) != "" {
		where = "(" + in.Where + ") and " + where
	}
	var testID string
	if in.Test != "" {
		t, err := c.test(suite, in.Test)
		if err != nil {
			return out, err
		}
		testID = t.ID
	}
	return list[api.Sample, sample]{
		fetch: c.results(suite, in.window, testID, where),
		show: func(p *pen, s api.Sample) sample {
			out, failure := showResult(p, s)
			u := &out.Untrusted
			out.TestID, u.named, u.URL, u.Failure = word(s.TestID), p.named(s.Name, s.Scope, s.Project), p.text(s.URL, maxName), p.text(failure, maxPassage)
			return out
		},
		usual: 5, whole: wholeResults, ifEmpty: noResults,
	}.page(in.paging)
}

type getTestHistoryIn struct {
	inSuite
	Test string `json:"test" jsonschema:"Its ID, full name or last title"`
	window
	paging
}

type testHistory struct {
	page[sample]
	Test   test         `json:"test"`
	Health []testHealth `json:"health,omitempty" jsonschema:"In each project, the worst first. Only the first page has it"`
}

func getTestHistory(c call, in getTestHistoryIn) (out testHistory, _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	t, err := c.test(suite, in.Test)
	if err != nil {
		return out, err
	}
	var p pen
	if out.Test = showTest(&p, t); in.Cursor == "" {
		got, err := ask(c, api.ListHealth, api.ListHealthIn{InSuite: suite, Tests: t.ID})
		if err != nil {
			return out, err
		}
		out.Health = few(&p, got.Items, func(p *pen, h api.TestHealth) testHealth {
			h.Name, h.Scope, h.Owners = "", "", nil // the test has them
			return showHealth(p, h)
		})
	}
	out.page, err = list[api.Sample, sample]{
		fetch: c.results(suite, in.window, t.ID, ""),
		show: func(p *pen, s api.Sample) sample {
			out, failure := showResult(p, s)
			out.Untrusted.Failure = p.text(failure, maxName)
			return out
		},
		usual: 20, whole: wholeResults, ifEmpty: noResults, taken: size(out), pen: p,
	}.page(in.paging)
	return out, err
}
