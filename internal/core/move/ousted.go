package move

import "slices"

// Git shows no rename where another file has taken the old name, and a test that was edited on its way has other code.
// If such a test went unfound, its rules would stay behind and excuse the test that has its name now.

// pairOusted pairs each test whose name has gone to other code with the one new test that it can have become.
func (f *finder) pairOusted() {
	ousted := slices.DeleteFunc(slices.Clone(f.before.nodes), func(old *node) bool { return !f.isOusted(old) })
	if len(ousted) == 0 {
		return
	}
	arrivals := slices.DeleteFunc(slices.Clone(f.after.nodes), func(n *node) bool {
		return n.isGroup || n.partner != nil || f.before.has(n)
	})

	heirs := map[*node][]*node{}
	claims := map[*node]int{}
	for _, old := range ousted {
		for _, present := range arrivals {
			if mayBeHeir(old, present) {
				heirs[old] = append(heirs[old], present)
				claims[present]++
			}
		}
	}
	for old, candidates := range heirs {
		if len(candidates) == 1 && claims[candidates[0]] == 1 {
			pair(old, candidates[0])
		}
	}
}

// isOusted reports whether a test has no partner, and what has its name now is no edit of it.
func (f *finder) isOusted(old *node) bool {
	occupant := f.after.byKey[old.key()]
	return !old.isGroup && old.partner == nil && occupant != nil && !old.body.couldBecome(occupant.body)
}

// mayBeHeir reports whether a new test has enough of an old one's code. Under another title, that is all of it.
// A test that could be any is known only by its title and its neighbours.
func mayBeHeir(old, present *node) bool {
	switch {
	case !old.isDistinctive():
		return titleAndCode(old) == titleAndCode(present) && haveSameTests(old.parent, present.parent)
	case old.title == present.title:
		return old.body.couldBecome(present.body)
	default:
		return old.body.isWhollyIn(present.body)
	}
}

// haveSameTests reports whether two groups or files hold the same titles with the same code.
func haveSameTests(a, b *node) bool {
	return slices.EqualFunc(a.children, b.children, func(x, y *node) bool { return titleAndCode(x) == titleAndCode(y) })
}
