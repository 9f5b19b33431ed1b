package gate

import (
	"cmp"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A ruling is what becomes of one failed test.
type ruling struct {
	// onlyReports means that the command, or an execution of the test, has nothing but reports to show.
	onlyReports bool

	// excuse is the rule that excuses the failure. If there is none, miss is the rule that came nearest.
	excuse *rule.Rule
	miss   *rule.Miss

	// The rest is about a Go test that failed with its subtests.

	// subtestsExcuse is the rule that excuses the first of those subtests.
	subtestsExcuse *rule.Rule
	// subtestBlocks means that one of them blocks, which is all there is to say.
	subtestBlocks bool
	// mayHaveFailedItself means that the test logged something that may be a failure of its own.
	mayHaveFailedItself bool
}

// judgeTests notes each result that a rule applies to, and blocks on each failed test that no rule excuses.
func (v *Verdict) judgeTests(part result.Part, matches *rule.Matches) {
	rulings := ruleOnFailures(part, matches)
	var blocking []*result.Result
	for _, r := range part.Results {
		ruling, failed := rulings[r]
		switch {
		case !failed:
			if q, _ := matches.For(r); q != nil {
				v.Quarantined = append(v.Quarantined, Quarantined{Result: r, Rule: q})
			}
		case ruling.excuse != nil:
			v.Quarantined = append(v.Quarantined, Quarantined{Result: r, Rule: ruling.excuse})
			if r.Outcome == result.Failed {
				v.Counts.Quarantined++
			}
		case !ruling.subtestBlocks:
			blocking = append(blocking, r)
		}
	}

	for i, offered := range rule.Offers(blocking, part.Results) {
		v.blockFailure(blocking[i], rulings[blocking[i]], offered, matches)
	}
}

// ruleOnFailures decides each failed test of a part.
func ruleOnFailures(part result.Part, matches *rule.Matches) map[*result.Result]*ruling {
	var failed []*result.Result
	rulings := map[*result.Result]*ruling{}
	for _, r := range part.Results {
		if r.Fails() {
			failed = append(failed, r)
			rulings[r] = &ruling{onlyReports: part.Proof.OnlyReports()}
		}
	}
	if len(failed) == 0 {
		return nil
	}
	noteExecutions(part.Executions, rulings)

	// Under another label, a test of the same name is another result, with subtests of its own.
	byLabel := map[string]*result.Builder{}
	for _, r := range failed {
		label := r.Label
		if byLabel[label] == nil {
			byLabel[label] = &result.Builder{}
		}
		byLabel[label].Repeat(r)
	}
	for _, failures := range byLabel {
		decideSubtestsFirst(failures, rulings, matches)
	}
	return rulings
}

// noteExecutions tells each ruling what the executions of its test say.
func noteExecutions(executions []result.Execution, rulings map[*result.Result]*ruling) {
	for _, execution := range executions {
		for _, r := range execution.Results {
			if !r.Fails() {
				continue
			}
			if own := rulings[r]; own != nil {
				own.onlyReports = own.onlyReports || execution.Proof.OnlyReports()
			}
		}
	}
}

// decideSubtestsFirst decides some failures, and tells each parent that failed with its subtests what became of those.
func decideSubtestsFirst(failures *result.Builder, rulings map[*result.Result]*ruling, matches *rule.Matches) {
	deepestFirst := slices.Clone(failures.Results)
	slices.SortStableFunc(deepestFirst, func(a, b *result.Result) int { return len(b.Path) - len(a.Path) })
	for _, r := range deepestFirst {
		own := rulings[r]
		own.decide(r, matches)
		for ancestor, ok := r.Parent(); ok; ancestor, ok = ancestor.Parent() {
			parent := failures.Find(ancestor, r.Project)
			if parent != nil && parent.BySubtests {
				rulings[parent].noteSubtest(own)
			}
		}
	}
}

func (d *ruling) noteSubtest(subtest *ruling) {
	d.subtestsExcuse = cmp.Or(d.subtestsExcuse, subtest.excuse)
	d.subtestBlocks = d.subtestBlocks || subtest.excuse == nil
}

// decide looks for the excuse of a failed test, all of whose subtests have been decided.
func (d *ruling) decide(r *result.Result, matches *rule.Matches) {
	if d.subtestBlocks {
		return
	}
	if d.subtestsExcuse != nil {
		// Where the run is confirmed, what a parent logged has been compared with a clean run's output.
		d.mayHaveFailedItself = d.onlyReports && len(r.Failures()) > 0
		if !d.mayHaveFailedItself {
			d.excuse = d.subtestsExcuse
			return
		}
	}
	d.excuse, d.miss = matches.For(r)
}

// blockFailure adds a failed test as a reason, with the selector that would quarantine it.
func (v *Verdict) blockFailure(r *result.Result, ruling *ruling, offered *rule.Offer, matches *rule.Matches) {
	what := "failed"
	if r.Outcome == result.Flaky {
		what = "passed only on a retry, which this runner counts as a failure"
	}

	reason := v.block(KindFailure, "%s %s%s", r, what, r.Where())
	reason.Result = r
	reason.tellBlame()
	if offered != nil {
		reason.Quarantine = &offered.Selector
		if !offered.Test.Equal(r.Test) {
			reason.Parent = &offered.Test
		}
	}
	reason.Advice = ruling.advice(r, offered, matches)
	if failures := r.Failures(); len(failures) > 0 {
		reason.Detail = failures[len(failures)-1].Account()
	}
}

// advice says why no rule excused a failure, or returns "" if there is nothing to explain.
func (d *ruling) advice(r *result.Result, offered *rule.Offer, matches *rule.Matches) string {
	if d.mayHaveFailedItself {
		return `Its failed subtests are quarantined, but a report cannot tell whether this output is from t.Log or t.Error. ` +
			`"sickbay run" can.`
	}
	if q := matches.Lookalike(r); q != nil {
		return ExplainLookalike(q, r)
	}
	if r.Reruns != nil && matches.KnownFlake(r) == nil {
		return explainNewcomer(*r.Reruns)
	}
	if d.miss != nil {
		return Explain(d.miss, matches)
	}
	return explainRedactedName(r, offered)
}
