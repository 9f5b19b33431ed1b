package partfile

import (
	"slices"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// New returns the wire form of what a job did.
func New(id string, e *gate.RecordedPart) *Part {
	p := &Part{
		Version:  Version,
		Head:     Head{ID: id, Origin: e.Origin, Lane: e.Lane, Unfinished: e.Unfinished, Split: e.Split},
		ExitCode: e.ExitCode, FailureCodes: e.FailureCodes, CountsFailures: e.CountsFailures, Interrupted: e.Interrupted,
		Proof: e.Proof, Unproven: e.Unproven, MayBeEmpty: e.MayBeEmpty, Believed: e.Believed, Recovered: e.Recovered,
		Errors: slices.Clone(e.Errors), Empty: e.Empty, Missing: e.Missing,
		Rules:   RulesInForce{Approval: e.Snapshot.Approval, Dormancy: e.Snapshot.Dormancy, Faults: e.Snapshot.Faults, Protection: e.Snapshot.Protection},
		Results: make([]Result, len(e.Results)),
	}
	failed := map[string]bool{}
	for _, r := range e.Results {
		if r.Fails() {
			failed[r.ID()] = true
		}
	}
	for _, q := range e.Snapshot.Rules {
		if !q.OnEvidence() || failed[q.Test] { // there may be thousands of the others, and they bear on nothing
			p.Rules.Rules = append(p.Rules.Rules, NewRuleInForce(q))
		}
	}
	for _, q := range e.Snapshot.Dormant {
		p.Rules.Dormant = append(p.Rules.Dormant, NewRuleInForce(q))
	}
	for i, r := range e.Results {
		p.Results[i] = newResult(r)
	}
	var positions map[*result.Result]int
	for _, s := range e.Orderings {
		session := Ordering{Name: s.Name, Seed: s.Seed, Workers: s.Workers, Replay: s.Replay}
		if s.Troubled() { // an order is as long as its suite, and only a failure gets replayed
			if positions == nil {
				positions = positionsOf(e.Results)
			}
			session.Order = orderOf(s, positions)
		}
		p.Orderings = append(p.Orderings, session)
	}
	return p
}

func positionsOf(results []*result.Result) map[*result.Result]int {
	positions := make(map[*result.Result]int, len(results))
	for i, r := range results {
		positions[r] = i
	}
	return positions
}

func orderOf(s result.Ordering, positions map[*result.Result]int) map[string][]int {
	order := map[string][]int{}
	for worker, results := range s.Order {
		for _, r := range results {
			if i, ok := positions[r]; ok {
				order[worker] = append(order[worker], i)
			}
		}
	}
	return order
}

func newResult(r *result.Result) Result {
	w := Result{Case: result.NewCase(r), Outcome: r.Outcome, Micros: micros(r.Duration()), Cached: r.Cached, Apart: r.Apart, Withheld: r.Withheld}
	eventful := func(a result.Attempt) bool { return len(a.Failures)+len(a.Attachments) > 0 }
	if r.FailedAnAttempt() || r.SelfSkipped || len(r.Attempts) > 1 || slices.ContainsFunc(r.Attempts, eventful) {
		w.Detail = &Detail{Line: r.Line, BySubtests: r.BySubtests, FlakyFails: r.FlakyFails, SelfSkipped: r.SelfSkipped}
		for _, a := range r.Attempts {
			w.Detail.Attempts = append(w.Detail.Attempts, Attempt{a.Outcome, micros(a.Duration), slices.Clone(a.Failures), a.Attachments})
		}
	}
	return w
}

func micros(d time.Duration) int64 { return max(0, d.Round(time.Microsecond).Microseconds()) }

// Result returns the result that w stands for.
func (w *Result) Result() *result.Result {
	r := w.With(w.Outcome)
	r.Cached, r.Apart, r.Withheld = w.Cached, w.Apart, w.Withheld
	if w.Detail == nil {
		r.Attempts = []result.Attempt{{Outcome: w.Outcome, Duration: time.Duration(w.Micros) * time.Microsecond}}
		return r
	}
	r.Line, r.BySubtests, r.FlakyFails = w.Detail.Line, w.Detail.BySubtests, w.Detail.FlakyFails
	r.SelfSkipped = w.Detail.SelfSkipped
	for _, a := range w.Detail.Attempts {
		r.Attempts = append(r.Attempts, result.Attempt{
			Outcome: a.Outcome, Duration: time.Duration(a.Micros) * time.Microsecond, Failures: a.Failures, Attachments: a.Attachments,
		})
	}
	return r
}

// Evidence returns what the head alone says of a part.
func (h *Head) Evidence() *gate.RecordedPart {
	return &gate.RecordedPart{Part: result.Part{Lane: h.Lane, Split: h.Split}, Origin: h.Origin, Trusted: h.Trusted, Unfinished: h.Unfinished}
}

// Evidence returns a part that has passed Check, for the gate.
func (p *Part) Evidence() *gate.RecordedPart {
	e := p.Head.Evidence()
	e.Part = result.Part{
		Report: result.Report{
			Results: make([]*result.Result, len(p.Results)), Errors: p.Errors, Empty: p.Empty,
			FailureCodes: p.FailureCodes, CountsFailures: p.CountsFailures,
		},
		ExitCode: p.ExitCode, Interrupted: p.Interrupted, Proof: p.Proof, Unproven: p.Unproven,
		Lane: p.Lane, Split: p.Split, MayBeEmpty: p.MayBeEmpty, Believed: p.Believed, Recovered: p.Recovered, Missing: p.Missing,
	}
	e.Snapshot = p.Rules.snapshot()
	for i := range p.Results {
		e.Results[i] = p.Results[i].Result()
	}
	for _, s := range p.Orderings {
		session := result.Ordering{Name: s.Name, Seed: s.Seed, Workers: s.Workers, Replay: s.Replay, Order: map[string][]*result.Result{}}
		for worker, positions := range s.Order {
			for _, i := range positions {
				session.Order[worker] = append(session.Order[worker], e.Results[i])
			}
		}
		e.Orderings = append(e.Orderings, session)
	}
	return e
}

// Rewrite replaces all that a runner said of what went wrong, and keeps which guards it met.
func (p *Part) Rewrite(replace func(string) string) {
	for i, e := range p.Errors {
		p.Errors[i].Message, p.Errors[i].Detail = replace(e.Message), replace(e.Detail)
	}
	var eventful []*result.Result // which share their failures with the part
	for i := range p.Results {
		if p.Results[i].Detail != nil {
			eventful = append(eventful, p.Results[i].Result())
		}
	}
	rule.Redaction{Text: replace}.Failures(eventful, p.Rules.snapshot())
}

func (r RulesInForce) snapshot() rule.Snapshot {
	s := rule.Snapshot{Approval: r.Approval, Dormancy: r.Dormancy, Faults: r.Faults, Protection: r.Protection}
	for _, g := range r.Dormant {
		s.Dormant = append(s.Dormant, g.Rule())
	}
	for _, g := range r.Rules {
		s.Rules = append(s.Rules, g.Rule())
	}
	return s
}
