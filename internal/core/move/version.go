package move

import (
	"slices"

	"sickbay/internal/core/outline"
)

// A node is a test, a group or a file, in one version of the repository.
type node struct {
	Spot
	title   string
	isGroup bool
	body    body

	parent   *node
	children []*node
	// partner is the same thing in the other version, once that is known.
	partner *node
}

func (n *node) isFile() bool { return n.parent == nil }

// isDistinctive reports whether a node's code says enough to know it by. A group's does not if none of its tests' does.
func (n *node) isDistinctive() bool {
	if n.isGroup && len(n.children) > 0 {
		return !n.isFile() && slices.ContainsFunc(n.children, (*node).isDistinctive)
	}
	return !n.body.isTrivial()
}

// A version is the changed files, as they were or as they are.
type version struct {
	// nodes has each node after the one around it.
	nodes []*node
	byKey map[string]*node
}

// has reports whether the version has something under the name of a node, which may be the other version's.
func (v *version) has(n *node) bool { return v.byKey[n.key()] != nil }

// add takes in a definition and all within it. Definitions of one name become one node, and so move together or not at all.
func (v *version) add(declared *outline.Definition, file string, parent *node) {
	place := Spot{Scope: declared.Scope, Path: declared.Path, File: file}
	n := v.byKey[place.key()]
	if n == nil {
		n = &node{Spot: place, title: declared.Title, isGroup: declared.IsGroup, parent: parent}
		v.byKey[place.key()] = n
		v.nodes = append(v.nodes, n)
		if parent != nil {
			parent.children = append(parent.children, n)
		}
	}
	n.body = n.body.with(declared.Body)
	for _, child := range declared.Children {
		v.add(child, file, n)
	}
}

// groupBy returns those of some nodes that have a key, by that key.
func groupBy[K comparable](nodes []*node, keyOf func(*node) (K, bool)) map[K][]*node {
	groups := map[K][]*node{}
	for _, n := range nodes {
		if key, has := keyOf(n); has {
			groups[key] = append(groups[key], n)
		}
	}
	return groups
}

// onlyOnes calls visit for each two nodes that are the only ones with some key in their lists, and have no partners yet.
func onlyOnes[K comparable](before, after []*node, keyOf func(*node) (K, bool), visit func(old, present *node)) {
	olds := groupBy(before, keyOf)
	presents := groupBy(after, keyOf)
	for _, old := range before {
		key, has := keyOf(old)
		if !has || len(olds[key]) != 1 || len(presents[key]) != 1 {
			continue
		}
		if present := presents[key][0]; old.partner == nil && present.partner == nil {
			visit(old, present)
		}
	}
}
