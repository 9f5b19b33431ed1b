package shard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Plan gives each unit that it knows a shard. A unit is a file, a Go package or a Java class.
//
// Any plan is complete, since a Split deals out the units that it lacks. A stale one costs only balance.
type Plan []Allotment

// An Allotment is what a plan gives one shard.
type Allotment struct {
	Micros int64    `json:"micros" doc:"How long its tests are expected to take"`
	Units  []string `json:"units"`
}

// Blank returns the plan that knows no unit.
func Blank(count int) Plan { return make(Plan, count) }

// A Load is how long a unit takes, and the command that runs it.
type Load struct {
	Step   string
	Micros int64
}

// New returns a plan for some units. Each step is balanced by itself, since a job may run only one of them.
func New(loads map[string]Load, count int) Plan {
	steps := map[string][]string{}
	for _, unit := range slices.Sorted(maps.Keys(loads)) {
		steps[loads[unit].Step] = append(steps[loads[unit].Step], unit)
	}
	plan := Blank(count)
	for _, step := range slices.Sorted(maps.Keys(steps)) {
		units := steps[step]
		weights := make([]int64, len(units))
		for i, unit := range units {
			weights[i] = loads[unit].Micros
		}
		bins := Blank(count)
		for i, bin := range Balance(weights, count) {
			bins[bin].add(Allotment{weights[i], units[i : i+1]})
		}
		slices.SortStableFunc(bins, func(a, b Allotment) int { return cmp.Compare(b.Micros, a.Micros) })
		for i, lightest := range plan.lightestFirst() {
			plan[lightest].add(bins[i])
		}
	}
	return plan
}

func (s *Allotment) add(more Allotment) {
	s.Micros, s.Units = s.Micros+more.Micros, append(s.Units, more.Units...)
}

// lightestFirst returns the positions of the shares.
func (p Plan) lightestFirst() []int {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p[a].Micros, p[b].Micros) })
	return order
}

// Check refuses a plan that so many shards cannot follow.
func (p Plan) Check(count int) error {
	if len(p) != count {
		return fmt.Errorf("it is for %d shards, and this run has %d", len(p), count)
	}
	seen := map[string]bool{}
	for _, share := range p {
		for _, unit := range share.Units {
			if seen[unit] {
				return fmt.Errorf("it has %.200q twice", unit)
			}
			seen[unit] = true
		}
	}
	return nil
}

// Size returns how many units the plan knows.
func (p Plan) Size() (units int) {
	for _, share := range p {
		units += len(share.Units)
	}
	return units
}
