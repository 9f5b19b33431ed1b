package promisetest

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
)

// The words that failures say. A guard matches the first and not the second.
const (
	flakeWords = "FLAKE"
	faultWords = "REAL BUG"
)

var testTitles = []string{
	"saves", "loads", "adds an item", "refunds", "ships", "totals", "sorts", "prints", "GET /users", "a.c (net)", "total [eur]",
	"crème brûlée", "日本語", "costs $5 + tax*", "this|that", `says "hi"`, "a > b", "path::to", "order #12",
	`back\slash`, "one, two",
}

var groupTitles = []string{"cart", "checkout", "when empty", "routes", "stock", "search", "prices", "v1.2 (old)", "users", "mail"}

// A drawing is a project while it is being drawn.
type drawing struct {
	*Project
	random *rand.Rand
	can    abilities

	unusedTests, unusedGroups []string
	// ordinary holds the tests that no entry picks and that are sure to run when nothing fails.
	ordinary []Place
	// flake is the flaky test that faults hide behind, and cue is the step by which it fails.
	flake Entry
	cue   Step
	// ordered is set once the project relies on the order of its tests.
	ordered bool
	// fragile is set if the fault shows only beside the flaky test, so that nothing else may cut the run short.
	fragile bool
}

// Draw returns the project that a seed stands for under a runner.
// It has at most one real fault, since an obvious failure would mask a subtle one.
func Draw(runner Runner, seed uint64) *Project {
	name := fnv.New64a()
	name.Write([]byte(runner.Name))
	d := &drawing{Project: &Project{}, random: rand.New(rand.NewPCG(seed, name.Sum64())), can: runner.can}
	d.unusedTests = shuffled(d, testTitles)
	d.unusedGroups = shuffled(d, groupTitles)
	d.Style = d.random.IntN(3)

	d.drawMode()
	d.drawFiles()
	d.flake, d.cue = d.drawFlake(d.Files[0])
	if d.chance(68) {
		d.plantFault()
	}
	d.addDecoys()
	d.drawCommand()
	d.drawGroupKinds()
	d.drawTimeout()
	return d.Project
}

func (d *drawing) chance(percent int) bool {
	return d.random.IntN(100) < percent
}

// oneOf picks among choices. A choice that is listed twice is twice as likely.
func oneOf[T any](d *drawing, choices ...T) T {
	return choices[d.random.IntN(len(choices))]
}

