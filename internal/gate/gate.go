// Package gate decides whether a run passes. It is a pure function of what the
// run did and the rules in force, and docs/verdict.md is its decision table.
package gate

import (
	"fmt"
	"slices"

	"sickbay/internal/result"
	"sickbay/internal/rule"
)

// Judge returns the verdict on a part.
func Judge(part result.Part, snapshot rule.Snapshot) Verdict {
	v := JudgeRules(snapshot)
	if v.Decision != Pass {
		snapshot.Rules = nil // a faulty manifest grants nothing
	}
	v.Counts, v.Proof, v.Results = count(part.Results), part.Proof, part.Results
	if part.Interrupted != "" {
		v.block(KindInterrupted, "the run was interrupted by %s", part.Interrupted)
	}
	matches := rule.Match(snapshot.Rules, part.Results)
	v.judgeTests(part, matches)
	v.judgeCompleteness(part, matches)
	v.judgeExit(part)
	v.judgeProof(part)
	for _, q := range snapshot.Rules {
		if len(matches.Fits(q)) > 1 && !v.has(KindFailure) { // where it is not the advice on a failure already
			v.Warnings = append(slices.Clip(v.Warnings), explain(&rule.Miss{Rule: q, Obstacle: rule.Ambiguous}, matches))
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
		}
		v.block(kind, "%s", f.Message)
	}
	return v
}

func (v *Verdict) block(kind Kind, format string, args ...any) *Reason {
	v.Decision = Block
	v.Reasons = append(v.Reasons, Reason{Kind: kind, Message: fmt.Sprintf(format, args...)})
	return &v.Reasons[len(v.Reasons)-1]
}

func (v *Verdict) has(kinds ...Kind) bool {
	return slices.ContainsFunc(v.Reasons, func(r Reason) bool { return slices.Contains(kinds, r.Kind) })
}

// judgeCompleteness blocks on all that says the results are not the whole story.
func (v *Verdict) judgeCompleteness(part result.Part, matches *rule.Matches) {
	for _, e := range part.Errors {
		message := e.Message
		if e.Scope != "" {
			message = e.Scope + ": " + message
		}
		v.block(KindOutside, "%s", message).Detail = e.Detail
	}
	for _, r := range part.Results {
		if !r.Withheld {
			continue
		}
		if q, miss := matches.For(r); q == nil || q.Action != rule.Skip {
			v.block(KindWithheld, "%s was left out, but no skip rule applies to it", r).Advice = explain(miss, matches)
		}
	}
	switch {
	case v.has(KindInterrupted, KindOutside):
	case v.Counts.Tests == 0:
		v.block(KindNoTests, "no test ran")
	case v.Counts.Tests == v.Counts.Skipped:
		v.block(KindNoTests, "no test ran: all were skipped")
	case part.ExitCode == nil || *part.ExitCode != 0:
		for _, name := range part.Empty {
			v.block(KindNoTests, "%s holds no test", name).Advice = "A runner that fails to load writes such a report. If it is an empty shard's, leave it out."
		}
	}
}

// judgeExit blocks on an exit code that the failed tests do not account for.
func (v *Verdict) judgeExit(part result.Part) {
	if part.ExitCode == nil || *part.ExitCode == 0 || v.has(KindInterrupted) {
		return
	}
	code, failed := *part.ExitCode, 0
	for _, r := range part.Results {
		if r.Fails() {
			failed++
		}
	}
	ordinary := code == 1 || slices.Contains(part.FailureCodes, code) || part.CountsFailures && code == failed && code < firstSignalCode
	switch {
	case v.has(KindOutside, KindNoTests), ordinary && v.has(KindFailure):
	case failed == 0 || part.Proof == result.Muted && !v.has(KindFailure):
		v.block(KindExitCode, "the runner exited with code %d, and no test's failure accounts for that", code).
			Advice = "Look in its output for a cause outside the tests, such as a coverage threshold or a teardown."
	case !ordinary:
		v.block(KindExitCode, "the runner exited with code %d, which is not known to mean only that tests failed", code).
			Advice = fmt.Sprintf("If this runner does mean only that by it, pass --failure-code %d.", code)
	}
}

// From here up, an exit code is a shell's word for a signal, or a count that was capped.
const firstSignalCode = 128

// judgeProof takes back the excuses, if they are all that stands and nothing backs them.
func (v *Verdict) judgeProof(part result.Part) {
	if part.Proof == result.NoProof && v.Excused() > 0 && len(v.Reasons) == 0 {
		v.block(KindUnproven, "a quarantined test failed, and nothing shows that it hid no other failure").Advice = part.Unproven
		v.Counts.Quarantined = 0
	}
}
