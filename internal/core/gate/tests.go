package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A ruling is what becomes of one failed test.
type ruling struct {
	rule *rule.Rule // excuses it
	miss *rule.Miss
	// Of a Go test that failed with its subtests:
	subtestsRule   *rule.Rule // excuses the first of them
	subtestsBlock  bool       // one of them blocks, which is all there is to say
	ownOutputDoubt bool       // it logged something that may be a failure of its own
}

// judgeTests blocks on each failed test that no rule excuses.
func (v *Verdict) judgeTests(part result.Part, matches *rule.Matches) {
	rulings := rulings(part, matches)
	var blocking []*result.Result
	for _, r := range part.Results {
		switch ruling := rulings[r]; {
		case ruling == nil:
			if q, _ := matches.For(r); q != nil {
				v.Quarantined = append(v.Quarantined, Quarantined{r, q})
			}
		case ruling.rule != nil:
			v.Quarantined = append(v.Quarantined, Quarantined{r, ruling.rule})
			if r.Outcome == result.Failed {
				v.Counts.Quarantined++
			}
		case !ruling.subtestsBlock:
			blocking = append(blocking, r)
		}
	}
	for i, selector := range rule.Offers(blocking, part.Results) {
		v.blockFailure(blocking[i], rulings[blocking[i]], selector, matches)
	}
}

// rulings decides each failed test, subtests before their parents.
func rulings(part result.Part, matches *rule.Matches) map[*result.Result]*ruling {
	var failed result.Builder
	all := map[*result.Result]*ruling{}
	for _, r := range part.Results {
		if r.Fails() {
			failed.Repeat(r)
			all[r] = &ruling{}
		}
	}
	deepestFirst := slices.Clone(failed.Results)
	slices.SortStableFunc(deepestFirst, func(a, b *result.Result) int { return len(b.Path) - len(a.Path) })
	for _, r := range deepestFirst {
		own := all[r]
		own.decide(r, part.Proof, matches)
		for t, ok := r.Parent(); ok; t, ok = t.Parent() {
			if parent := failed.Find(t, r.Project); parent != nil && parent.BySubtests {
				all[parent].subtestsRule = cmp.Or(all[parent].subtestsRule, own.rule)
				all[parent].subtestsBlock = all[parent].subtestsBlock || own.rule == nil
			}
		}
	}
	return all
}

func (d *ruling) decide(r *result.Result, proof result.Proof, matches *rule.Matches) {
	// Where the run is confirmed, what a parent logged has been weighed there.
	onlyReports := proof == result.ReportsAlone || proof == result.Unconsented
	d.ownOutputDoubt = d.subtestsRule != nil && onlyReports && len(r.Failures()) > 0
	switch {
	case d.subtestsBlock:
	case d.subtestsRule != nil && !d.ownOutputDoubt:
		d.rule = d.subtestsRule
	default:
		d.rule, d.miss = matches.For(r)
	}
}

func (v *Verdict) blockFailure(r *result.Result, ruling *ruling, selector *rule.Selector, matches *rule.Matches) {
	what, where := "failed", ""
	if r.Outcome == result.Flaky {
		what = "passed only on a retry, which this runner counts as a failure"
	}
	if r.Project != "" {
		where = " in " + r.Project
	}
	reason := v.Block(KindFailure, "%s %s%s", r, what, where)
	reason.Result, reason.Quarantine, reason.Advice = r, selector, Explain(ruling.miss, matches)
	if reason.Advice == "" {
		reason.Advice = explainRedactedName(r, selector)
	}
	if failures := r.Failures(); len(failures) > 0 {
		reason.Detail = failures[len(failures)-1].Account()
	}
	if q := matches.Lookalike(r); q != nil {
		reason.Advice = ExplainLookalike(q, r)
	}
	if ruling.ownOutputDoubt {
		reason.Advice = `Its failed subtests are quarantined, but a report cannot tell whether this output is from t.Log or t.Error. "sickbay run" can.`
	}
}

// explainRedactedName says why the entry that is offered for a test is a wider one, or why none is.
func explainRedactedName(r *result.Result, offered *rule.Selector) string {
	const why = "Its name holds a secret, and its runner does not know it by the redacted one"
	switch {
	case offered == nil:
		return why + ". To quarantine it, take the secret out of its name, or give it a tag and quarantine that."
	case rule.HasRedactedName(r.Test):
		return why + ". So the entry that is offered is for the whole test that it is a part of."
	}
	return ""
}

// explainDormant tells the failures that a dormant rule would excuse what it waits for.
func (v *Verdict) explainDormant(snapshot rule.Snapshot, all []*result.Result) {
	if len(snapshot.Dormant) == 0 || !v.has(KindFailure) {
		return
	}
	matches := rule.Match(snapshot.Dormant, all)
	for i := range v.Reasons {
		if r := &v.Reasons[i]; r.Kind == KindFailure {
			if q, _ := matches.For(r.Result); q != nil {
				r.Advice, r.Quarantine = fmt.Sprintf("The entry for %q at %s would excuse this, but %s.", q.Selector, q.Source, snapshot.Dormancy), nil
			}
		}
	}
}

// ExplainLookalike says why an entry that reads like a test's name does not pick it.
func ExplainLookalike(q *rule.Rule, r *result.Result) string {
	return fmt.Sprintf("The entry at %s encodes an accent in another way than the runner does: it has %+q, and the test is %+q. Copy the runner's.",
		q.Source, strings.TrimSpace(q.Scope+" "+q.Test), strings.TrimSpace(r.Scope+" "+r.Name()))
}

// Explain says why a rule that names a test does not apply to it.
func Explain(miss *rule.Miss, matches *rule.Matches) string {
	if miss == nil {
		return ""
	}
	q := miss.Rule
	entry := fmt.Sprintf("The entry for %q at %s", q.Selector, q.Source)
	if q.Stored {
		entry = "The rule " + q.Source
	}
	switch miss.Obstacle {
	case rule.Ambiguous:
		var tests []string
		for _, t := range matches.Fits(q) {
			tests = append(tests, "  "+t.String()+", ID "+t.ID())
		}
		return entry + " fits several tests, so it excuses none. Give it a scope, or one test's ID:\n" + strings.Join(tests, "\n")
	case rule.Protected:
		return entry + " lasts longer than the policy allows for a protected test, which this is. It needs an earlier expiry."
	case rule.OtherFailure:
		return fmt.Sprintf("%s excuses only failures that match `%s`, and this one does not.", entry, q.Failure)
	case rule.Unconvincing, rule.NeverPassed:
		return fmt.Sprintf("%s excuses its flakes, but not this failure: %s.", entry, miss.Objection)
	default:
		return fmt.Sprintf("%s is only for %s.", entry, strings.TrimSpace(q.Scope+" "+q.Project))
	}
}
