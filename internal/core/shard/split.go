package shard

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// A Split is a plan as one shard follows it.
type Split struct {
	Plan Plan
	// Index counts from 1.
	Index int
}

// Known says of each unit in the plan whether it is this shard's.
func (s Split) Known() map[string]bool {
	known := map[string]bool{}
	for i, share := range s.Plan {
		for _, unit := range share.Units {
			known[unit] = i+1 == s.Index
		}
	}
	return known
}

// Turn is this shard's place, from 0, in each round of dealing. The lightest goes first.
func (s Split) Turn() int { return slices.Index(s.Plan.lightestFirst(), s.Index-1) }

// Mine returns, sorted, those of a runner's units that this shard runs. The ones that
// the plan lacks are dealt round in the order of their bytes. Hooks apply the same rule.
func (s Split) Mine(units []string) (mine []string) {
	known, turn, dealt := s.Known(), s.Turn(), 0
	for _, unit := range distinct(units) {
		ours, planned := known[unit]
		if !planned {
			ours = dealt%len(s.Plan) == turn
			dealt++
		}
		if ours {
			mine = append(mine, unit)
		}
	}
	return mine
}

// Digest identifies the plan, and some lists in any order: of the units that it was applied to, and of
// the filters that choose among their tests. If all shards have the same one, each test was exactly one's.
func (s Split) Digest(lists ...[]string) string {
	var texts []string
	for _, units := range lists {
		texts = append(texts, fmt.Sprintf("%q", distinct(units)))
	}
	hash := sha256.New()
	for _, share := range s.Plan {
		_, _ = fmt.Fprintf(hash, "%d %q\n", share.Micros, share.Units)
	}
	_, _ = fmt.Fprint(hash, distinct(texts))
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
