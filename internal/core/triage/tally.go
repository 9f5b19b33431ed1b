package triage

import (
	"fmt"
	"math"
)

// A Tally counts the subject's runs under some conditions.
type Tally struct {
	Runs   int     `json:"runs"`
	Failed int     `json:"failed"`
	Rate   float64 `json:"rate"`
	// Low and High bound the failure rate, by Wilson's interval at 95% confidence.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// NewTally returns the tally of so many runs and failures, with their rate and its interval.
func NewTally(runs, failed int) Tally {
	if runs == 0 {
		return Tally{}
	}
	rate := float64(failed) / float64(runs)
	low, high := wilsonInterval(rate, float64(runs))
	if failed == 0 {
		low = 0 // Rounding would leave a trace.
	}
	return Tally{Runs: runs, Failed: failed, Rate: rate, Low: low, High: high}
}

// wilsonInterval returns the 95% confidence interval of a rate p that was measured in n runs.
func wilsonInterval(p, n float64) (low, high float64) {
	const z = 1.96 // 95% of a normal distribution lies within so many standard deviations of its mean.
	center := p + z*z/(2*n)
	margin := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return max(0, (center-margin)/scale), min(1, (center+margin)/scale)
}

func (t Tally) String() string {
	if t.Runs == 0 {
		return "not run"
	}
	return fmt.Sprintf("failed %d of %d (%.1f%%; %.1f to %.1f%% at 95%% confidence)",
		t.Failed, t.Runs, 100*t.Rate, 100*t.Low, 100*t.High)
}

// add counts one more run.
func (t *Tally) add(failed bool) {
	failures := t.Failed
	if failed {
		failures++
	}
	*t = NewTally(t.Runs+1, failures)
}

// count adds the runs of one trial under some conditions.
func (t *Tally) count(c Conditions, observed Observation) {
	for _, failed := range observed.outcomes(c) {
		t.add(failed)
	}
}

// plus returns the tally of the runs of two.
func (t Tally) plus(other Tally) Tally {
	return NewTally(t.Runs+other.Runs, t.Failed+other.Failed)
}

// isCertain reports whether there were runs, and all of them failed.
func (t Tally) isCertain() bool {
	return t.Runs > 0 && t.Failed == t.Runs
}

// isMixed reports whether some runs failed, and some passed.
func (t Tally) isMixed() bool {
	return t.Failed > 0 && t.Failed < t.Runs
}

// passed returns the number of runs that passed.
func (t Tally) passed() int {
	return t.Runs - t.Failed
}

// inverted returns the tally that counts the passes in place of the failures.
func (t Tally) inverted() Tally {
	return NewTally(t.Runs, t.passed())
}

// significance is the probability below which a difference is not put down to chance.
// It is strict, since a growing tally is tested again after each run.
const significance = 0.001

// exceeds reports whether the tally's failure rate is above another's by more than chance, by Fisher's exact test.
func (t Tally) exceeds(other Tally) bool {
	runs := t.Runs + other.Runs
	failures := t.Failed + other.Failed

	// If all the failures fell on the runs at random, how likely is it that this tally gets as many, or more?
	chance := 0.0
	for own := t.Failed; own <= min(t.Runs, failures); own++ {
		chance += math.Exp(logChoose(t.Runs, own) + logChoose(other.Runs, failures-own) - logChoose(runs, failures))
	}
	return chance < significance
}

// logChoose returns the logarithm of the number of ways to choose k things out of n.
func logChoose(n, k int) float64 {
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}

// falseFixChance is the accepted chance that a test which still flakes passes all the runs that verify its fix.
const falseFixChance = 0.05

// RunsFor returns how many clean runs rule out a failure rate, at 95% confidence.
func RunsFor(rate float64) int {
	return runsToSee(rate, 1-falseFixChance)
}

// runsToSee returns how many runs have a given chance to hold a failure that comes at some rate.
func runsToSee(rate, chance float64) int {
	if rate <= 0 || rate >= 1 {
		return 1
	}
	return int(math.Ceil(math.Log(1-chance) / math.Log(1-rate)))
}

// runsToShow returns how many runs should show again what a tally counts. One does, if that has come every time.
func runsToShow(known Tally) int {
	if known.isCertain() {
		return 1
	}
	return RunsFor(known.Low)
}

// RuledOutBy returns the lowest failure rate that so many clean runs rule out, at 95% confidence.
func RuledOutBy(runs int) float64 {
	return 1 - math.Pow(falseFixChance, 1/float64(max(runs, 1)))
}
