package gate

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A Decision is the verdict in a word.
type Decision string

const (
	// Pass lets the build through.
	Pass Decision = "pass"
	// Block stops it.
	Block Decision = "block"
	// Error stops it too, because it could not be judged.
	Error Decision = "error"
)

// A Verdict is a decision with its reasons. Only this package gives it either.
type Verdict struct {
	Decision Decision
	Counts   Counts
	// Reasons say why the run does not pass. A pass has none.
	Reasons []Reason
	// Quarantined holds each result that a rule applies to, whatever its outcome.
	Quarantined []Quarantined
	Warnings    []string
	// Part is what was judged.
	result.Part
}

// Counts are true outcomes, once for each test and project.
type Counts struct {
	Tests   int `json:"tests"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Flaky   int `json:"flaky"`
	Skipped int `json:"skipped"`
	// Quarantined is how many of Failed were excused.
	Quarantined int `json:"quarantined"`
}

// Add adds other counts.
func (c *Counts) Add(other Counts) {
	c.Tests += other.Tests
	c.Passed += other.Passed
	c.Failed += other.Failed
	c.Flaky += other.Flaky
	c.Skipped += other.Skipped
	c.Quarantined += other.Quarantined
}

// Quarantined is a result and the rule that applies to it.
type Quarantined struct {
	Result *result.Result
	Rule   *rule.Rule
}

// A Reason is one thing that blocks.
type Reason struct {
	Kind    ReasonKind
	Message string // one line
	Detail  string // what the runner printed
	// Advice says why a rule did not help, or what to do.
	Advice string
	// History says whose failure it is, in the words of its result's Blame. It never changes the decision.
	History string
	// Offer introduces the command that quarantines the test, where History has settled whether it is flaky.
	Offer string

	// Result is the test that it is about. If that failed, Quarantine is a selector for it and no other test,
	// or else for Parent, which is a test that it is a part of. Several reasons may have the same selector.
	Result     *result.Result
	Quarantine *rule.Selector
	Parent     *result.Test
	// Variant is the one in which the test failed, if that is known.
	Variant string
}

// A ReasonKind is a row of the decision table.
type ReasonKind string

// The kinds, in the order in which a verdict lists them.
const (
	KindError       ReasonKind = "error"
	KindManifest    ReasonKind = "manifest"
	KindExpired     ReasonKind = "expired"
	KindInterrupted ReasonKind = "interrupted"
	KindFailure     ReasonKind = "failure"
	KindOutside     ReasonKind = "outside-tests"
	KindWithheld    ReasonKind = "withheld"
	KindNoTests     ReasonKind = "no-tests"
	KindExitCode    ReasonKind = "exit-code"
	KindUnproven    ReasonKind = "unproven"
	KindMissing     ReasonKind = "missing-tests"
	// KindIncomplete is for a run that lacks one of its parts.
	KindIncomplete ReasonKind = "incomplete"
	// KindLabel is for a run that relied on a label that is gone.
	KindLabel ReasonKind = "label"
	// KindSuite is for a manifest that does not fit the tests of its suite.
	KindSuite ReasonKind = "suite"
)

// Unjudged returns the verdict on a run whose evidence could not be had.
func Unjudged(causes ...error) Verdict {
	v := Verdict{Decision: Error}
	for _, err := range causes {
		v.Reasons = append(v.Reasons, Reason{Kind: KindError, Message: err.Error()})
	}
	return v
}

// adopt takes in the reasons and warnings of another verdict, which has no results of its own.
func (v *Verdict) adopt(other Verdict) {
	if len(other.Reasons) > 0 {
		v.Decision = Block
		v.Reasons = append(v.Reasons, other.Reasons...)
	}
	for _, warning := range other.Warnings {
		v.warn(warning)
	}
}

// warn adds a warning, unless it is empty or the verdict has it already.
func (v *Verdict) warn(warning string) {
	if warning != "" && !slices.Contains(v.Warnings, warning) {
		v.Warnings = append(slices.Clip(v.Warnings), warning) // The list may be a snapshot's, which must not change.
	}
}

// Excused returns how many failures rules apply to. Unlike Counts.Quarantined,
// it includes a pass on retry that the runner counts as a failure.
func (v *Verdict) Excused() int {
	excused := 0
	for _, q := range v.Quarantined {
		if q.Result.Fails() {
			excused++
		}
	}
	return excused
}

// OnReportsAlone reports whether v is a pass that excuses a failure with no proof.
func (v *Verdict) OnReportsAlone() bool {
	return v.Decision == Pass && v.Proof == result.ReportsAlone && v.Excused() > 0
}

func count(results []*result.Result) Counts {
	c := Counts{Tests: len(results)}
	for _, r := range results {
		switch r.Outcome {
		case result.Passed:
			c.Passed++
		case result.Failed:
			c.Failed++
		case result.Flaky:
			c.Flaky++
		case result.Skipped:
			c.Skipped++
		}
	}
	return c
}
