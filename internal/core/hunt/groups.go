package hunt

import (
	"strings"

	"sickbay/internal/core/result"
)

// A group is tests that a runner keeps together: a suite, a file, or a class or block in it. A single test is one too.
type group struct {
	parent  *group
	members []*group
	// test is set in a group that is a single test.
	test *test
}

// groupTests returns the group of some units, whose members are their files. Each group has the place of its first test.
func groupTests(units []*test) *group {
	root := &group{}
	byName := map[string]*group{}
	for _, unit := range units {
		parent := root
		var name strings.Builder
		for _, title := range groupTitles(unit) {
			name.WriteString(title + "\x00")
			if byName[name.String()] == nil {
				byName[name.String()] = parent.addMember(nil)
			}
			parent = byName[name.String()]
		}
		parent.addMember(unit)
	}
	return root
}

// groupTitles names the groups that a unit is in, from its file inward.
func groupTitles(unit *test) []string {
	titles := []string{unit.ref.Project + "\x00" + unit.ref.Scope}
	if unit.ref.Style == result.StyleGo {
		return titles
	}
	return append(titles, unit.ref.Path[:len(unit.ref.Path)-1]...)
}

func (g *group) addMember(t *test) *group {
	member := &group{parent: g, test: t}
	g.members = append(g.members, member)
	return member
}

// leaves returns the single tests of a group, with the members of every group within it in the order that arrange gives.
func (g *group) leaves(arrange func(members []*group) []*group) []*group {
	if g.test != nil {
		return []*group{g}
	}
	var all []*group
	for _, member := range arrange(g.members) {
		all = append(all, member.leaves(arrange)...)
	}
	return all
}

func asTheyAre(members []*group) []*group { return members }

func (g *group) inOrder() []*test {
	return testsOf(g.leaves(asTheyAre))
}

func testsOf(leaves []*group) []*test {
	var tests []*test
	for _, leaf := range leaves {
		tests = append(tests, leaf.test)
	}
	return tests
}

// parts returns the groups within a group, the outer ones first. It leaves out any that is all of its parent.
func (g *group) parts() []*group {
	var parts []*group
	for waiting := []*group{g}; len(waiting) > 0; waiting = waiting[1:] {
		members := waiting[0].members
		waiting = append(waiting, members...)
		if len(members) > 1 {
			parts = append(parts, members...)
		}
	}
	return parts
}

// widest returns the most members that the group, or any within it, has.
func (g *group) widest() int {
	most := len(g.members)
	for _, member := range g.members {
		most = max(most, member.widest())
	}
	return most
}

func (g *group) contains(inner *group) bool {
	for ; inner != nil; inner = inner.parent {
		if inner == g {
			return true
		}
	}
	return false
}
