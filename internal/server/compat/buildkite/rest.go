package buildkite

import (
	"fmt"
	"net/url"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"
)

// A test is how Buildkite's REST API shows a test.
type test struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	WebURL string `json:"web_url"`
	alias.Key
	Location string   `json:"location"`
	File     string   `json:"file_name"`
	Labels   []string `json:"labels"`
}

const (
	// testIDPrefix comes before the 20 digits of sickbay's ID of a test.
	testIDPrefix = "t1-"
	// uuidFiller makes 20 digits up to a UUID of version 8, which is free in form.
	uuidFiller = "-8000-8000-0000"
)

// uuid spreads 20 hexadecimal digits over a UUID, which is the form that Buildkite's IDs have.
func uuid(digits string) string {
	return digits[:8] + "-" + digits[8:12] + uuidFiller + digits[12:]
}

// testID returns sickbay's ID of the test that such a UUID stands for. It returns any other text as it is.
func testID(text string) string {
	digits := strings.Replace(text, uuidFiller, "", 1)
	digits = strings.Replace(digits, "-", "", 1)
	if id := testIDPrefix + digits; result.IsID(id) {
		return id
	}
	return text
}

// A listing has what it takes to show a suite's tests in reply to a call.
type listing struct {
	alias.Directory
	suite       api.InSuite
	annotations model.Annotations
	// apiURL and webURL are a test's addresses in this API and in the dashboard, but for its ID at the end.
	apiURL, webURL string
}

// listing reads the tests of the suite in a call's path.
func (e edge) listing(c compat.Call) (listing, error) {
	suite := c.PathValue("suite")
	directory, err := e.directory(c.Context(), suite, "")
	if err != nil {
		return listing{}, err
	}
	annotations, err := e.Services.Query.Annotations(c.Context(), suite)
	if err != nil {
		return listing{}, err
	}

	segments := strings.NewReplacer("{org}", url.PathEscape(c.PathValue("org")), "{suite}", url.PathEscape(suite))
	return listing{
		Directory:   directory,
		suite:       api.InSuite{Suite: suite},
		annotations: annotations,
		apiURL:      e.link(c, segments.Replace(suitePath+"/tests/")),
		webURL:      e.link(c, segments.Replace("/suites/{suite}/tests/")),
	}, nil
}

// describe returns a test's owners and labels.
func (l listing) describe(r *result.Result) model.Described {
	return l.annotations.Describe(model.Named{ID: r.ID(), Scope: r.Scope})
}

// show returns a test in Buildkite's form, under its likeliest key.
func (l listing) show(r *result.Result) test {
	id := uuid(strings.TrimPrefix(r.ID(), testIDPrefix))
	return test{
		ID:       id,
		URL:      l.apiURL + id,
		WebURL:   l.webURL + r.ID(),
		Key:      l.Keys(r)[0],
		Location: r.File,
		File:     r.File,
		Labels:   l.describe(r).Labels,
	}
}

// withoutRepeats returns each test in only its first project, since Buildkite's API knows nothing of projects.
func withoutRepeats(tests []*result.Result) []*result.Result {
	seen := map[string]bool{}
	var distinct []*result.Result
	for _, r := range tests {
		if !seen[r.ID()] {
			seen[r.ID()] = true
			distinct = append(distinct, r)
		}
	}
	return distinct
}

// testInPath returns the test whose ID is in a call's path, with the listing of its suite.
func (e edge) testInPath(c compat.Call) (listing, *result.Result, error) {
	tests, err := e.listing(c)
	if err != nil {
		return listing{}, nil, err
	}
	id := testID(c.PathValue("id"))
	for _, r := range tests.Tests {
		if r.ID() == id {
			return tests, r, nil
		}
	}
	return listing{}, nil, refusal.NotFound(
		"the suite has no test %.60q; Buildkite's own IDs are not known here, so look it up with POST tests/find",
		c.PathValue("id"))
}

func (e edge) getTest(c compat.Call) (any, error) {
	tests, r, err := e.testInPath(c)
	if err != nil {
		return nil, err
	}
	return tests.show(r), nil
}

// findTest answers with the one test that has a scope and a name.
func (e edge) findTest(c compat.Call) (any, error) {
	tests, err := e.listing(c)
	if err != nil {
		return nil, err
	}
	var key alias.Key
	if err := c.Decode(&key); err != nil {
		return nil, err
	}

	found := withoutRepeats(tests.Named(key))
	switch len(found) {
	case 0:
		return nil, refusal.NotFound("the suite has no test with the scope %.200q and the name %.200q", key.Scope, key.Name)
	case 1:
		return tests.show(found[0]), nil
	}

	const maxShown = 10
	var choices []string
	for _, r := range found[:min(len(found), maxShown)] {
		choices = append(choices, fmt.Sprintf("%s in %s", tests.show(r).ID, r.Scope))
	}
	return nil, refusal.Conflict("%d tests have that scope and name, so use the ID of one: %s",
		len(found), strings.Join(choices, ", "))
}

// setState returns the answer that gives the test in a call's path a state.
func (e edge) setState(state model.State) answer {
	return func(c compat.Call) (any, error) {
		tests, r, err := e.testInPath(c)
		if err != nil {
			return nil, err
		}
		suite, err := e.Services.Suites.Suite(c.Context(), tests.suite)
		if err != nil {
			return nil, err
		}

		terms := api.Terms{Reason: "set to " + string(state) + " through the Buildkite API"}
		// The call has no expiry, so a protected test gets the longest that it may have.
		protection := suite.Protection
		if protection != nil && protection.Days > 0 && protection.Covers(r) {
			terms.EndsAt = e.Services.Now().UTC().AddDate(0, 0, protection.Days)
		}

		_, err = e.Services.Rules.SetState(c.Context(), api.SetStateIn{
			InTest: api.InTest{InSuite: tests.suite, Test: r.ID()},
			Body:   api.NewState{State: state, Terms: terms},
		})
		if err != nil {
			return nil, err
		}
		return tests.show(r), nil
	}
}

func (e edge) editLabels(c compat.Call) (any, error) {
	tests, r, err := e.testInPath(c)
	if err != nil {
		return nil, err
	}
	edit, err := readLabelEdit(c)
	if err != nil {
		return nil, err
	}
	edited, err := e.Services.Suites.EditLabels(c.Context(), api.LabelsIn{
		InTest: api.InTest{InSuite: tests.suite, Test: r.ID()},
		Body:   edit,
	})
	if err != nil {
		return nil, err
	}

	shown := tests.show(r)
	shown.Labels = edited.Labels // The listing was read before the edit.
	return shown, nil
}

func readLabelEdit(c compat.Call) (api.LabelEdit, error) {
	const maxLabels = 100

	var in struct {
		Operator string   `json:"operator"`
		Labels   []string `json:"labels"`
	}
	if err := c.Decode(&in); err != nil {
		return api.LabelEdit{}, err
	}
	if len(in.Labels) <= maxLabels {
		switch in.Operator {
		case "add":
			return api.LabelEdit{Add: in.Labels}, nil
		case "remove":
			return api.LabelEdit{Remove: in.Labels}, nil
		}
	}
	return api.LabelEdit{}, refusal.Invalid(`send the operator "add" or "remove", and at most %d labels`, maxLabels)
}
