package health

import (
	"maps"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// LeastBuildsOfFamily is in how many trusted builds a name must have been new, before it is taken to be generated.
const LeastBuildsOfFamily = 5

// A OneOff is a test, in one project, that only one build has had.
type OneOff struct {
	// Test is under its lasting name.
	result.Test
	Project string
	// Build numbers that build. Later builds have higher numbers.
	Build   int
	Trusted bool
}

// A Family is one test whose name is generated in a form that only its history gives away.
type Family struct {
	// Name has result.GeneratedMark for each part that changes.
	Name string
	// Members are positions among the one-offs, in the order of their builds.
	Members []int
	// Builds is how many trusted builds have had a member.
	Builds int
}

// Families returns the families among all of a history's one-offs. A family is the names of one scope and project that differ
// only in numbers, times, UUIDs and the like. A stable parameter set comes in many builds, so it is no one-off and in no family.
func Families(oneOffs []OneOff) []Family {
	f := familyFinder{oneOffs: oneOffs, shapes: make([]shape, len(oneOffs))}
	var positions []int
	for i, oneOff := range oneOffs {
		f.shapes[i] = shapeOf(oneOff.Name())
		if len(f.shapes[i].values) > 0 {
			positions = append(positions, i)
		}
	}
	slices.SortStableFunc(positions, func(a, b int) int { return oneOffs[a].Build - oneOffs[b].Build })

	var families []Family
	for _, alike := range groupBy(positions, f.keyOfShape) {
		families = append(families, f.familiesAmong(alike)...)
	}
	return families
}

// AdviceOnGenerated says, in sentences, what to do about a family, given one of its members.
func AdviceOnGenerated(member result.Test) string {
	const advice = "No rule can name it. Take the part that changes out of its title, and log that instead."
	if parent, hasParent := member.Parent(); hasParent {
		return advice + " Until then, a rule for " + parent.Name() + " covers it."
	}
	return advice + " Until then, it can be quarantined by a tag."
}

// A familyFinder has some one-offs, and the shape of each one's name. Its methods take positions in the order of their builds.
type familyFinder struct {
	oneOffs []OneOff
	shapes  []shape
}

type shapeKey struct {
	scope, project, text string
	ordinal              int32
}

func (f familyFinder) keyOfShape(position int) shapeKey {
	oneOff := &f.oneOffs[position]
	text := strings.Join(f.shapes[position].texts, "\x00")
	return shapeKey{scope: oneOff.Scope, project: oneOff.Project, text: text, ordinal: oneOff.Ordinal}
}

// familiesAmong divides one-offs of one shape by the values that stay, as "v1" and "v2" do in "v1 takes order 8271".
func (f familyFinder) familiesAmong(alike []int) []Family {
	if len(alike) < LeastBuildsOfFamily {
		return nil
	}
	changes := f.changingValues(alike)
	nameOf := func(position int) string { return f.shapes[position].masked(changes) }

	var families []Family
	for _, members := range groupBy(alike, nameOf) {
		members = f.withoutCrowdedBuilds(members)
		if builds := len(f.trustedBuilds(members)); builds >= LeastBuildsOfFamily {
			families = append(families, Family{Name: nameOf(members[0]), Members: members, Builds: builds})
		}
	}
	return families
}

// changingValues reports, for each value of a shape, whether it has been more things than any one build has had.
func (f familyFinder) changingValues(alike []int) []bool {
	builds := f.trustedBuilds(alike)
	changes := make([]bool, len(f.shapes[alike[0]].values))
	for place := range changes {
		inAll := map[string]bool{}
		mostInOne := 0
		for _, build := range builds {
			inOne := map[string]bool{}
			for _, position := range build {
				inOne[f.shapes[position].values[place]] = true
			}
			mostInOne = max(mostInOne, len(inOne))
			maps.Copy(inAll, inOne)
		}
		changes[place] = len(inAll) > mostInOne
	}
	return changes
}

// withoutCrowdedBuilds leaves out each build that has more members than the trusted builds before the last had.
// One of those may be a stable test that has only just been written.
func (f familyFinder) withoutCrowdedBuilds(members []int) []int {
	trusted := f.trustedBuilds(members)
	usual := 0
	for _, build := range trusted[:max(len(trusted)-1, 0)] {
		usual = max(usual, len(build))
	}
	isCrowded := func(build []int) bool { return len(build) > usual }
	return slices.Concat(slices.DeleteFunc(groupBy(members, f.buildOf), isCrowded)...)
}

// trustedBuilds returns the members of each trusted build.
func (f familyFinder) trustedBuilds(members []int) [][]int {
	isUntrusted := func(build []int) bool { return !f.oneOffs[build[0]].Trusted }
	return slices.DeleteFunc(groupBy(members, f.buildOf), isUntrusted)
}

func (f familyFinder) buildOf(position int) int { return f.oneOffs[position].Build }

// groupBy returns the positions that share each key, in the order in which they come.
func groupBy[Key comparable](positions []int, keyOf func(int) Key) (groups [][]int) {
	groupOf := map[Key]int{}
	for _, position := range positions {
		key := keyOf(position)
		group, exists := groupOf[key]
		if !exists {
			group = len(groups)
			groupOf[key] = group
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], position)
	}
	return groups
}
