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
	defaultRuleLife = "7d"
	maxRuleDays     = 30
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
	Matches uint        `json:"matches,omitempty" jsonschema:"Needed only if test is *: the matches that preview_rule gave for the same project, branch and variant"`
}

type createdRule struct {
	preface
	Rule      storedRule `json:"rule"`
	Untrusted struct {
		Warnings []string `json:"warnings,omitempty"`
	} `json:"untrusted,omitzero"`
}

func createRule(c call, in createRuleIn) (createdRule, error) {
	terms, err := c.terms(in)
	if err != nil {
		return createdRule{}, err
	}
	suite, err := c.suite(in.inSuite)
	if err != nil {
		return createdRule{}, err
	}
	target, err := c.target(suite, in.target)
	if err != nil {
		return createdRule{}, err
	}
	isForEveryTest := target.TestID == ""
	if isForEveryTest {
		if err := c.checkPreviewWasSeen(suite, target, in.Matches); err != nil {
			return createdRule{}, err
		}
	}

	newRule := api.NewRule{Target: api.TargetOf(target), Action: in.Action, Terms: api.TermsOf(terms)}
	created, err := callAPI(c, api.CreateRule, api.CreateRuleIn{InSuite: suite, Body: newRule})
	if err != nil {
		return createdRule{}, err
	}

	var trim trimmer
	out := createdRule{Rule: showRule(&trim, created.Rule)}
	out.Untrusted.Warnings = showFirstEntries(&trim, created.Warnings, (*trimmer).sentence)
	out.preface = trim.preface(howToGetWholeRules)
	return out, nil
}

// terms returns the terms of an agent's rule, which must have a reason and an end.
func (c call) terms(in createRuleIn) (model.Terms, error) {
	reason := strings.TrimSpace(in.Reason)
	if reason == "" {
		return model.Terms{}, errNoReason
	}
	endsAt, err := parseRuleEnd(cmp.Or(in.EndsAt, defaultRuleLife), c.Now())
	if err != nil {
		return model.Terms{}, err
	}

	terms := model.Terms{Reason: reason, Owner: in.Owner, Issue: in.Issue, EndsAt: endsAt}
	if c.Protection != nil {
		terms.Protection = c.Protection()
	}
	return terms, nil
}

// parseRuleEnd reads when a rule is to end, and refuses a time that is past or too far ahead.
func parseRuleEnd(text string, now time.Time) (time.Time, error) {
	endsAt, err := timetext.Ahead(text, now)
	if err != nil {
		return time.Time{}, fmt.Errorf("endsAt: %w", err)
	}
	// This cannot be left to the API, which would take the zero time for "never".
	if !endsAt.After(now) {
		return time.Time{}, errors.New("endsAt is past; give a length of time, such as 24h")
	}
	if endsAt.Sub(now) > maxRuleDays*24*time.Hour {
		return time.Time{}, fmt.Errorf(
			"an agent's rule may last at most %d days; give an earlier endsAt, or ask a person to make the rule", maxRuleDays)
	}
	return endsAt, nil
}

// checkPreviewWasSeen refuses a rule for every test unless its maker can say how many tests that is.
// The refusal keeps the number back, or an agent could copy it without looking at the tests.
func (c call) checkPreviewWasSeen(suite api.InSuite, target model.Target, claimedMatches uint) error {
	preview, err := callAPI(c, api.PreviewRule, api.PreviewIn{InSuite: suite, Body: api.TargetOf(target)})
	if err != nil {
		return err
	}
	if len(preview.Matches) == 0 {
		return errors.New("the rule names no test, and matches none in a completed run, so its reach is unknown; name a test")
	}
	if uint(len(preview.Matches)) != claimedMatches {
		return errors.New("a rule for every test excuses real regressions too. " +
			"Name a test; or, if all are meant, call preview_rule and pass on its matches")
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

func deactivateRule(c call, in deactivateRuleIn) (endedRule, error) {
	why := api.Why{Reason: strings.TrimSpace(in.Reason)}
	if why.Reason == "" {
		return endedRule{}, errNoReason
	}
	ended, err := callAPI(c, api.DeactivateRule, api.DeactivateIn{RuleIn: api.RuleIn{ID: in.RuleID}, Body: why})
	if err != nil {
		return endedRule{}, err
	}

	var trim trimmer
	out := endedRule{
		Rule:          showRule(&trim, ended.Rule),
		StillMatching: showFirstEntries(&trim, ended.StillMatching, showRule),
	}
	out.preface = trim.preface(howToGetWholeRules)
	return out, nil
}
