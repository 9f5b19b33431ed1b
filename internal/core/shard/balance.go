// Package shard divides a suite among jobs, so that they end at about the same time. It does no I/O.
package shard

import (
	"cmp"
	"slices"
)

const (
	// mostSwaps bounds the swaps that improve a packing.
	mostSwaps = 200
	// mostItemsToSwap is the most items for which swaps are tried.
	// With more, the first packing is close to even already, and looking for a swap would be slow.
	mostItemsToSwap = 2000
)

// Balance spreads weights over a number of bins as evenly as it can, and returns the bin of each, from 0.
// The same input gives the same answer.
func Balance(weights []int64, bins int) []int {
	heaviestFirst := positions(len(weights))
	slices.SortStableFunc(heaviestFirst, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })

	packed := packing{items: make([][]item, bins), loads: make([]int64, bins)}
	for _, position := range heaviestFirst {
		// A weight counts for at least 1, so that weightless items are spread too.
		packed.addToLightest(item{position: position, weight: max(weights[position], 1)})
	}

	// Where each bin has only a few items, that can leave the heaviest bin a third heavier than it need be.
	if len(weights) <= mostItemsToSwap {
		packed.improveBySwaps()
	}

	binOf := make([]int, len(weights))
	for bin, items := range packed.items {
		for _, packedItem := range items {
			binOf[packedItem.position] = bin
		}
	}
	return binOf
}

// positions returns the numbers from 0 to count-1, to be sorted in place of the things that they stand for.
func positions(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

// An item is a weight, with its position in the input.
type item struct {
	position int
	weight   int64
}

// A packing holds the items in each bin, and the sum of their weights.
type packing struct {
	items [][]item
	loads []int64
}

func (p *packing) addToLightest(added item) {
	lightest := slices.Index(p.loads, slices.Min(p.loads))
	p.items[lightest] = append(p.items[lightest], added)
	p.loads[lightest] += added.weight
}

// A swap exchanges an item of the heaviest bin for a lighter item of another bin.
type swap struct {
	heavier, lighter *item
	otherBin         int
	// gain is by how much the greater of the two bins' loads falls.
	gain int64
}

// improveBySwaps lightens the heaviest bin, one swap at a time, until no swap helps.
func (p *packing) improveBySwaps() {
	for range mostSwaps {
		heaviest := slices.Index(p.loads, slices.Max(p.loads))
		best := p.bestSwap(heaviest)
		if best.gain == 0 {
			return
		}

		moved := best.heavier.weight - best.lighter.weight
		p.loads[heaviest] -= moved
		p.loads[best.otherBin] += moved
		*best.heavier, *best.lighter = *best.lighter, *best.heavier
	}
}

// bestSwap returns the swap with the greatest gain for the heaviest bin. Its gain is 0 if no swap helps.
func (p *packing) bestSwap(heaviest int) swap {
	var best swap
	ownItems := p.items[heaviest]
	for bin, otherItems := range p.items {
		gap := p.loads[heaviest] - p.loads[bin]
		for i, own := range ownItems {
			for j, other := range otherItems {
				moved := own.weight - other.weight
				if gain := min(moved, gap-moved); gain > best.gain {
					best = swap{heavier: &ownItems[i], lighter: &otherItems[j], otherBin: bin, gain: gain}
				}
			}
		}
	}
	return best
}
