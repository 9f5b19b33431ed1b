package render

import (
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Verdict is the JSON form of a verdict. docs/reference/verdict.md describes it.
type Verdict struct {
	Verdict     gate.Decision `json:"verdict"`
	Observed    bool          `json:"observed,omitzero"`
	Counts      gate.Counts   `json:"counts"`
	Reasons     []Reason      `json:"reasons"`
	Quarantined []Quarantined `json:"quarantined"`
	Proof       string        `json:"proof,omitempty"`
	Flaky       []Test        `json:"flaky"`
	Lane        result.Lane   `json:"lane,omitempty"`
	Sessions    []Ordering    `json:"sessions,omitempty"`
	Trusted     *bool         `json:"trusted,omitempty"`
	Untrusted   *Untrusted    `json:"untrusted,omitempty"`
	Warnings    []string      `json:"warnings"`
}

// A Reason is the JSON form of one thing that blocks.
type Reason struct {
	Kind        gate.ReasonKind `json:"kind"`
	Message     string          `json:"message"`
	Detail      string          `json:"detail,omitempty"`
	History     string          `json:"history,omitempty"`
	Blame       *result.Blame   `json:"blame,omitempty"`
	Test        *Test           `json:"test,omitempty"`
	Command     string          `json:"command,omitempty"`
	RuleCommand string          `json:"ruleCommand,omitempty"`
}

// A Test is the JSON form of a result.
type Test struct {
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	Scope       string         `json:"scope"`
	Project     string         `json:"project,omitempty"`
	Label       string         `json:"label,omitempty"`
	File        string         `json:"file,omitempty"`
	Line        int32          `json:"line,omitzero"`
	Tags        []string       `json:"tags,omitempty"`
	Outcome     string         `json:"outcome"`
	Attempts    int            `json:"attempts"`
	Reruns      *result.Reruns `json:"reruns,omitzero"`
	Apart       bool           `json:"apart,omitzero"`
	Attachments []string       `json:"attachments,omitempty"`
}

// An Ordering is the JSON form of a result.Ordering.
type Ordering struct {
	Name    string `json:"name"`
	Seed    string `json:"seed,omitempty"`
	Workers int    `json:"workers,omitzero"`
	Replay  string `json:"replay,omitempty"`
	// Order is given only where an attempt failed, since it is as long as the suite.
	Order map[string][]string `json:"order,omitempty"`
}

// Quarantined is the JSON form of a result and its rule.
type Quarantined struct {
	Test
	Failure string `json:"failure,omitempty"`
	Rule    Rule   `json:"rule"`
}

// A Rule is the JSON form of a rule.
type Rule struct {
	rule.Selector
	Action    rule.Action `json:"action"`
	Owner     string      `json:"owner"`
	Issue     string      `json:"issue"`
	Reason    string      `json:"reason"`
	ExpiresOn string      `json:"expiresOn"`
	Source    string      `json:"source"`

	Inherited *rule.Inheritance `json:"inherited,omitempty"`
}

// NewVerdict returns the JSON form of a verdict. Its lists are empty and not null, so that a script can loop over them.
func NewVerdict(v gate.Verdict, o Options) Verdict {
	out := Verdict{
		Verdict:     v.Decision,
		Observed:    o.Observed,
		Counts:      v.Counts,
		Reasons:     []Reason{},
		Quarantined: []Quarantined{},
		Flaky:       []Test{},
		Lane:        v.Lane,
		Warnings:    append([]string{}, v.Warnings...),
	}
	if o.restsOnProof(v) {
		out.Proof = v.Proof.String()
	}
	if o.Trust != nil {
		out.Trusted = new(o.Trust.Trusted())
		out.Untrusted = NewUntrusted(*o.Trust)
	}

	for _, r := range o.withCommands(v.Reasons) {
		out.Reasons = append(out.Reasons, newReason(r))
	}
	for _, q := range v.Quarantined {
		out.Quarantined = append(out.Quarantined, Quarantined{
			Test:    newTest(q.Result),
			Failure: joinFailures(q.Result.Failures(), result.Failure.Account),
			Rule:    NewRule(q.Rule),
		})
	}
	for _, r := range flakyResults(v) {
		out.Flaky = append(out.Flaky, newTest(r))
	}
	for _, ordering := range v.Orderings {
		out.Sessions = append(out.Sessions, newOrdering(ordering))
	}
	return out
}

func newReason(r shownReason) Reason {
	out := Reason{
		Kind:        r.Kind,
		Message:     r.Message,
		Detail:      r.Detail,
		History:     r.History,
		Command:     r.command,
		RuleCommand: r.ruleCommand,
	}
	if r.Advice != "" {
		out.Message += ". " + r.Advice
	}
	if r.Result != nil {
		out.Test = new(newTest(r.Result))
		out.Blame = r.Result.Blame
	}
	return out
}

func newOrdering(o result.Ordering) Ordering {
	out := Ordering{Name: o.Name, Seed: o.Seed, Workers: o.Workers, Replay: o.Replay}
	if !o.Troubled() {
		return out
	}

	out.Order = map[string][]string{}
	for worker, results := range o.Order {
		for _, r := range results {
			out.Order[worker] = append(out.Order[worker], r.String())
		}
	}
	return out
}

func newTest(r *result.Result) Test {
	return Test{
		ID:          r.ID(),
		Name:        r.Name(),
		Scope:       r.Scope,
		Project:     r.Project,
		Label:       r.Label,
		File:        r.File,
		Line:        r.Line,
		Tags:        r.Tags,
		Outcome:     r.Outcome.String(),
		Attempts:    len(r.Attempts),
		Reruns:      r.Reruns,
		Apart:       r.Apart,
		Attachments: r.Attachments(),
	}
}

// NewRule returns the JSON form of a rule.
func NewRule(q *rule.Rule) Rule {
	return Rule{
		Selector:  q.Selector,
		Action:    q.Action,
		Owner:     q.Owner,
		Issue:     q.Issue,
		Reason:    q.Reason,
		ExpiresOn: expiry(q),
		Source:    q.Source,
		Inherited: q.Inherited,
	}
}
