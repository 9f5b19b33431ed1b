package hunt

import (
	"slices"
	"time"
)

// costs are what a runner spends besides its tests' own time, as far as the sweeps have shown.
type costs struct {
	// quickestStart and slowestStart bound the time that a sweep takes outside its tests.
	quickestStart, slowestStart time.Duration
	// perRound is the runner's time for each further round of a test.
	perRound time.Duration
}

// leastPerRound is taken for the runner's time for a round, where less was measured or nothing yet.
const leastPerRound = 200 * time.Microsecond

func ownTime(units []*test) (total time.Duration) {
	for _, unit := range units {
		total += unit.duration
	}
	return total
}

// learn takes in how long a sweep of a variation took.
func (c *costs) learn(v *variation, took time.Duration) {
	rounds := time.Duration(v.conditions.RoundsInProcess())
	outsideTests := took - rounds*ownTime(v.order)
	if rounds > 1 {
		c.perRound = (outsideTests - c.quickestStart) / (rounds * time.Duration(len(v.order)))
		return
	}

	// Tests that run in parallel add up to more than the sweep took, which leaves nothing for its start.
	const leastShareOfStart = 10
	start := max(outsideTests, took/leastShareOfStart)
	if c.quickestStart == 0 || start < c.quickestStart {
		c.quickestStart = start
	}
	c.slowestStart = max(c.slowestStart, start)
}

// ofRounds returns how long some rounds of a unit take.
func (c *costs) ofRounds(unit *test, rounds int) time.Duration {
	return time.Duration(rounds)*unit.duration + time.Duration(rounds-1)*max(c.perRound, leastPerRound)
}

// of returns how long a sweep of a variation should take.
func (c *costs) of(v *variation) time.Duration {
	total := c.quickestStart
	for _, unit := range v.order {
		total += c.ofRounds(unit, v.conditions.RoundsInProcess())
	}
	return total
}

// countFitting returns how many of some units, from the first on, can have their rounds within a time.
func (c *costs) countFitting(units []*test, rounds int, within time.Duration) int {
	for i, unit := range units {
		within -= c.ofRounds(unit, rounds)
		if within < 0 {
			return i
		}
	}
	return len(units)
}

const (
	// One sweep may take this fraction of the time that is left, so that there is still time to confirm what it shows.
	sweepsInTimeLeft = 3
	// A sweep is taken to hang once it has run hangFactor times as long as it should.
	hangFactor = 10
	// A sweep always gets longestGrace, or that fraction of the budget if it is shorter, since the machine may be busy.
	longestGrace   = 30 * time.Second
	gracesInBudget = 10
)

// cutToFit returns a variation, or as much of its start as there is time to run and to confirm. That may be nil.
func (h *hunt) cutToFit(v *variation) *variation {
	allowed := h.timeLeft()/sweepsInTimeLeft - h.costs.quickestStart
	count := h.costs.countFitting(v.order, v.conditions.RoundsInProcess(), allowed)
	if count == len(v.order) {
		return v
	}

	h.lackedTime = true
	if count == 0 {
		return nil
	}
	return v.of(v.order[:count])
}

// hangLimit returns the time after which a sweep of a variation is taken to hang.
func (h *hunt) hangLimit(v *variation) time.Duration {
	grace := min(longestGrace, h.Budget/gracesInBudget)
	return max(grace, hangFactor*(h.costs.of(v)+h.costs.slowestStart))
}

// limitFor returns the time that a sweep gets. A hang may not use up the time that the finds so far still need.
func (h *hunt) limitFor(v *variation) time.Duration {
	if slices.ContainsFunc(v.order, func(t *test) bool { return t.lastSweep == 0 && t.stops == 0 }) {
		return h.surveyLimit(v)
	}
	generous := max(h.timeLeft()/sweepsInTimeLeft, 2*(h.costs.of(v)+h.costs.slowestStart))
	return min(h.hangLimit(v), generous, h.timeLeft())
}

// surveyLimit returns the time that a sweep gets while nothing is known of its cost.
func (h *hunt) surveyLimit(*variation) time.Duration {
	return h.timeLeft() / sweepsInTimeLeft
}
