package render

import (
	"io"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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
	Warnings    []string      `json:"warnings"`
}

// A Reason is the JSON form of one thing that blocks.
type Reason struct {
	Kind        gate.ReasonKind `json:"kind"`
	Message     string          `json:"message"`
	Detail      string          `json:"detail,omitempty"`
	History     string          `json:"history,omitempty"`
	Test        *Test           `json:"test,omitempty"`
	Command     string          `json:"command,omitempty"`
	RuleCommand string          `json:"ruleCommand,omitempty"`
}

// A Test is the JSON form of a result.
type Test struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Scope       string   `json:"scope"`
	Project     string   `json:"project,omitempty"`
	File        string   `json:"file,omitempty"`
	Line        int32    `json:"line,omitzero"`
	Tags        []string `json:"tags,omitempty"`
	Outcome     string   `json:"outcome"`
	Attempts    int      `json:"attempts"`
	Apart       bool     `json:"apart,omitzero"`
	Attachments []string `json:"attachments,omitempty"`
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
}

// JSON writes one value for a program to read.
func JSON(w io.Writer, value any) error {
	if err := json.MarshalWrite(w, value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true)); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// NewVerdict returns the JSON form of v.
func NewVerdict(v gate.Verdict, o Options) Verdict {
	out := Verdict{
		Verdict: v.Decision, Observed: o.Observed, Counts: v.Counts,
		Reasons: []Reason{}, Quarantined: []Quarantined{}, Flaky: []Test{}, Lane: v.Lane, Warnings: append([]string{}, v.Warnings...),
	}
	if v.Decision == gate.Pass && v.Excused() > 0 && !o.Observed {
		out.Proof = v.Proof.String()
	}
	for _, r := range v.Reasons {
		reason := Reason{Kind: r.Kind, Message: r.Message, Detail: r.Detail, History: r.History}
		if r.Advice != "" {
			reason.Message += ". " + r.Advice
		}
		if r.Result != nil {
			reason.Test = new(newTest(r.Result))
		}
		if r.Quarantine != nil {
			reason.Command, reason.RuleCommand = o.quarantineCommand(*r.Quarantine), o.ruleCommand(r.Result)
		}
		out.Reasons = append(out.Reasons, reason)
	}
	for _, q := range v.Quarantined {
		out.Quarantined = append(out.Quarantined, Quarantined{newTest(q.Result), describe(q.Result.Failures(), result.Failure.Account), NewRule(q.Rule)})
	}
	for _, r := range flaky(v) {
		out.Flaky = append(out.Flaky, newTest(r))
	}
	for _, s := range v.Orderings {
		out.Sessions = append(out.Sessions, newSession(s))
	}
	return out
}

func newSession(s result.Ordering) Ordering {
	out := Ordering{Name: s.Name, Seed: s.Seed, Workers: s.Workers, Replay: s.Replay, Order: map[string][]string{}}
	if s.Troubled() {
		for worker, results := range s.Order {
			for _, r := range results {
				out.Order[worker] = append(out.Order[worker], r.String())
			}
		}
	}
	return out
}

func newTest(r *result.Result) Test {
	return Test{
		ID: r.ID(), Name: r.Name(), Scope: r.Scope, Project: r.Project,
		File: r.File, Line: r.Line, Tags: r.Tags, Outcome: r.Outcome.String(),
		Attempts: len(r.Attempts), Apart: r.Apart, Attachments: r.Attachments(),
	}
}

// NewRule returns the JSON form of q.
func NewRule(q *rule.Rule) Rule {
	return Rule{q.Selector, q.Action, q.Owner, q.Issue, q.Reason, expiry(q), q.Source}
}
