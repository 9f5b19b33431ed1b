// Package gate decides whether a run passes. It is a pure function of what the
// run did and the rules in force, and docs/reference/verdict.md is its decision table.
package gate

import (
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// Judge returns the verdict on a part.
func Judge(part result.Part, snapshot rule.Snapshot) Verdict {
	return judge(part, snapshot, func(rules []*rule.Rule) *rule.Matches { return rule.Match(rules, part.Results) })
}

// A matcher applies rules to all the results in view, among which a name must fit only one test.
type matcher func([]*rule.Rule) *rule.Matches

// judge returns the verdict on a part whose results are some of those that match has in view.
func judge(part result.Part, snapshot rule.Snapshot, match matcher) Verdict {
	v := JudgeRules(snapshot)
	v.Counts = count(part.Results)
	v.Part = part
	// If no one has said which variant this is, a rule for some variants excuses nothing.
	snapshot = snapshot.InVariant(snapshot.Variant)
	if snapshot.Void() {
		snapshot.Rules = nil // A faulty manifest grants nothing.
		snapshot.OtherVariants = nil
	}
	matches := match(snapshot.Rules)

	// The order matters: a later step keeps silent about what an earlier reason explains.
	if part.Interrupted != "" {
		v.block(KindInterrupted, "the run was interrupted by %s", part.Interrupted)
	}
	v.judgeTests(part, matches)
	v.explainVariant(snapshot, match)
	v.explainDormant(snapshot, match)
	for _, e := range part.Errors {
		v.blockOn(e)
	}
	v.judgeWithheld(part, matches)
	v.judgeEmptiness(part)
	v.judgeExitCodes(part)
	v.judgeProofs(part)
	v.blockOnMissing(part.Missing)

	v.warnOfAmbiguousNames(snapshot.Rules, matches)
	return v
}

// JudgeRules returns the verdict on the rules alone.
func JudgeRules(snapshot rule.Snapshot) Verdict {
	v := Verdict{Decision: Pass, Warnings: snapshot.Warnings}
	for _, fault := range snapshot.Faults {
		v.block(kindOfFault(fault), "%s", fault.Message)
	}
	return v
}

func kindOfFault(fault rule.Fault) ReasonKind {
	switch {
	case fault.Expired:
		return KindExpired
	case fault.Unlabelled:
		return KindLabel
	default:
		return KindManifest
	}
}

// block adds a reason, and returns it for the caller to complete.
func (v *Verdict) block(kind ReasonKind, format string, args ...any) *Reason {
	v.Decision = Block
	v.Reasons = append(v.Reasons, Reason{Kind: kind, Message: fmt.Sprintf(format, args...)})
	return &v.Reasons[len(v.Reasons)-1]
}

// blockOn adds an error outside tests as a reason.
func (v *Verdict) blockOn(e result.Error) {
	reason := v.block(KindOutside, "%s", e)
	reason.Detail = e.Detail
}

// has reports whether the verdict has a reason of one of some kinds.
func (v *Verdict) has(kinds ...ReasonKind) bool {
	return slices.ContainsFunc(v.Reasons, func(r Reason) bool { return slices.Contains(kinds, r.Kind) })
}

// judgeWithheld blocks on each test that sickbay left out without the right to.
// That takes a skip rule, or in the required lane any rule.
func (v *Verdict) judgeWithheld(part result.Part, matches *rule.Matches) {
	for _, r := range part.Results {
		if !r.Withheld {
			continue
		}
		applied, miss := matches.For(r)
		allowed := applied != nil && (applied.Action == rule.Skip || part.Lane == result.LaneRequired)
		if !allowed {
			reason := v.block(KindWithheld, "%s was left out, but no skip rule applies to it", r)
			reason.Result = r
			reason.Advice = Explain(miss, matches)
		}
	}
}

// judgeEmptiness blocks a part in which no test ran, or which has a report that should not be empty.
func (v *Verdict) judgeEmptiness(part result.Part) {
	if v.has(KindInterrupted, KindOutside) {
		return // That reason explains the lack.
	}
	if noneRan := v.Counts.Tests == v.Counts.Skipped; noneRan {
		v.judgeNoneRan(part)
		return
	}

	exitedZero := part.ExitCode != nil && *part.ExitCode == 0
	if exitedZero {
		return
	}
	for _, name := range part.Empty {
		reason := v.block(KindNoTests, "%s holds no test", name)
		reason.Advice = "A runner that fails to load writes such a report. If it is an empty shard's, leave it out."
	}
}

// judgeNoneRan blocks a part in which no test ran, unless that is sickbay's doing or its runner is believed.
func (v *Verdict) judgeNoneRan(part result.Part) {
	anyWithheld := slices.ContainsFunc(part.Results, func(r *result.Result) bool { return r.Withheld })
	if part.MayBeEmpty || part.Believed || anyWithheld {
		return
	}
	if len(part.Results) == 0 {
		v.block(KindNoTests, "no test ran")
	} else {
		v.block(KindNoTests, "no test ran: all were skipped")
	}
}

// warnOfAmbiguousNames warns of each rule whose name fits several tests.
func (v *Verdict) warnOfAmbiguousNames(rules []*rule.Rule, matches *rule.Matches) {
	if v.has(KindFailure) {
		return // The advice on a failure says so already, where it matters.
	}
	for _, q := range rules {
		if q.Test != "" && len(matches.Fits(q)) > 1 {
			warning := Explain(&rule.Miss{Rule: q, Obstacle: rule.Ambiguous}, matches)
			v.Warnings = append(slices.Clip(v.Warnings), warning)
		}
	}
}
