package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Difference is a value of a setting that failing runs have more often than passing runs.
type Difference struct {
	Key     string `json:"key" doc:"The name of the setting in a run's fingerprint"`
	Failing string `json:"failing" doc:"The value of the setting that goes with failing runs"`
	Passing string `json:"passing" doc:"The commonest other value of the setting among passing runs"`
	With    Tally  `json:"with" doc:"The runs that had the failing value"`
	Without Tally  `json:"without" doc:"The runs that had any other value"`
	// Score is the share of failing runs that have the failing value, less the share of passing runs that have it.
	Score float64 `json:"score"`
}

func (d Difference) String() string {
	failingRuns := d.With.Failed + d.Without.Failed
	passingRuns := d.With.passed() + d.Without.passed()
	return fmt.Sprintf("%s is %q in %d of %d failing runs, and in %d of %d passing ones",
		d.Key, d.Failing, d.With.Failed, failingRuns, d.With.passed(), passingRuns)
}

// weakestScore is the lowest score at which a difference is worth listing.
const weakestScore = 0.25

// Rank compares the fingerprints of failing and passing runs. For each setting, it finds the value that best tells
// them apart. It returns those that tell enough, most telling first.
func Rank(failing, passing []map[string]string) []Difference {
	allSettings := map[string]string{}
	for _, fingerprint := range slices.Concat(failing, passing) {
		maps.Copy(allSettings, fingerprint)
	}

	var ranked []Difference
	for _, key := range slices.Sorted(maps.Keys(allSettings)) {
		if difference, found := differenceIn(key, failing, passing); found {
			ranked = append(ranked, difference)
		}
	}
	slices.SortStableFunc(ranked, func(a, b Difference) int { return cmp.Compare(b.Score, a.Score) })
	return ranked
}

// differenceIn finds the value of one setting that has the highest score, unless even that score is too weak.
func differenceIn(key string, failing, passing []map[string]string) (best Difference, found bool) {
	inFailing := countValues(failing, key)
	inPassing := countValues(passing, key)

	for _, value := range slices.Sorted(maps.Keys(inFailing)) {
		score := float64(inFailing[value])/float64(len(failing)) - float64(inPassing[value])/float64(len(passing))
		if score > best.Score {
			best = Difference{Key: key, Failing: value, Score: score}
		}
	}
	if best.Score < weakestScore {
		return Difference{}, false
	}

	failedWith := inFailing[best.Failing]
	runsWith := failedWith + inPassing[best.Failing]
	best.With = NewTally(runsWith, failedWith)
	best.Without = NewTally(len(failing)+len(passing)-runsWith, len(failing)-failedWith)

	// Some other value is left, since a value that every passing run has cannot score above zero.
	delete(inPassing, best.Failing)
	best.Passing = commonest(inPassing)
	return best, true
}

// countValues counts how many fingerprints have each value of a setting. One that lacks the setting counts for "".
func countValues(fingerprints []map[string]string, key string) map[string]int {
	counts := map[string]int{}
	for _, fingerprint := range fingerprints {
		counts[fingerprint[key]]++
	}
	return counts
}

// commonest returns the value with the highest count. Of several, it returns the first in alphabetical order.
func commonest(counts map[string]int) string {
	values := slices.Sorted(maps.Keys(counts))
	return slices.MaxFunc(values, func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
}
