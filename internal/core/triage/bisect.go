package triage

import (
	"math"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// mostPolluters bounds a set. Past it, the cause is a load that adds up, and no test in particular.
const mostPolluters = 4

// minimize returns the positions of a smallest set of n suspects that holds, or nil if it is too large. All of them together
// hold, and none do not. Lower positions are likelier, so it tries the first, and the first few, before it halves the rest.
func minimize(n int, holds func(picked []int) bool) (found []int) {
	with := func(first int) []int {
		picked := slices.Clone(found)
		for i := range first {
			picked = append(picked, i)
		}
		return picked
	}
	for enough := n; len(found) < mostPolluters; {
		for short := 0; short+1 < enough; {
			try := (short + enough) / 2
			if short == 0 {
				try = 1
			} else if short == 1 && enough > 32 {
				try = 8
			}
			if holds(with(try)) {
				enough = try
			} else {
				short = try
			}
		}
		enough--
		if found = append(found, enough); enough == 0 || holds(found) {
			return needed(found, holds)
		}
	}
	return nil
}

// needed drops what a set holds without. A lucky pass on the way can have let an innocent test in.
func needed(set []int, holds func([]int) bool) []int {
	for i := range slices.Backward(set) {
		if rest := slices.Delete(slices.Clone(set), i, i+1); len(rest) > 0 && holds(rest) {
			set = rest
		}
	}
	return set
}

// A lineup is the tests of some conditions.
type lineup struct {
	Conditions
	// nearest holds their places, nearest to the subject first. One of Before is below zero, counted from its end.
	nearest []int
}

func newLineup(c Conditions) lineup {
	l := lineup{Conditions: c}
	for distance := range max(len(c.Before), len(c.After)) {
		if distance < len(c.Before) {
			l.nearest = append(l.nearest, -1-distance)
		}
		if distance < len(c.After) {
			l.nearest = append(l.nearest, distance)
		}
	}
	return l
}

// only returns the conditions with just the tests at some positions of nearest, or with all but those.
func (l lineup) only(picked []int, keep bool) Conditions {
	c, isPicked := l.Conditions, map[int]bool{}
	for _, i := range picked {
		isPicked[l.nearest[i]] = true
	}
	c.Before, c.After = nil, nil
	for i, test := range l.Before {
		if isPicked[i-len(l.Before)] == keep {
			c.Before = append(c.Before, test)
		}
	}
	for i, test := range l.After {
		if isPicked[i] == keep {
			c.After = append(c.After, test)
		}
	}
	return c
}

// bisect narrows conditions that gave the outcome sought as often as a tally says, and reports whether it made a finding.
// It confirms each answer both ways: the culprits are enough, and the others without them are not.
func (r *runbook) bisect(class Class, c Conditions, t Tally) (found bool) {
	const mostSets, mostSlips = 3, 3
	sought := t.counting(r.seeking == result.Failed)
	rate := float64(sought.Failed) / float64(sought.Runs+1)
	if sought.Rate == 1 { // take it to be certain, until that misleads
		rate = 0.99
	}
	for sets, slips := 0, 0; sets < mostSets && slips < mostSlips && r.live(); {
		l, before := newLineup(c), r.runs
		picked := minimize(len(l.nearest), func(picked []int) bool { return r.probe("3/5, bisecting", l.only(picked, true), rate) })
		r.BisectionRuns += r.runs - before
		var k contrast
		few := l.only(picked, true)
		if picked != nil {
			k = r.contrast("3/5, confirming", few, r.suiteRuns())
		}
		if !k.differs {
			rate, slips = min(rate, 0.8)*0.6, slips+1
			continue
		}
		culprits := slices.Concat(few.Before, few.After)
		r.note(class, few, k.Tally, culprits)
		r.say("Bisecting %d tests took %d runs, and left %s.", len(l.nearest), r.runs-before-k.Runs, strings.Join(names(culprits), " and "))
		if c, sets, found = l.only(picked, false), sets+1, true; r.seeking == result.Passed { // it is known to fail without them
			break
		}
		if len(c.Before)+len(c.After) == 0 || !r.probe("3/5, confirming without them", c, min(rate, 0.8)) {
			r.say("Without that, it passed among the rest.")
			break
		}
	}
	return found
}

// probe reports whether conditions give the outcome sought at a rate, and not at that of the runs alone. By
// Wald's sequential test, it takes one run where the outcome is certain, and more as the two rates near each other.
func (r *runbook) probe(stage string, c Conditions, rate float64) bool {
	const odds, most = 50, 200
	base := max(r.Alone.counting(r.seeking == result.Failed).Rate, 0.002)
	rate = max(rate, (1+19*base)/20)
	var t Tally
	weight := 0.0
	r.repeat(stage+": "+c.String(), c, &t, most, func(o Observation) bool {
		if r.found(o) {
			weight += math.Log(rate / base)
		} else {
			weight += math.Log((1 - rate) / (1 - base))
		}
		return math.Abs(weight) >= math.Log(odds)
	})
	return weight > 0
}
