package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
)

// anything is how a target says that it leaves a field open.
const anything = "*"

// A target is what a rule matches. In the API a field that is left out matches anything; here that has to be said.
type target struct {
	Test    string `json:"test" jsonschema:"A test's ID, full name or last title. Its subtests and parameter sets go with it. * means every test"`
	Project string `json:"project" jsonschema:"A Playwright, Jest, Vitest or TestNG project, or * for any. Give * if the runner has no projects"`
	Branch  string `json:"branch" jsonschema:"A branch's exact name, or * for all"`
}

func (c call) target(suite api.InSuite, in target) (out model.Target, _ error) {
	for _, f := range []struct {
		name, value string
		to          *string
	}{{"test", in.Test, &out.TestID}, {"project", in.Project, &out.Project}, {"branch", in.Branch, &out.Branch}} {
		if strings.TrimSpace(f.value) == "" {
			return out, fmt.Errorf("%s is empty; name one, or give %s to match any", f.name, anything)
		} else if f.value != anything {
			*f.to = f.value
		}
	}
	if strings.Contains(out.Branch, anything) { // which git forbids in a name
		return out, errors.New("a branch is matched exactly, and not as a pattern; name one, or give * alone")
	} else if out.TestID == "" {
		return out, nil
	}
	t, err := c.test(suite, out.TestID)
	if out.TestID = t.ID; err == nil && out.Project != "" && !slices.Contains(t.Projects, out.Project) {
		err = errProject(out.Project)
	}
	return out, err
}

type storedRule struct {
	RuleID    string    `json:"ruleId"`
	TestID    string    `json:"testId,omitempty" jsonschema:"Left out if it matches every test"`
	Action    string    `json:"action" jsonschema:"mute or skip"`
	Status    string    `json:"status" jsonschema:"active, expired or deactivated"`
	Source    string    `json:"source" jsonschema:"manual or automatic"`
	Guard     string    `json:"guard,omitempty" jsonschema:"evidence, if it excuses only failures that look like the test's known flakes"`
	CreatedAt time.Time `json:"createdAt"`
	EndsAt    time.Time `json:"endsAt,omitzero"`
	Untrusted struct {
		named
		Branch        string `json:"branch,omitempty"`
		UnlessCommit  string `json:"unlessCommit,omitempty" jsonschema:"It holds only on branches that lack this commit"`
		Reason        string `json:"reason,omitempty"`
		Owner         string `json:"owner,omitempty"`
		Issue         string `json:"issue,omitempty"`
		CreatedBy     string `json:"createdBy"`
		DeactivatedBy string `json:"deactivatedBy,omitempty"`
		Deactivation  string `json:"deactivationReason,omitempty"`
	} `json:"untrusted"`
}

func showRule(p *pen, r model.Rule) storedRule {
	out := storedRule{
		RuleID: word(r.ID), TestID: word(r.TestID), Action: word(r.Action), Status: word(r.Status), Source: word(r.Source), Guard: word(r.Guard),
		CreatedAt: r.CreatedAt.Truncate(time.Second), EndsAt: r.EndsAt.Truncate(time.Second),
	}
	u := &out.Untrusted
	u.named, u.Branch, u.CreatedBy = p.named(r.Name, r.Scope, r.Project), p.label(r.Branch), p.label(r.CreatedBy)
	u.Reason, u.Owner, u.Issue = p.text(r.Reason, maxSentence), p.label(r.Owner), p.label(r.Issue)
	if r.Unless != nil {
		u.UnlessCommit = p.label(r.Unless.Commit)
	}
	if d := r.Deactivated; d != nil {
		u.DeactivatedBy, u.Deactivation = p.label(d.By), p.text(d.Reason, maxSentence)
	}
	return out
}

const wholeRules = `"sickbay quarantine list --all --json" prints the rules whole.`

type listRulesIn struct {
	inSuite
	All bool `json:"all,omitempty" jsonschema:"List expired and deactivated rules too"`
	paging
}

func listRules(c call, in listRulesIn) (out page[storedRule], _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	return list[model.Rule, storedRule]{
		fetch: func(p api.Paging) (api.Page[model.Rule], error) {
			return ofModels(ask(c, api.ListRules, api.ListRulesIn{InSuite: suite, All: in.All, Paging: p}))
		},
		show: showRule, usual: 20, whole: wholeRules, ifEmpty: "The suite has no such stored rule.",
	}.page(in.paging)
}

type previewRuleIn struct {
	inSuite
	target
	paging
}

type preview struct {
	page[match]
	Matches int `json:"matches" jsonschema:"How many tests the rule matches in all"`
	Total   int `json:"total" jsonschema:"How many tests the run had"`
}

type match struct {
	TestID    string `json:"testId"`
	Untrusted struct {
		named
		Projects []string `json:"projects,omitempty"`
	} `json:"untrusted"`
}

func previewRule(c call, in previewRuleIn) (out preview, _ error) {
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	t, err := c.target(suite, in.target)
	if err != nil {
		return out, err
	}
	got, err := ask(c, api.PreviewRule, api.PreviewIn{InSuite: suite, Body: api.TargetOf(t)})
	if err != nil {
		return out, err
	}
	ifEmpty := "The rule matches no test of the latest completed run."
	if got.Run == "" {
		ifEmpty = "There is no completed run of that suite and branch to try the rule on."
	}
	out.Matches, out.Total = len(got.Matches), got.Total
	out.page, err = list[api.Match, match]{
		fetch: func(p api.Paging) (api.Page[api.Match], error) { return api.PageOf(got.Matches, p) },
		show: func(p *pen, m api.Match) (out match) {
			out.TestID, out.Untrusted.named, out.Untrusted.Projects = word(m.ID), p.named(m.Name, m.Scope, ""), p.labels(m.Projects)
			return out
		},
		usual: 20, whole: `"sickbay quarantine preview --json" prints them whole.`, ifEmpty: ifEmpty,
	}.page(in.paging)
	return out, err
}
