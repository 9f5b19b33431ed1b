package shard

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// A Split is a plan as one shard follows it.
type Split struct {
	Plan Plan
	// Index is this shard's number, counted from 1.
	Index int
}

// Known says of each unit in the plan whether it is this shard's.
func (s Split) Known() map[string]bool {
	isMine := map[string]bool{}
	for i, allotment := range s.Plan {
		for _, unit := range allotment.Units {
			isMine[unit] = i+1 == s.Index
		}
	}
	return isMine
}

// Turn is this shard's place, from 0, in each round of dealing out the units that the plan lacks.
// The shard with the least work goes first.
func (s Split) Turn() int {
	return slices.Index(s.Plan.lightestFirst(), s.Index-1)
}

// Mine returns, sorted, those of a runner's units that this shard runs. The units that the plan lacks
// are dealt to the shards in turn, in the order of their bytes. The runners' hooks apply the same rule.
func (s Split) Mine(units []string) []string {
	known := s.Known()
	turn := s.Turn()

	var mine []string
	dealt := 0
	for _, unit := range sortedSet(units) {
		isMine, planned := known[unit]
		if !planned {
			isMine = dealt%len(s.Plan) == turn
			dealt++
		}
		if isMine {
			mine = append(mine, unit)
		}
	}
	return mine
}

// Digest identifies the plan together with some lists: the units that it was applied to, and the filters that choose
// among their tests. The order of the lists, and within them, does not matter.
// If all shards have the same digest, then each test belonged to exactly one of them.
func (s Split) Digest(lists ...[]string) string {
	var quotedLists []string
	for _, list := range lists {
		quotedLists = append(quotedLists, fmt.Sprintf("%q", sortedSet(list)))
	}

	hash := sha256.New() // Writing to a hash never fails.
	for _, allotment := range s.Plan {
		_, _ = fmt.Fprintf(hash, "%d %q\n", allotment.Micros, allotment.Units)
	}
	_, _ = fmt.Fprint(hash, sortedSet(quotedLists))
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// sortedSet returns a sorted copy of names, with each name once.
func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
