package move

import (
	"path"
	"slices"

	"sickbay/internal/core/outline"
	"sickbay/internal/core/result"
)

// A FileChange is a file that differs between two versions. One side has no name if the file was added or deleted.
// The names differ if git takes it for a rename.
type FileChange struct{ Before, After outline.File }

// Find returns the moves that some changed files show. Where two readings are possible, it finds none.
func Find(changes []FileChange) Set {
	f := newFinder(changes)
	f.pairByBody()
	f.pairRenamedFiles()
	f.pairGroupsOfPairs()
	f.pairWithinPairs()
	f.pairOusted()
	return f.moves()
}

// A finder pairs the nodes of two versions, by the strongest evidence first.
type finder struct {
	changes       []FileChange
	before, after version
	// copies holds the tests that are new in files which git takes for no rename, by title and code.
	copies map[likeness][]*node
}

// A likeness is what two nodes may have in common. A field that is not compared is left empty.
type likeness struct {
	isGroup     bool
	title, code string
}

func titleAndCode(n *node) likeness {
	return likeness{isGroup: n.isGroup, title: n.title, code: n.body.text}
}

func newFinder(changes []FileChange) *finder {
	f := &finder{changes: changes, before: version{byKey: map[string]*node{}}, after: version{byKey: map[string]*node{}}}
	renamedTo := map[string]bool{}
	for _, change := range changes {
		old, isOldRead := outline.Read(change.Before)
		present, isPresentRead := outline.Read(change.After)
		hasBothSides := change.Before.Name != "" && change.After.Name != ""
		if hasBothSides && isOldRead != isPresentRead { // Its tests would all seem to have come or gone.
			continue
		}
		if change.Before.Name != "" {
			f.before.add(old, change.Before.Name, nil)
		}
		if change.After.Name != "" {
			f.after.add(present, change.After.Name, nil)
		}
		renamedTo[change.After.Name] = change.isRename()
	}

	f.copies = groupBy(f.after.nodes, func(n *node) (likeness, bool) {
		return titleAndCode(n), !n.isGroup && !f.before.has(n) && !renamedTo[n.File]
	})
	return f
}

func (c FileChange) isRename() bool {
	return c.Before.Name != "" && c.After.Name != "" && c.Before.Name != c.After.Name
}

func pair(old, present *node) {
	old.partner = present
	present.partner = old
}

// isFree reports whether two nodes have no partners, and the name of the one went as that of the other came.
func (f *finder) isFree(old, present *node) bool {
	return old.partner == nil && present.partner == nil && !f.after.has(old) && !f.before.has(present)
}

// pairByBody pairs the nodes that alone have some code on each side, or that alone have it under their title.
func (f *finder) pairByBody() {
	code := func(n *node) (likeness, bool) {
		return likeness{isGroup: n.isGroup, code: n.body.text}, n.isDistinctive()
	}
	both := func(n *node) (likeness, bool) { return titleAndCode(n), n.isDistinctive() }
	oldCode := groupBy(f.before.nodes, code)

	pairUnlessCopied := func(old, present *node) {
		occupant := f.after.byKey[old.key()]
		if occupant == present || f.isFree(old, present) {
			pair(old, present)
			return
		}
		if old.isGroup {
			return
		}
		// What has the old name now is the old test, which was copied, if it has only grown and is no other test's code.
		remains := occupant != nil && old.body.isWhollyIn(occupant.body) && oldCode[likeness{code: occupant.body.text}] == nil
		if !remains {
			pair(old, present)
		}
	}
	onlyOnes(f.before.nodes, f.after.nodes, code, pairUnlessCopied)
	onlyOnes(f.before.nodes, f.after.nodes, both, pairUnlessCopied)
}

// pairRenamedFiles takes git's word for a rename, unless git had to choose among files with the same text.
// Such a file is still known by its own name, as when a folder moves.
func (f *finder) pairRenamedFiles() {
	type twinKey struct {
		isAfter        bool
		text, baseName string
	}
	twins := map[twinKey]int{}
	for _, c := range f.changes {
		for side, file := range []outline.File{c.Before, c.After} {
			if file.Name != "" && c.Before.Name != c.After.Name {
				twins[twinKey{isAfter: side == 1, text: file.Text}]++
				twins[twinKey{isAfter: side == 1, text: file.Text, baseName: path.Base(file.Name)}]++
			}
		}
	}
	isOnlyChoice := func(c FileChange, baseName string) bool {
		return twins[twinKey{text: c.Before.Text, baseName: baseName}] == 1 &&
			twins[twinKey{isAfter: true, text: c.After.Text, baseName: baseName}] == 1
	}

	for _, c := range f.changes {
		old := f.before.byKey[keyOf(c.Before.Name, nil)]
		present := f.after.byKey[keyOf(c.After.Name, nil)]
		if c.isRename() && old != nil && (isOnlyChoice(c, "") || isOnlyChoice(c, path.Base(c.Before.Name))) {
			pair(old, present)
		}
	}
}

