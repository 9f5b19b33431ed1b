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
	// Low and High bound the rate, by Wilson's interval at 95%.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// NewTally returns one with its rate and interval.
func NewTally(runs, failed int) Tally {
	if runs == 0 {
		return Tally{}
	}
	const z = 1.96
	n, p := float64(runs), float64(failed)/float64(runs)
	middle, reach, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	return Tally{runs, failed, p, max(0, (middle-reach)/scale), min(1, (middle+reach)/scale)}
}

func (t *Tally) add(failed bool) {
	if failed {
		t.Failed++
	}
	*t = NewTally(t.Runs+1, t.Failed)
}

func (t Tally) String() string {
	if t.Runs == 0 {
		return "not run"
	}
	return fmt.Sprintf("failed %d of %d (%.1f%%; %.1f to %.1f%% at 95%% confidence)", t.Failed, t.Runs, 100*t.Rate, 100*t.Low, 100*t.High)
}

// counting returns the tally of failures, or else that of passes in their place.
func (t Tally) counting(failures bool) Tally {
	if failures {
		return t
	}
	return NewTally(t.Runs, t.Runs-t.Failed)
}

// exceeds reports whether a rate is above another's by more than chance, by Fisher's exact test.
// The bar is high, since a tally is asked again after each run.
func (t Tally) exceeds(base Tally) bool {
	choose := func(n, k int) float64 {
		all, _ := math.Lgamma(float64(n + 1))
		some, _ := math.Lgamma(float64(k + 1))
		rest, _ := math.Lgamma(float64(n - k + 1))
		return all - some - rest
	}
	failed, chance := t.Failed+base.Failed, 0.0
	for k := t.Failed; k <= min(t.Runs, failed); k++ {
		chance += math.Exp(choose(t.Runs, k) + choose(base.Runs, failed-k) - choose(t.Runs+base.Runs, failed))
	}
	return chance < 0.005
}

// doubt is the chance that a fix is wrongly taken to hold.
const doubt = 0.05

// RunsFor returns how many clean runs rule out a failure rate.
func RunsFor(rate float64) int {
	if rate <= 0 || rate >= 1 {
		return 1
	}
	return int(math.Ceil(math.Log(doubt) / math.Log(1-rate)))
}

// RuledOutBy returns the lowest failure rate that so many clean runs rule out.
func RuledOutBy(runs int) float64 { return 1 - math.Pow(doubt, 1/float64(max(runs, 1))) }
