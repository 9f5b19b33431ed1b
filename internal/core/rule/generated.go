package rule

import (
	"slices"

	"sickbay/internal/core/result"
)

// A test with a generated name answers to its lasting name, to its name as the runner wrote it this time,
// and to the title in its source if a seed has been added to that.

// appendNamingGenerated appends the rules that name a test in another way than by its ID or as the runner wrote it.
func (x *ruleIndex) appendNamingGenerated(found []candidate, test result.Test) []candidate {
	if test.HasGeneratedName() {
		found = x.appendWithNameOf(found, test.Lasting(), test)
		if len(x.byID) > 0 {
			for _, id := range test.LiteralIDs() {
				for _, position := range x.byID[id] {
					found = append(found, candidate{position: position, test: test})
				}
			}
		}
	}
	if unseeded, hadSeed := test.WithoutSeed(); hadSeed {
		found = x.appendWithNameOf(found, unseeded, test)
	}
	return found
}

// appendWithNameOf appends, as candidates for a test, the rules that have the name of one form of that test.
func (x *ruleIndex) appendWithNameOf(found []candidate, form, test result.Test) []candidate {
	for _, position := range x.byTitle[form.Title()+form.Params] {
		if isNameOf(x.rules[position].Test, form) {
			found = append(found, candidate{position: position, test: test})
		}
	}
	return found
}

// omitsSeedOf reports whether a selector names a test by its title without the seed.
func (s Selector) omitsSeedOf(test result.Test) bool {
	unseeded, hadSeed := test.WithoutSeed()
	return hadSeed && isNameOf(s.Test, unseeded)
}

// withFit adds a test to those that a selector fits. A name without a seed is first of all that of a test which has none,
// so that such a test's rule neither excuses a property test of the same title nor becomes ambiguous through it.
func (s Selector) withFit(fits []result.Test, test result.Test) []result.Test {
	if len(fits) > 0 && s.omitsSeedOf(fits[0]) != s.omitsSeedOf(test) {
		if s.omitsSeedOf(test) {
			return fits
		}
		return []result.Test{test}
	}
	if len(fits) >= maxFits || slices.ContainsFunc(fits, test.Equal) {
		return fits
	}
	return append(fits, test)
}

// meansAnother reports whether a rule names a result only without its seed, and fits a test that has just that name.
func (m *Matches) meansAnother(rule *Rule, r *result.Result) bool {
	fits := m.fits[rule]
	return len(fits) > 0 && rule.omitsSeedOf(r.Test) && !rule.omitsSeedOf(fits[0])
}

// NeedsGeneratedValues returns a function that reports whether some rule names a result by the generated values that it has.
func (s Snapshot) NeedsGeneratedValues() func(*result.Result) bool {
	rules := newRuleIndex(s.allRules())
	return func(r *result.Result) bool {
		lasting := *r
		lasting.Test = r.Lasting()
		return len(rules.candidates(r)) > len(rules.candidates(&lasting))
	}
}
