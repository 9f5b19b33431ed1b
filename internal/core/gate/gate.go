// Package gate decides whether a run passes. It is a pure function of what the
// run did and the rules in force, and docs/reference/verdict.md is its decision table.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// Judge returns the verdict on a part.
func Judge(part result.Part, snapshot rule.Snapshot) Verdict {
	return judge(part, snapshot, part.Results)
}

// judge returns the verdict on a part whose results are some of all, in which a name must fit only one test.
func judge(part result.Part, snapshot rule.Snapshot, all []*result.Result) Verdict {
	v := JudgeRules(snapshot)
	if snapshot.Void() {
		snapshot.Rules = nil // a faulty manifest grants nothing
	}
	v.Counts, v.Part = count(part.Results), part
	if part.Interrupted != "" {
		v.Block(KindInterrupted, "the run was interrupted by %s", part.Interrupted)
	}
	matches := rule.Match(snapshot.Rules, all)
	v.judgeTests(part, matches)
	v.explainDormant(snapshot, all)
	v.judgeCompleteness(part, matches)
	v.judgeExit(part)
	v.judgeProof(part)
	v.BlockOnMissing(part.Missing)
	for _, q := range snapshot.Rules {
		if q.Test != "" && len(matches.Fits(q)) > 1 && !v.has(KindFailure) { // where it is not the advice on a failure already
			v.Warnings = append(slices.Clip(v.Warnings), Explain(&rule.Miss{Rule: q, Obstacle: rule.Ambiguous}, matches))
		}
	}
	return v
}

// JudgeRules returns the verdict on the rules alone.
func JudgeRules(snapshot rule.Snapshot) Verdict {
	v := Verdict{Decision: Pass, Warnings: snapshot.Warnings}
	for _, f := range snapshot.Faults {
		kind := KindManifest
		if f.Expired {
			kind = KindExpired
		} else if f.Unlabelled {
			kind = KindLabel
		}
		v.Block(kind, "%s", f.Message)
	}
	return v
}

// Block adds a reason, and returns it for the caller to complete.
func (v *Verdict) Block(kind ReasonKind, format string, args ...any) *Reason {
	v.Decision = Block
	v.Reasons = append(v.Reasons, Reason{Kind: kind, Message: fmt.Sprintf(format, args...)})
	return &v.Reasons[len(v.Reasons)-1]
}

// BlockOn adds an error outside tests as a reason.
func (v *Verdict) BlockOn(e result.Error) {
	v.Block(KindOutside, "%s", e).Detail = e.Detail
}

// BlockOnMissing adds as a reason the tests, if any, that an earlier run had and this one lacks.
func (v *Verdict) BlockOnMissing(tests []string) {
	if len(tests) > 0 {
		const named = 3
		reason := v.Block(KindMissing, "this run lacks %d of the tests that its suite last ran: %s", len(tests), strings.Join(tests[:min(named, len(tests))], ", "))
		if len(tests) > named {
			reason.Message, reason.Detail = reason.Message+", and more", strings.Join(tests[named:], "\n")
		}
		reason.Advice = "A failure that was excused on reports alone may have stopped it early. If it is meant to run only some tests, pass --subset."
	}
}

func (v *Verdict) has(kinds ...ReasonKind) bool {
	return slices.ContainsFunc(v.Reasons, func(r Reason) bool { return slices.Contains(kinds, r.Kind) })
}

// judgeCompleteness blocks on all that says the results are not the whole story.
func (v *Verdict) judgeCompleteness(part result.Part, matches *rule.Matches) {
	for _, e := range part.Errors {
		v.BlockOn(e)
	}
	for _, r := range part.Results {
		if !r.Withheld {
			continue
		}
		if q, miss := matches.For(r); q == nil || q.Action != rule.Skip && part.Lane != result.LaneRequired {
			reason := v.Block(KindWithheld, "%s was left out, but no skip rule applies to it", r)
			reason.Result, reason.Advice = r, Explain(miss, matches)
		}
	}
	withheld := func(r *result.Result) bool { return r.Withheld }
	switch {
	case v.has(KindInterrupted, KindOutside):
	case v.Counts.Tests == v.Counts.Skipped && (part.MayBeEmpty || part.Believed || slices.ContainsFunc(part.Results, withheld)):
	case v.Counts.Tests == 0:
		v.Block(KindNoTests, "no test ran")
	case v.Counts.Tests == v.Counts.Skipped:
		v.Block(KindNoTests, "no test ran: all were skipped")
	case part.ExitCode == nil || *part.ExitCode != 0:
		for _, name := range part.Empty {
			v.Block(KindNoTests, "%s holds no test", name).Advice = "A runner that fails to load writes such a report. If it is an empty shard's, leave it out."
		}
	}
}

// judgeExit blocks on an exit code that the failed tests do not account for.
func (v *Verdict) judgeExit(part result.Part) {
	if part.ExitCode == nil || *part.ExitCode == 0 || v.has(KindInterrupted) {
		return
	}
	code, failed := *part.ExitCode, part.Recovered
	for _, r := range part.Results {
		if r.Fails() {
			failed++
		}
	}
	ordinary := code == 1 || slices.Contains(part.FailureCodes, code) || part.CountsFailures && code == failed && code < firstSignalCode
	switch {
	case v.has(KindOutside, KindNoTests), ordinary && v.has(KindFailure):
	case failed == 0 || part.Proof == result.Muted && !v.has(KindFailure):
		v.Block(KindExitCode, "the runner exited with code %d, and no test's failure accounts for that", code).
			Advice = "Look in its output for a cause outside the tests, such as a coverage threshold or a teardown." + hookAdvice(v)
	case !ordinary:
		v.Block(KindExitCode, "the runner exited with code %d, which is not known to mean only that tests failed", code).
			Advice = fmt.Sprintf("If this runner does mean only that by it, pass --failure-code %d.", code)
	}
}

func hookAdvice(v *Verdict) string {
	if v.Proof != result.Muted || v.Excused() == 0 {
		return ""
	}
	return " If there is none, sickbay's hook did not take effect on this version of the runner."
}

// From here up, an exit code is a shell's word for a signal, or a count that was capped.
const firstSignalCode = 128

// twoWaysOn is the advice where there are only reports.
const twoWaysOn = `Reports cannot show a run that stopped early. Either run the tests under "sickbay run", which can prove it, ` +
	"or consent to go by reports alone with --trust-reports (or SICKBAY_TRUST_REPORTS=1)."

// judgeProof takes back the excuses, if they are all that stands and nothing backs them.
func (v *Verdict) judgeProof(part result.Part) {
	excusedAny := v.Excused()+part.Recovered > 0
	if part.Proof.Excuses() || !excusedAny || len(v.Reasons) > 0 {
		return
	}
	reason := v.Block(KindUnproven, "a quarantined test failed, and nothing shows that it hid no other failure")
	reason.Advice = part.Unproven
	if part.Proof == result.Unconsented {
		reason.Advice += twoWaysOn
	}
	v.Counts.Quarantined = 0
}
