package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/timetext"
)

// An agent's rule always ends, since no person may know that it was made.
const (
	usualLife   = "7d"
	longestDays = 30
)

var errNoReason = errors.New("reason is empty; say why, for the people who read the audit log")

type createRuleIn struct {
	inSuite
	target
	Reason  string      `json:"reason" jsonschema:"Why, with the evidence that the test is flaky. People read it in verdicts and in the audit log"`
	Action  rule.Action `json:"action,omitempty" jsonschema:"mute, the default, runs the test and excuses its failure. skip does not run it, so its history stops"`
	EndsAt  string      `json:"endsAt,omitempty" jsonschema:"When it expires: a length of time such as 24h, a date, or an RFC 3339 time. 7d by default, and at most 30d"`
	Owner   string      `json:"owner,omitempty" jsonschema:"The person or team who will fix the test"`
	Issue   string      `json:"issue,omitempty" jsonschema:"The link or key of the issue that tracks the fix"`
	Matches uint        `json:"matches,omitempty" jsonschema:"Needed only if test is *: the matches that preview_rule gave for the same project and branch"`
}

type createdRule struct {
	preface
	Rule      storedRule `json:"rule"`
	Untrusted struct {
		Warnings []string `json:"warnings,omitempty"`
	} `json:"untrusted,omitzero"`
}

func createRule(c call, in createRuleIn) (out createdRule, err error) {
	terms, err := c.terms(in)
	if err != nil {
		return out, err
	}
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return out, err
	}
	target, err := c.target(suite, in.target)
	n := api.NewRule{Target: api.TargetOf(target), Action: in.Action, Terms: api.TermsOf(terms)}
	if err == nil && target.TestID == "" {
		err = c.checkBreadth(suite, target, in.Matches)
	}
	if err != nil {
		return out, err
	}
	created, err := ask(c, api.CreateRule, api.CreateRuleIn{InSuite: suite, Body: n})
	var p pen
	out.Rule = showRule(&p, created.Rule.Model())
	out.Untrusted.Warnings = few(&p, created.Warnings, func(p *pen, text string) string { return p.text(text, maxSentence) })
	out.preface = p.preface(wholeRules)
	return out, err
}

func (c call) terms(in createRuleIn) (t model.Terms, err error) {
	now := c.Now()
	t = model.Terms{Reason: strings.TrimSpace(in.Reason), Owner: in.Owner, Issue: in.Issue}
	if c.Protection != nil {
		t.Protection = c.Protection()
	}
	switch t.EndsAt, err = timetext.Ahead(cmp.Or(in.EndsAt, usualLife), now); {
	case t.Reason == "":
		return t, errNoReason
	case err != nil:
		return t, fmt.Errorf("endsAt: %w", err)
	case !t.EndsAt.After(now): // the API would take the zero time for "never"
		return t, errors.New("endsAt is past; give a length of time, such as 24h")
	case t.EndsAt.Sub(now) > longestDays*24*time.Hour:
		return t, fmt.Errorf("an agent's rule may last at most %d days; give an earlier endsAt, or ask a person to make the rule", longestDays)
	}
	return t, nil
}

// checkBreadth refuses a rule for every test unless its maker has seen how many that is. So the refusal does not say.
func (c call) checkBreadth(suite api.InSuite, t model.Target, expected uint) error {
	got, err := ask(c, api.PreviewRule, api.PreviewIn{InSuite: suite, Body: api.TargetOf(t)})
	switch {
	case err != nil:
		return err
	case len(got.Matches) == 0:
		return errors.New("the rule names no test, and matches none in a completed run, so its reach is unknown; name a test")
	case uint(len(got.Matches)) != expected:
		return errors.New("a rule for every test excuses real regressions too. Name a test; or, if all are meant, call preview_rule and pass on its matches")
	}
	return nil
}

type deactivateRuleIn struct {
	RuleID string `json:"ruleId" jsonschema:"From list_rules, such as q-4f1c09b2e7aa"`
	Reason string `json:"reason" jsonschema:"Why. People read it in the audit log"`
}

type endedRule struct {
	preface
	Rule          storedRule   `json:"rule"`
	StillMatching []storedRule `json:"stillMatching,omitempty" jsonschema:"Active stored rules that quarantine some of the same tests. An entry of test-quarantine.json may too"`
}

func deactivateRule(c call, in deactivateRuleIn) (out endedRule, _ error) {
	why := api.Why{Reason: strings.TrimSpace(in.Reason)}
	if why.Reason == "" {
		return out, errNoReason
	}
	ended, err := ask(c, api.DeactivateRule, api.DeactivateIn{RuleIn: api.RuleIn{ID: in.RuleID}, Body: why})
	var p pen
	out.Rule, out.StillMatching = showRule(&p, ended.Rule.Model()), few(&p, api.Models(ended.StillMatching), showRule)
	out.preface = p.preface(wholeRules)
	return out, err
}
