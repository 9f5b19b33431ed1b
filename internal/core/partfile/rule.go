package partfile

import (
	"regexp"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A RuleInForce is a rule of any source, as it stood for one part.
type RuleInForce struct {
	rule.Selector
	Name      string            `json:"name,omitempty"`
	Action    rule.Action       `json:"action" enum:"mute,skip"`
	Owner     string            `json:"owner,omitempty"`
	Issue     string            `json:"issue,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	Since     time.Time         `json:"since,omitzero"`
	EndsAt    time.Time         `json:"endsAt,omitzero"`
	Source    string            `json:"source" doc:"A line of the manifest, or a stored rule's ID"`
	Stored    bool              `json:"stored,omitzero"`
	OneSuite  bool              `json:"oneSuite,omitzero" doc:"The manifest's entry names its suite"`
	Automatic bool              `json:"automatic,omitzero"`
	Failure   *regexp.Regexp    `json:"failure,omitzero"`
	Evidence  *rule.Evidence    `json:"evidence,omitzero"`
	Inherited *rule.Inheritance `json:"inherited,omitzero"`
	Spares    *rule.Protection  `json:"spares,omitzero"`
}

// NewRuleInForce returns the stored form of a rule.
func NewRuleInForce(q *rule.Rule) RuleInForce {
	return RuleInForce{
		Selector:  q.Selector,
		Name:      q.Name,
		Action:    q.Action,
		Owner:     q.Owner,
		Issue:     q.Issue,
		Reason:    q.Reason,
		Since:     q.Since,
		EndsAt:    q.Expires,
		Source:    q.Source,
		Stored:    q.Stored,
		OneSuite:  q.OneSuite,
		Automatic: q.Automatic,
		Failure:   q.Failure,
		Evidence:  q.Evidence,
		Inherited: q.Inherited,
		Spares:    q.ExceptProtected,
	}
}

// Rule returns the rule for the gate.
func (stored RuleInForce) Rule() *rule.Rule {
	return &rule.Rule{
		Selector:        stored.Selector,
		Name:            stored.Name,
		Action:          stored.Action,
		Owner:           stored.Owner,
		Issue:           stored.Issue,
		Reason:          stored.Reason,
		Since:           stored.Since,
		Expires:         stored.EndsAt,
		Source:          stored.Source,
		Stored:          stored.Stored,
		OneSuite:        stored.OneSuite,
		Automatic:       stored.Automatic,
		Failure:         stored.Failure,
		Evidence:        stored.Evidence,
		Inherited:       stored.Inherited,
		ExceptProtected: stored.Spares,
	}
}

// newRulesInForce returns the stored form of the snapshot by which some results were judged.
// Of the rules that only excuse failures, it keeps those whose tests failed: the others may be thousands, and bear on nothing.
func newRulesInForce(snapshot rule.Snapshot, results []*result.Result) RulesInForce {
	failed := map[string]bool{}
	for _, r := range results {
		if r.Fails() {
			failed[r.ID()] = true
		}
	}

	inForce := RulesInForce{
		Approval:   snapshot.Approval,
		Dormancy:   snapshot.Dormancy,
		Faults:     snapshot.Faults,
		Protection: snapshot.Protection,
	}
	for _, q := range snapshot.Rules {
		if !q.OnlyExcusesFailures() || failed[q.Test] {
			inForce.Rules = append(inForce.Rules, NewRuleInForce(q))
		}
	}
	for _, q := range snapshot.Dormant {
		inForce.Dormant = append(inForce.Dormant, NewRuleInForce(q))
	}
	for _, q := range snapshot.OtherVariants {
		inForce.OtherVariants = append(inForce.OtherVariants, NewRuleInForce(q))
	}
	return inForce
}

func (r RulesInForce) snapshot() rule.Snapshot {
	snapshot := rule.Snapshot{Approval: r.Approval, Dormancy: r.Dormancy, Faults: r.Faults, Protection: r.Protection}
	for _, stored := range r.Rules {
		snapshot.Rules = append(snapshot.Rules, stored.Rule())
	}
	for _, stored := range r.Dormant {
		snapshot.Dormant = append(snapshot.Dormant, stored.Rule())
	}
	for _, stored := range r.OtherVariants {
		snapshot.OtherVariants = append(snapshot.OtherVariants, stored.Rule())
	}
	return snapshot
}