// pairGroupsOfPairs pairs a group that went with one that came, if all that is known to have left the one is in the other,
// and nothing there came from elsewhere. So it goes for a renamed class, or a test whose subtests kept their code.
func (f *finder) pairGroupsOfPairs() {
	for _, old := range slices.Backward(f.before.nodes) {
		present := destination(old)
		if present != nil && destination(present) == old && old.isFile() == present.isFile() && f.isFree(old, present) {
			pair(old, present)
		}
	}
}

// destination returns the one node that holds the partners of a node's children, or nil.
func destination(n *node) *node {
	var only *node
	for _, child := range n.children {
		if child.partner == nil {
			continue
		}
		if only != nil && only != child.partner.parent {
			return nil
		}
		only = child.partner.parent
	}
	return only
}

// pairWithinPairs pairs what has the same title in two nodes that are one, or the same but for tags.
func (f *finder) pairWithinPairs() {
	title := func(n *node) (likeness, bool) { return likeness{isGroup: n.isGroup, title: n.title}, true }
	untagged := func(n *node) (likeness, bool) {
		words, _ := n.splitTags()
		return likeness{isGroup: n.isGroup, title: words}, words != "" && (!f.before.has(n) || !f.after.has(n))
	}

	for _, outer := range f.before.nodes {
		counterpart := outer.partner
		if counterpart == nil {
			counterpart = f.after.byKey[outer.key()]
		}
		if counterpart == nil {
			continue
		}

		onlyOnes(outer.children, counterpart.children, title, f.pairIfEdited)
		onlyOnes(outer.children, counterpart.children, untagged, func(old, present *node) {
			if old.title != present.title && hasOnlyGainedOrLostTags(old, present) && f.isFree(old, present) {
				pair(old, present)
			}
		})
		if outer.isFile() {
			onlyOnes(outer.children, counterpart.children, isNamedAfterFile, f.pairIfEdited)
		}
	}
}

// pairIfEdited pairs two nodes in the same spot, unless one is another test under the same title, or has a rival.
func (f *finder) pairIfEdited(old, present *node) {
	hasRival := slices.ContainsFunc(f.copies[titleAndCode(old)], func(other *node) bool {
		return other != present && other.partner == nil
	})
	if f.isFree(old, present) && !hasRival && (old.isGroup || old.body.couldBecome(present.body)) {
		pair(old, present)
	}
}

// isNamedAfterFile picks the class that has to change its name when its file does.
func isNamedAfterFile(n *node) (struct{}, bool) {
	return struct{}{}, n.isGroup && n.title+path.Ext(n.File) == path.Base(n.File)
}

// splitTags returns the words of a node's title without its tags, and those tags.
func (n *node) splitTags() (words string, tags []string) {
	if path.Ext(n.File) == ".go" {
		return splitTags(result.StyleGo, n.title)
	}
	return splitTags(result.StyleArrow, n.title)
}

func hasOnlyGainedOrLostTags(old, present *node) bool {
	_, before := old.splitTags()
	_, after := present.splitTags()
	return isFewerOf(after, before) || isFewerOf(before, after)
}

// moves returns the fewest moves that say what became of each node.
func (f *finder) moves() Set {
	var set Set
	for _, old := range f.before.nodes {
		asCase := result.Case{Scope: old.Scope, Path: old.Path}
		outer, isCarried := innermost(set.byFrom, asCase)
		isCarried = isCarried && outer.To != nil

		present := old.partner
		if present == nil || present.key() == old.key() {
			if isCarried {
				set.add(Move{From: old.Spot})
			}
			continue
		}

		m := Move{From: old.Spot, To: &present.Spot, NameTaken: f.after.has(old), Displaces: f.before.has(present)}
		if isCarried && m.NameTaken == outer.NameTaken && m.Displaces == outer.Displaces {
			if carried := carry(asCase, outer.From, *outer.To); keyOf(carried.Scope, carried.Path) == present.key() {
				continue
			}
		}
		set.add(m)
	}
	return set
}
