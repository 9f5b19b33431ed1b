package mcp

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
)

// errNoTest is for a name or an ID that fits no recorded test.
var errNoTest = errors.New(
	"the suite has recorded no test with that ID, full name or last title; find_tests finds one by part of its name")

// test returns the one recorded test that an argument names.
func (c call) test(suite api.InSuite, text string) (api.Test, error) {
	if strings.TrimSpace(text) == "" {
		return api.Test{}, errors.New("test is empty; give an ID, a full name or a last title")
	}
	const mostChoices = 10
	fits, err := ask(c, api.ListTests, api.ListTestsIn{InSuite: suite, Test: text, Paging: api.Paging{Limit: mostChoices}})
	switch {
	case err != nil:
		return api.Test{}, err
	case len(fits.Items) == 0:
		return api.Test{}, errNoTest
	case len(fits.Items) > 1:
		// Names are untrusted text, which no error may carry.
		ids := strings.Join(api.Each(fits.Items, func(t api.Test) string { return word(t.ID) }), ", ")
		return api.Test{}, fmt.Errorf("%.100q fits several tests, so give one's ID: %s; find_tests lists them", text, ids)
	}
	return fits.Items[0], nil
}

// named is the untrusted text that says which test an item is of.
type named struct {
	Name    string `json:"name,omitempty"`
	Scope   string `json:"scope,omitempty" jsonschema:"Its file, class or package"`
	Project string `json:"project,omitempty"`
}

func (p *pen) named(name, scope, project string) named {
	return named{Name: p.text(name, maxName), Scope: p.text(scope, maxName), Project: p.label(project)}
}

type test struct {
	TestID    string `json:"testId"`
	State     string `json:"state" jsonschema:"enabled, muted or skipped, by stored rules that have no guard and hold on all branches"`
	RuleID    string `json:"ruleId,omitempty" jsonschema:"The rule that gives it that state"`
	Retired   bool   `json:"retired,omitempty" jsonschema:"The default branch no longer runs it"`
	Untrusted struct {
		named
		File     string   `json:"file,omitempty"`
		Projects []string `json:"projects,omitempty"`
		Owners   []string `json:"owners,omitempty"`
		Labels   []string `json:"labels,omitempty"`
	} `json:"untrusted"`
}

func showTest(p *pen, t api.Test) test {
	out := test{TestID: word(t.ID), State: word(t.State), RuleID: word(t.Rule), Retired: t.Retired}
	u := &out.Untrusted
	u.named = p.named(t.Name, t.Scope, "")
	u.File = p.text(t.Case.File, maxName)
	u.Projects = p.labels(t.Projects)
	u.Owners = p.labels(t.Owners)
	u.Labels = p.labels(t.Labels)
	return out
}

type findTestsIn struct {
	inSuite
	Search string      `json:"search,omitempty" jsonschema:"Part of a name or scope, in any case"`
	State  model.State `json:"state,omitempty" jsonschema:"Only tests that stored rules give this state"`
	paging
}

func findTests(c call, in findTestsIn) (out page[test], _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	return list[api.Test, test]{
		fetch: func(p api.Paging) (api.Page[api.Test], error) {
			return ask(c, api.ListTests, api.ListTestsIn{InSuite: suite, Search: in.Search, State: in.State, Paging: p})
		},
		show: showTest, usual: 20, whole: `"sickbay tests list --json" prints them whole.`, ifEmpty: "No recorded test fits.",
	}.page(in.paging)
}

// testHealth is the health of a test in one project.
type testHealth struct {
	TestID        string `json:"testId"`
	Health        string `json:"health" jsonschema:"healthy, flaky or broken"`
	Flakes        int    `json:"flakes" jsonschema:"Its proven flakes in the last 30 days"`
	BuildsBlocked int    `json:"buildsBlocked"`
	SecondsLost   int    `json:"secondsLost"`
	Untrusted     struct {
		named
		Owners   []string `json:"owners,omitempty"`
		Evidence string   `json:"evidence"`
		Failing  string   `json:"failingOnDefaultBranch,omitempty"`
	} `json:"untrusted"`
}

func showHealth(p *pen, h api.TestHealth) testHealth {
	out := testHealth{
		TestID:        word(h.ID),
		Health:        word(h.Status),
		Flakes:        h.Flakes,
		BuildsBlocked: h.BuildsBlocked,
		SecondsLost:   int(math.Round(h.SecondsLost)),
	}
	u := &out.Untrusted
	u.named = p.named(h.Name, h.Scope, h.Project)
	u.Owners = p.labels(h.Owners)
	// These sentences name variants and commits, so they are untrusted too.
	u.Evidence = p.text(h.Evidence, maxSentence)
	u.Failing = p.text(h.Failing, maxSentence)
	return out
}

type listFlakyTestsIn struct {
	inSuite
	Health health.Status `json:"health,omitempty" jsonschema:"Only the flaky tests, or only the broken"`
	Owner  string        `json:"owner,omitempty" jsonschema:"Only tests that CODEOWNERS gives this owner, such as @shop/cart"`
	paging
}

func listFlakyTests(c call, in listFlakyTestsIn) (out page[testHealth], _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	return list[api.TestHealth, testHealth]{
		fetch: func(p api.Paging) (api.Page[api.TestHealth], error) {
			return ask(c, api.ListHealth, api.ListHealthIn{InSuite: suite, Status: in.Health, Owner: in.Owner, Paging: p})
		},
		show: showHealth, usual: 20, whole: `"sickbay tests health --json" prints them whole.`,
		ifEmpty: "No such test is known to be flaky or broken. " +
			"Only trusted runs count; sample_failures also shows the failures of others, such as pull requests.",
	}.page(in.paging)
}
