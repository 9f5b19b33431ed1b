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

// resultFetcher returns a function that gets pages of the results that a query picks within a window.
func (c call) resultFetcher(query api.ListResultsIn, w window) func(api.Paging) (api.Page[api.Sample], error) {
	return func(p api.Paging) (api.Page[api.Sample], error) {
		in := query
		in.Window = api.Window{Branch: w.Branch}
		in.Paging = p
		if w.Since != "" {
			since, err := timetext.Ago(w.Since, c.Now())
			if err != nil {
				return api.Page[api.Sample]{}, fmt.Errorf("since: %w", err)
			}
			in.Since = since
		}
		return callAPI(c, api.ListResults, in)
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
	Blame      string    `json:"blame,omitempty" jsonschema:"Whose failure it is, if it blocked: new (with its change), known-flake, inherited (from the base commit) or unknown"`
	Untrusted  struct {
		testNames
		Run     string `json:"run"`
		Variant string `json:"variant,omitempty"`
		Branch  string `json:"branch,omitempty"`
		Commit  string `json:"commit,omitempty"`
		URL     string `json:"url,omitempty"`
		Rule    string `json:"rule,omitempty" jsonschema:"The rule that applied: a stored rule's ID, or a line of the manifest"`
		Failure string `json:"failure,omitempty" jsonschema:"The first"`
		Whose   string `json:"whose,omitempty" jsonschema:"The reasons for the blame, with the commits"`
	} `json:"untrusted"`
}

// showResult shows a result without saying which test it is of, and with so many bytes of its first failure.
func showResult(trim *trimmer, s api.Sample, roomForFailure int) sample {
	out := sample{
		Time:       s.Time.UTC().Truncate(time.Second),
		Outcome:    s.Outcome.String(),
		Millis:     s.Micros / 1000,
		TrustedRun: s.Trusted,
		Cached:     s.Cached,
		Apart:      s.Apart,
	}

	untrusted := &out.Untrusted
	untrusted.Project = trim.label(s.Project)
	untrusted.Run = trim.label(s.Run)
	untrusted.Variant = trim.label(s.Variant)
	untrusted.Branch = trim.label(s.Branch)
	untrusted.Commit = trim.label(s.Commit)
	untrusted.Rule = trim.label(s.Rule)
	if s.Blame != nil {
		out.Blame = plainOrInvalid(string(s.Blame.Kind))
		untrusted.Whose = trim.text(s.Blame.Message, roomForFailure)
	}

	for _, attempt := range s.Attempts {
		hasFirstFailure := out.Failures == 0 && len(attempt.Failures) > 0
		if hasFirstFailure {
			out.ResultID = resultID(s)
			untrusted.Failure = trim.text(attempt.Failures[0].Text(), roomForFailure)
		}
		out.Failures += len(attempt.Failures)
	}
	return out
}

// showFailure shows a result in a list of many tests' failures, where the failure's text is what matters.
func showFailure(trim *trimmer, s api.Sample) sample {
	out := showResult(trim, s, maxPassage)
	out.TestID = plainOrInvalid(s.TestID)
	out.Untrusted.testNames = trim.testNames(s.Name, s.Scope, s.Project)
	out.Untrusted.URL = trim.text(s.URL, maxName)
	return out
}

const (
	howToGetWholeResults = `read_failure gives a failure's whole text, and "sickbay samples test-runs --json" all else.`
	hintIfNoResults      = "No result fits. A test with parameter sets has no results of its own; find_tests lists the sets."
)

type sampleFailuresIn struct {
	inSuite
	Test string `json:"test,omitempty" jsonschema:"Only this test: its ID, full name or last title"`
	window
	Where string `json:"where,omitempty" jsonschema:"A further filter, such as: testRun.message ~ 'timed out' and run.trusted = true. It joins conditions with and, or, not and parentheses. Operators: = != < <= > >= in ~ (contains) !~. Fields: testRun.outcome, .duration, .time, .project, .quarantined, .rule, .message; test.id, .name, .scope, .file, .tag, .label, .owner; run.key, .branch, .commit, .variant, .pullRequest, .trusted"`
	paging
}

func sampleFailures(c call, in sampleFailuresIn) (page[sample], error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return page[sample]{}, err
	}

	query := api.ListResultsIn{InSuite: suite, Where: "testRun.outcome in (fail, flaky)"}
	if strings.TrimSpace(in.Where) != "" {
		query.Where = "(" + in.Where + ") and " + query.Where
	}
	if in.Test != "" {
		test, err := c.test(suite, in.Test)
		if err != nil {
			return page[sample]{}, err
		}
		query.Test = test.ID
	}

	failures := pager[api.Sample, sample]{
		fetch:         c.resultFetcher(query, in.window),
		show:          showFailure,
		defaultLimit:  5,
		howToGetWhole: howToGetWholeResults,
		hintIfEmpty:   hintIfNoResults,
	}
	return failures.page(in.paging)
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

func getTestHistory(c call, in getTestHistoryIn) (testHistory, error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return testHistory{}, err
	}
	test, err := c.test(suite, in.Test)
	if err != nil {
		return testHistory{}, err
	}

	var trim trimmer
	out := testHistory{Test: showTest(&trim, test)}
	isFirstPage := in.Cursor == ""
	if isFirstPage {
		health, err := callAPI(c, api.ListHealth, api.ListHealthIn{InSuite: suite, Tests: test.ID})
		if err != nil {
			return testHistory{}, err
		}
		out.Health = showFirstEntries(&trim, health.Items, showHealthOfKnownTest)
	}

	results := pager[api.Sample, sample]{
		fetch:         c.resultFetcher(api.ListResultsIn{InSuite: suite, Test: test.ID}, in.window),
		show:          func(trim *trimmer, s api.Sample) sample { return showResult(trim, s, maxName) },
		defaultLimit:  usualLimit,
		howToGetWhole: howToGetWholeResults,
		hintIfEmpty:   hintIfNoResults,
		bytesTaken:    jsonSize(out),
		trimmedSoFar:  trim,
	}
	out.page, err = results.page(in.paging)
	return out, err
}

// showHealthOfKnownTest leaves out what the answer says of the test already.
func showHealthOfKnownTest(trim *trimmer, h api.TestHealth) testHealth {
	h.Name = ""
	h.Scope = ""
	h.Owners = nil
	return showHealth(trim, h)
}
