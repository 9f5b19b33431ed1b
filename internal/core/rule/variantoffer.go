package rule

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A VariantTally counts a test's executions in one variant.
type VariantTally struct {
	Variant string `json:"variant"`
	Failed  int    `json:"failed" doc:"Executions that failed their first attempt"`
	Passed  int    `json:"passed"`
}

// A Confinement is a pattern of variants outside which a test has never failed, with the counts that show it.
type Confinement struct {
	Pattern string
	// Failed and Passed count the executions in the variants that match, and PassedElsewhere those in all others.
	Failed, Passed, PassedElsewhere int
}

// String gives the evidence in a sentence.
func (c Confinement) String() string {
	const evidence = "It has failed only in variants that match %q: in %d of %d runs there, and in none of %d elsewhere."
	return fmt.Sprintf(evidence, c.Pattern, c.Failed, c.Failed+c.Passed, c.PassedElsewhere)
}

// mostChance is how often a test that flakes alike in all variants may be taken for one that is confined to some.
// That mistake excuses too little and never too much, so the customary level is strict enough.
const mostChance = 0.05

// Confine returns the pattern to offer for a test that is failing in some variants now, if its history shows that one fits.
//
// The pattern covers those variants and all in which the test has failed before. It is made from the name of the first,
// so the choice is fixed before the history is looked at, and the chance of a fluke can be bounded.
func Confine(failingNow []string, history []VariantTally) (_ Confinement, found bool) {
	if len(failingNow) == 0 || slices.Contains(failingNow, "") {
		return Confinement{}, false
	}
	mustCover := slices.Clone(failingNow)
	for _, tally := range history {
		if tally.Failed > 0 {
			mustCover = append(mustCover, tally.Variant)
		}
	}

	var best Confinement
	ways := map[string]bool{}
	for _, pattern := range patternsFor(failingNow[0]) {
		candidate, division := divide(history, pattern)
		if candidate.PassedElsewhere == 0 {
			continue
		}
		ways[division] = true

		isLeftOut := func(variant string) bool { return !FitsVariant(pattern, variant) }
		if !slices.ContainsFunc(mustCover, isLeftOut) && candidate.PassedElsewhere > best.PassedElsewhere {
			best = candidate
		}
	}

	// Each way to divide the variants is one more opportunity for a fluke.
	if best.Failed == 0 || best.chance()*float64(len(ways)) > mostChance {
		return Confinement{}, false
	}
	return best, true
}

// divide counts a history's executions on both sides of a pattern.
// It also returns a key that is the same for all patterns that match the same variants.
func divide(history []VariantTally, pattern string) (counts Confinement, division string) {
	counts.Pattern = pattern
	matched := make([]byte, len(history))
	for i, tally := range history {
		if FitsVariant(pattern, tally.Variant) {
			matched[i] = 1
			counts.Failed += tally.Failed
			counts.Passed += tally.Passed
		} else {
			counts.PassedElsewhere += tally.Passed
		}
	}
	return counts, string(matched)
}

// chance returns how likely it is that all the failures would fall within the pattern, if any execution were as likely to
// fail as any other. That is Fisher's exact test, for a table with no failure elsewhere.
func (c Confinement) chance() float64 {
	within := c.Failed + c.Passed
	all := within + c.PassedElsewhere
	chance := 1.0
	for placed := range c.Failed {
		chance *= float64(within-placed) / float64(all-placed)
	}
	return chance
}

// mostWords is how many words of a variant's name patterns are made of, which bounds the number of pairs.
const mostWords = 12

// patternsFor returns patterns that match a variant, simplest first: each word of its name, each pair, and the whole.
//
// Later words come first, since a default variant starts with its job's name and ends with its system and runtimes.
// A pattern of those also fits the job that runs the quarantine lane, and outlasts a change of the job's name.
func patternsFor(variant string) []string {
	separates := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '.' }
	words := strings.FieldsFunc(variant, separates)
	words = words[max(0, len(words)-mostWords):]

	var singles, pairs []string
	for i, word := range slices.Backward(words) {
		singles = append(singles, anyText+word+anyText)
		for _, earlier := range slices.Backward(words[:i]) {
			pairs = append(pairs, anyText+earlier+anyText+word+anyText)
		}
	}
	return slices.Concat(singles, pairs, []string{variant})
}