func shuffled[T any](d *drawing, items []T) []T {
	items = slices.Clone(items)
	d.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// doubt notes a reason for which sickbay may block a healthy project.
func (d *drawing) doubt(reason string) {
	d.Doubts = append(d.Doubts, reason)
}

// takeTitle removes a title from a pool, so that two tests share a name only on purpose.
func (d *drawing) takeTitle(pool *[]string) string {
	if len(*pool) == 0 {
		return "extra " + strconv.FormatUint(d.random.Uint64(), 36)
	}
	title := (*pool)[0]
	*pool = (*pool)[1:]
	return title
}

func (d *drawing) newTest(steps ...Step) *Test {
	return &Test{Title: d.takeTitle(&d.unusedTests), Steps: steps}
}

func (d *drawing) newGroup(tests ...*Test) *Group {
	return &Group{Title: d.takeTitle(&d.unusedGroups), Tests: tests}
}

func (d *drawing) newFile(root *Group) *File {
	file := &File{Name: string(rune('a' + len(d.Files))), Root: root}
	d.Files = append(d.Files, file)
	return file
}

func (d *drawing) drawMode() {
	d.Mode = muted
	switch {
	case d.chance(12):
		d.Mode = oneOf(d, flakesPass, emptyManifest)
	case d.can.chooseTests && d.chance(36):
		d.Mode = oneOf(d, skipped, skipped, requiredLane, requiredLane, mutedWithRetries, onlyRetries)
	}
}

func (d *drawing) drawFiles() {
	for range oneOf(d, 1, 1, 2) {
		root := &Group{}
		d.fill(root, 0)
		d.ordinary = append(d.ordinary, d.newFile(root).places()...)
	}
}

// fill gives a group passing tests, and perhaps groups of its own.
func (d *drawing) fill(group *Group, depth int) {
	for range oneOf(d, 1, 1, 2) {
		group.Tests = append(group.Tests, d.newTest())
	}
	if group.Kind == parameterSets {
		return
	}
	for range d.random.IntN(3 - depth) {
		inner := d.newGroup()
		inner.Kind = oneOf(d, plain, plain, parameterSets)
		d.fill(inner, depth+1)
		group.Groups = append(group.Groups, inner)
	}
}

// drawFlake adds a flaky test to a file, with its entry. It returns the entry and the step by which the test fails.
func (d *drawing) drawFlake(file *File) (Entry, Step) {
	cue := d.drawCue()
	entry := Entry{ByLastTitle: d.chance(30), Scoped: d.chance(60), Guarded: d.chance(20)}
	test := d.newTest(cue)

	if d.chance(30) {
		group := d.newGroup(test)
		file.Root.Groups = slices.Insert(file.Root.Groups, d.random.IntN(len(file.Root.Groups)+1), group)
		entry.Place = Place{File: file, Groups: []*Group{group}, Test: test}
		switch {
		case d.can.nameAllSets && d.chance(25):
			group.Kind = parameterSets
			group.Tests = append(group.Tests, d.newTest())
			entry.AllSets = true
		case cue.Does == throws && d.chance(50):
			group.BeforeEach = test.Steps
			test.Steps = nil
			d.doubt("other tests may share the set-up that fails")
		}
	} else {
		inFile := slices.DeleteFunc(slices.Clone(d.ordinary), func(p Place) bool { return p.File != file })
		entry.Place = insertBeside(oneOf(d, inFile...), oneOf(d, 0, 0, 1), test)
	}

	if d.Mode.hasEntries() {
		d.Entries = append(d.Entries, entry)
	}
	return entry, cue
}

func (d *drawing) drawCue() Step {
	cue := Step{When: oneOf(d, onCue, onCue, onCueOnce), Does: asserts, Says: flakeWords + " " + strconv.Itoa(d.random.IntN(1e6))}
	if d.Mode == onlyRetries || !d.can.chooseTests && d.chance(60) {
		cue.When = onCueOnce
	}
	switch {
	case d.chance(12):
		cue.Does = oneOf(d, exitsZero, exitsNonZero, killsItself, throwsUncaught, throwsUncaught)
		d.doubt("a flaky test crashes")
	case d.can.dieOfThrow && d.chance(40):
		cue.Does = throws
		d.doubt("a flaky test panics")
	case !d.can.dieOfThrow && d.chance(30):
		cue.Does = throws
	case d.chance(20):
		cue.Does = assertsSoftly
	}
	if cue.When == onCue && !d.can.chooseTests {
		d.doubt("no run of the whole command is clean")
	}
	return cue
}

// insertBeside puts a test into the group of another: before it for an offset of 0, and after it for 1.
func insertBeside(other Place, offset int, test *Test) Place {
	group := other.group()
	group.Tests = slices.Insert(group.Tests, other.index()+offset, test)
	other.Test = test
	return other
}

// addLater adds a test that runs after the flaky one in its file, and that the flaky one's entry does not pick.
func (d *drawing) addLater(steps ...Step) {
	if d.flake.AllSets || d.chance(50) {
		d.addLaterGroup(steps...)
	} else {
		insertBeside(d.flake.Place, 1, d.newTest(steps...))
	}
}

// addLaterGroup ends the flaky test's file with a group of one test.
func (d *drawing) addLaterGroup(steps ...Step) *Group {
	group := d.newGroup(d.newTest(steps...))
	root := d.flake.File.Root
	root.Groups = append(root.Groups, group)
	return group
}

// addFirst starts a file with a test.
func (d *drawing) addFirst(file *File, steps ...Step) {
	file.Root.Tests = slices.Insert(file.Root.Tests, 0, d.newTest(steps...))
}

// flakeMakesState has the flaky test make the state that others look for, before or after the point at which it fails.
func (d *drawing) flakeMakesState(beforeFailing bool) {
	d.ordered = true
	test := d.flake.Test
	at := len(test.Steps)
	if beforeFailing {
		at = 0
	}
	test.Steps = slices.Insert(test.Steps, at, Step{Does: makesState})
}

func (d *drawing) drawCommand() {
	d.FailFast = !d.fragile && d.chance(30)
	d.OwnRetries = !d.FailFast && !d.fragile && d.chance(10)
	d.SelectsNothing = d.Mode.changesNothing() && d.Fault == "" && d.Threshold == absent && d.chance(25)
	if d.FailFast && len(d.Entries) > 1 {
		d.doubt("one flaky test stops the run before the other")
	}
}

// drawGroupKinds may make the flaky test's group serial or concurrent.
func (d *drawing) drawGroupKinds() {
	group := d.flake.group()
	if len(d.flake.Groups) == 0 || group.Kind != plain || d.fragile {
		return
	}
	switch {
	case d.can.stopGroups && d.chance(35):
		group.Kind = serial
		d.doubt("the flaky test stops its group")
	case !d.ordered && d.chance(20):
		group.Kind = concurrent
	}
}

// drawTimeout may turn the flaky test's assertion into a hang, which a time limit ends.
func (d *drawing) drawTimeout() {
	at := slices.Index(d.flake.Test.Steps, d.cue)
	if at < 0 || d.cue.Does != asserts || d.fragile || !d.chance(10) {
		return
	}
	d.flake.Test.Steps[at].Does = hangs
	d.TimeLimit = true
	if d.can.dieOfThrow {
		d.doubt("the time limit ends the whole process")
	}
	if d.flake.Guarded {
		d.doubt("a timeout does not say the guard's words")
	}
}
