package shard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Plan gives each unit that it knows to a shard. A unit is a file, a Go package or a Java class.
//
// Any plan is complete, since a Split deals out the units that it lacks. A stale plan costs only balance.
type Plan []Allotment

// An Allotment is what a plan gives one shard.
type Allotment struct {
	Micros int64    `json:"micros" doc:"How long the shard's tests are expected to take, in microseconds"`
	Units  []string `json:"units"`
}

func (a *Allotment) add(micros int64, units ...string) {
	a.Micros += micros
	a.Units = append(a.Units, units...)
}

// Blank returns a plan for a number of shards that knows no unit.
func Blank(count int) Plan {
	return make(Plan, count)
}

// New returns a plan that spreads units, given with their loads, over a number of shards.
// The units of each step are balanced by themselves, since a job may run only one of the steps.
func New(loads map[string]Load, count int) Plan {
	unitsByStep := map[string][]string{}
	for _, unit := range slices.Sorted(maps.Keys(loads)) {
		step := loads[unit].Step
		unitsByStep[step] = append(unitsByStep[step], unit)
	}

	plan := Blank(count)
	for _, step := range slices.Sorted(maps.Keys(unitsByStep)) {
		// The step's heaviest share goes to the shard that has the least so far.
		shares := divide(unitsByStep[step], loads, count)
		for i, shard := range plan.lightestFirst() {
			plan[shard].add(shares[i].Micros, shares[i].Units...)
		}
	}
	return plan
}

// divide splits units into a number of even shares, and returns the heaviest share first.
func divide(units []string, loads map[string]Load, count int) []Allotment {
	weights := make([]int64, len(units))
	for i, unit := range units {
		weights[i] = loads[unit].Micros
	}

	shares := make([]Allotment, count)
	for i, share := range Balance(weights, count) {
		shares[share].add(weights[i], units[i])
	}
	slices.SortStableFunc(shares, func(a, b Allotment) int { return cmp.Compare(b.Micros, a.Micros) })
	return shares
}

// lightestFirst returns the positions of the plan's shards, from the one with the least work to the one with the most.
func (p Plan) lightestFirst() []int {
	order := positions(len(p))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p[a].Micros, p[b].Micros) })
	return order
}

// Check refuses a plan that a run with a number of shards cannot follow.
func (p Plan) Check(count int) error {
	if len(p) != count {
		return fmt.Errorf("it is for %d shards, and this run has %d", len(p), count)
	}

	seen := map[string]bool{}
	for _, allotment := range p {
		for _, unit := range allotment.Units {
			if seen[unit] {
				return fmt.Errorf("it has %.200q twice", unit)
			}
			seen[unit] = true
		}
	}
	return nil
}

// Size returns how many units the plan knows.
func (p Plan) Size() int {
	units := 0
	for _, allotment := range p {
		units += len(allotment.Units)
	}
	return units
}
