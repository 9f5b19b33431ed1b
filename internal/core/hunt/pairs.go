package hunt

import (
	"iter"
	"slices"

	"sickbay/internal/core/result"
)

// ordersCoveringPairs yields orders among which every wanted unit comes directly after every other unit that can share
// its process. Each order keeps the tests of a file, class or block together, since runners do.
//
// The first orders are the rows of a Tuscan square, for all groups at once: n rows make all n members of a group
// neighbours both ways round. The pairs that are left span two groups, and short orders then cover those.
func ordersCoveringPairs(units []*test) iter.Seq[[]*test] {
	return func(yield func([]*test) bool) {
		root := groupTests(units)
		covered := pairSet{}

		for row := range tuscanRows(root.widest()) {
			order := root.leaves(func(members []*group) []*group { return tuscanRow(members, row) })
			order = wantedWithPredecessors(order)
			if covered.addAll(order) && !yield(testsOf(order)) {
				return
			}
		}

		leaves := root.leaves(asTheyAre)
		for turn := 0; ; turn++ {
			// Each order starts its search elsewhere, so that a hunt that ends early has not dwelt on the first tests.
			first := turn % max(len(leaves), 1)
			order := covered.chainOfNewPairs(slices.Concat(leaves[first:], leaves[:first]))
			if !covered.addAll(order) || !yield(testsOf(order)) {
				return
			}
		}
	}
}

// tuscanRows returns how many rows cover the pairs of some members. An odd number is filled up with a blank member.
func tuscanRows(members int) int {
	return members + members%2
}

// tuscanRow returns some members in the order of one row of their square. Row 0 is 0, 1, n-1, 2, n-2 and so on, which
// has each step between neighbours exactly once. Every later row adds 1 to each place, so it has new pairs only.
func tuscanRow(members []*group, row int) []*group {
	size := tuscanRows(len(members))
	var arranged []*group
	for place := range size {
		offset := (place + 1) / 2
		if place%2 == 0 {
			offset = size - offset
		}
		if i := (row + offset) % size; i < len(members) {
			arranged = append(arranged, members[i])
		}
	}
	return arranged
}

// wantedWithPredecessors cuts an order down to the wanted tests, each with the one that is directly before it.
func wantedWithPredecessors(order []*group) []*group {
	var kept []*group
	for i, leaf := range order {
		precedesWanted := i+1 < len(order) && order[i+1].test.wanted
		if leaf.test.wanted || precedesWanted {
			kept = append(kept, leaf)
		}
	}
	return kept
}

// A pairSet holds the pairs of tests that have been neighbours.
type pairSet map[[2]*group]bool

// lacks reports whether one test has yet to run directly before another.
func (s pairSet) lacks(first, second *group) bool {
	return first != second && second.test.wanted && canShareProcess(first.test, second.test) && !s[[2]*group{first, second}]
}

func canShareProcess(a, b *test) bool {
	isOtherPackage := a.ref.Style == result.StyleGo && a.ref.Scope != b.ref.Scope
	return a.ref.Project == b.ref.Project && !isOtherPackage
}

// addAll adds the pairs of an order, and reports whether any was lacking.
func (s pairSet) addAll(order []*group) (anyNew bool) {
	for i := 1; i < len(order); i++ {
		if s.lacks(order[i-1], order[i]) {
			s[[2]*group{order[i-1], order[i]}] = true
			anyNew = true
		}
	}
	return anyNew
}

// chainOfNewPairs returns an order of some of the tests that has as many lacking pairs as a greedy choice gives.
func (s pairSet) chainOfNewPairs(available []*group) []*group {
	var order []*group
	for {
		next := s.nextLinks(order, available)
		if next == nil {
			return order
		}
		for _, leaf := range next {
			left := outermostLeft(order, leaf)
			available = slices.DeleteFunc(available, func(other *group) bool { return other == leaf || left.contains(other) })
			order = append(order, leaf)
		}
	}
}

// nextLinks returns a test that makes a new pair with the end of an order, or else two that make one, or else nil.
func (s pairSet) nextLinks(order, available []*group) []*group {
	if len(order) > 0 {
		last := order[len(order)-1]
		if i := slices.IndexFunc(available, func(next *group) bool { return s.lacks(last, next) }); i >= 0 {
			return []*group{available[i]}
		}
	}

	for _, second := range available {
		if !second.test.wanted {
			continue
		}
		for _, first := range available {
			if s.lacks(first, second) && !outermostLeft(order, first).contains(second) {
				return []*group{first, second}
			}
		}
	}
	return nil
}

// outermostLeft returns the largest group that an order leaves for good by going on to a test, or nil if it is empty.
func outermostLeft(order []*group, next *group) *group {
	if len(order) == 0 {
		return nil
	}
	left := order[len(order)-1]
	for !left.parent.contains(next) {
		left = left.parent
	}
	return left
}
