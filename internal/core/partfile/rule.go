package partfile

import (
	"regexp"
	"time"

	"sickbay/internal/core/rule"
)

// A RuleInForce is a rule of any source, as it stood for one part.
type RuleInForce struct {
	rule.Selector
	Name      string           `json:"name,omitempty"`
	Action    rule.Action      `json:"action" enum:"mute,skip"`
	Owner     string           `json:"owner,omitempty"`
	Issue     string           `json:"issue,omitempty"`
	Reason    string           `json:"reason,omitempty"`
	Since     time.Time        `json:"since,omitzero"`
	EndsAt    time.Time        `json:"endsAt,omitzero"`
	Source    string           `json:"source" doc:"A line of the manifest, or a stored rule's ID"`
	Stored    bool             `json:"stored,omitzero"`
	OneSuite  bool             `json:"oneSuite,omitzero" doc:"The manifest's entry names its suite"`
	Automatic bool             `json:"automatic,omitzero"`
	Failure   *regexp.Regexp   `json:"failure,omitzero"`
	Evidence  *rule.Evidence   `json:"evidence,omitzero"`
	Spares    *rule.Protection `json:"spares,omitzero"`
}

// NewRuleInForce returns the wire form of a rule.
func NewRuleInForce(q *rule.Rule) RuleInForce {
	return RuleInForce{
		q.Selector, q.Name, q.Action, q.Owner, q.Issue, q.Reason, q.Since, q.Expires,
		q.Source, q.Stored, q.OneSuite, q.Automatic, q.Failure, q.Evidence, q.Spares,
	}
}

// Rule returns the rule for the gate.
func (g RuleInForce) Rule() *rule.Rule {
	return &rule.Rule{
		Selector: g.Selector, Name: g.Name, Action: g.Action, Owner: g.Owner, Issue: g.Issue, Reason: g.Reason,
		Since: g.Since, Expires: g.EndsAt, Source: g.Source, Stored: g.Stored, OneSuite: g.OneSuite,
		Automatic: g.Automatic, Failure: g.Failure, Evidence: g.Evidence, Spares: g.Spares,
	}
}
