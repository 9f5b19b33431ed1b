package gate

import (
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// ListingFacts are what was found when a manifest was held against a list of its suite's tests.
type ListingFacts struct {
	// Errors kept the tests from being listed, and Empty means that the list had none.
	Errors []result.Error
	Empty  bool

	// Tests counts those that were listed.
	Tests   int
	Misfits []Misfit
	// Unchecked says of each entry that could not be checked why not.
	Unchecked []string
}

// A Misfit is one way in which a manifest and its suite's tests do not agree.
type Misfit struct {
	Message, Advice string
	// Result is a test that lacks an entry, if that is the trouble, and Selector would pick it.
	Result   *result.Result
	Selector *rule.Selector
}

// JudgeListing returns the verdict on a manifest and the tests that were listed under its rules. None of them has run.
func JudgeListing(snapshot rule.Snapshot, facts ListingFacts) Verdict {
	v := JudgeRules(snapshot)
	v.Counts = Counts{Tests: facts.Tests, Skipped: facts.Tests}

	for _, e := range facts.Errors {
		v.blockOn(e)
	}
	if facts.Empty {
		v.block(KindNoTests, "the command has no tests")
	}
	for _, misfit := range facts.Misfits {
		reason := v.block(KindSuite, "%s", misfit.Message)
		reason.Advice = misfit.Advice
		reason.Result = misfit.Result
		reason.Quarantine = misfit.Selector
	}
	for _, unchecked := range facts.Unchecked {
		v.warn(unchecked)
	}
	return v
}
