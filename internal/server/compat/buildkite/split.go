package buildkite

import (
	"slices"

	"sickbay/internal/core/shard"
)

// bundle gathers the units that must go to one node, and keeps their order. Two things tie examples together:
//   - Examples of one path, as from a loop, would all run wherever any of them was sent.
//   - Namesakes in a file are told apart by their order, so each would be the first in its node's report.
func bundle(units []unit) [][]unit {
	groups := newGrouping(len(units))
	firstOfPath := map[string]int{}
	firstOfName := map[exampleInSource]int{}
	for i, u := range units {
		if u.isExample() {
			name := exampleInSource{source: u.fileOfExample(), key: u.key().String()}
			groups.join(i, firstWith(firstOfPath, u.Path, i))
			groups.join(i, firstWith(firstOfName, name, i))
		}
	}

	bundles := make([][]unit, len(units))
	for i, u := range units {
		first := groups.firstMember(i)
		bundles[first] = append(bundles[first], u)
	}
	return slices.DeleteFunc(bundles, func(b []unit) bool { return b == nil })
}

// firstWith returns the first index that had a key, and notes i as that if the key is new.
func firstWith[Key comparable](firsts map[Key]int, key Key, i int) int {
	if first, seen := firsts[key]; seen {
		return first
	}
	firsts[key] = i
	return i
}

// A grouping is a union-find over indexes. Each index leads to an earlier member of its group, and the first to itself.
type grouping []int

// newGrouping returns a grouping in which each index is alone.
func newGrouping(size int) grouping {
	g := make(grouping, size)
	for i := range g {
		g[i] = i
	}
	return g
}

func (g grouping) firstMember(i int) int {
	for g[i] != i {
		i = g[i]
	}
	return i
}

func (g grouping) join(i, j int) {
	a := g.firstMember(i)
	b := g.firstMember(j)
	g[max(a, b)] = min(a, b)
}

// divide deals bundles out to nodes, so that each node takes about as long.
// Bundles that take no time are left out of the balance and dealt in turn, so that they move nothing else.
func divide(bundles [][]unit, nodeCount int) [][]unit {
	var weights []int64
	for _, b := range bundles {
		if millis := totalMillis(b); millis > 0 {
			weights = append(weights, millis)
		}
	}
	balancedNodes := shard.Balance(weights, nodeCount)

	nodes := make([][]unit, nodeCount)
	for i, b := range bundles {
		node := i % nodeCount
		if totalMillis(b) > 0 {
			node = balancedNodes[0]
			balancedNodes = balancedNodes[1:]
		}
		nodes[node] = append(nodes[node], b...)
	}
	return nodes
}

// fewestNodes returns how many nodes, up to a limit, it takes to end within a time, or as soon as the longest bundle allows.
func fewestNodes(bundles [][]unit, limit int, targetMillis int64) int {
	var total int64
	for _, b := range bundles {
		total += totalMillis(b)
		targetMillis = max(targetMillis, totalMillis(b))
	}
	missesTarget := func(node []unit) bool { return totalMillis(node) > targetMillis }

	// No division can do with fewer nodes than a perfect one.
	count := int(total / max(targetMillis, 1))
	count = min(max(count, 1), limit)
	for count < limit && slices.ContainsFunc(divide(bundles, count), missesTarget) {
		// The stride grows where there are many nodes, since each try is a whole division.
		stride := 1 + count/16
		count = min(count+stride, limit)
	}
	return count
}
