// Package shard divides a suite among jobs, so that they end at about the same time. It does no I/O.
package shard

import (
	"cmp"
	"slices"
)

// Balance returns the bin, from 0, of each weight. The same input gives the same answer.
func Balance(weights []int64, bins int) []int {
	order := make([]int, len(weights))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })

	// Heaviest first, each to the lightest bin. A weight counts for at least 1, so that weightless ones are spread too.
	p := packing{items: make([][]item, bins), loads: make([]int64, bins)}
	for _, i := range order {
		p.put(slices.Index(p.loads, slices.Min(p.loads)), item{i, max(weights[i], 1)})
	}
	// That can be a third over where each bin has only a few. With many it is close already, and this would be slow.
	for rounds := 200; rounds > 0 && len(weights) <= 2000 && p.relieve(); {
		rounds--
	}

	of := make([]int, len(weights))
	for bin, items := range p.items {
		for _, it := range items {
			of[it.position] = bin
		}
	}
	return of
}

type item struct {
	position int
	weight   int64
}

type packing struct {
	items [][]item
	loads []int64
}

func (p *packing) put(bin int, it item) {
	p.items[bin], p.loads[bin] = append(p.items[bin], it), p.loads[bin]+it.weight
}

// relieve makes the swap that most lightens the heaviest bin, and reports whether there was one.
func (p *packing) relieve() bool {
	heaviest := slices.Index(p.loads, slices.Max(p.loads))
	var gain int64
	var other int
	var mine, theirs *item
	for bin, items := range p.items {
		gap := p.loads[heaviest] - p.loads[bin]
		for i, a := range p.items[heaviest] {
			for j, b := range items {
				if moved := a.weight - b.weight; min(moved, gap-moved) > gain {
					gain, other, mine, theirs = min(moved, gap-moved), bin, &p.items[heaviest][i], &items[j]
				}
			}
		}
	}
	if gain > 0 {
		p.loads[heaviest] -= mine.weight - theirs.weight
		p.loads[other] += mine.weight - theirs.weight
		*mine, *theirs = *theirs, *mine
	}
	return gain > 0
}
