// Package promisetest tests sickbay's promise on generated projects.
//
// A seed draws a Project, which knows nothing of any runner. A Runner writes it out as real files, and a Bench runs it twice:
// under sickbay while its flaky tests fail, and bare while they pass. Judge compares the two.
package promisetest

import "slices"

// A Project is a small test suite, the command that runs it, and the way that sickbay is used on it.
type Project struct {
	Files   []*File
	Entries []Entry
	Mode    Mode

	FailFast       bool
	TimeLimit      bool // A test may take a second at most.
	OwnRetries     bool // The runner itself retries a failed test once.
	SelectsNothing bool // The command has a filter that no test fits.
	Threshold      Check
	SuiteTeardown  Check
	LaterStep      Check

	// Style chooses among a runner's ways to say the same thing. It is 0, 1 or 2.
	Style int

	// Fault describes the one real fault that was planted. It is empty if the project is healthy.
	Fault string
	// Doubts are the reasons for which sickbay may block although the project is healthy.
	Doubts []string
}

// A Mode is a way to use sickbay.
type Mode string

const (
	muted            Mode = "mute entries"
	mutedWithRetries Mode = "mute entries and --retries"
	onlyRetries      Mode = "--retries and no entries"
	skipped          Mode = "skip entries"
	requiredLane     Mode = "the required lane"
	flakesPass       Mode = "mute entries whose tests pass"
	emptyManifest    Mode = "an empty manifest"
)

func (m Mode) leavesFlakesOut() bool { return m == skipped || m == requiredLane }
func (m Mode) retries() bool         { return m == mutedWithRetries || m == onlyRetries }
func (m Mode) changesNothing() bool  { return m == flakesPass || m == emptyManifest }
func (m Mode) hasEntries() bool      { return m != onlyRetries && m != emptyManifest }

// A Check is something besides its tests that can fail a command.
type Check int

const (
	absent Check = iota
	passes
	fails
)

// A File is a test file, or a package under Go. Tests share state only within their file.
type File struct {
	Name   string
	Root   *Group
	Broken bool // The file does not load or compile.
}

// A Group runs its own tests first and then its groups, which is the one order that every runner can follow.
type Group struct {
	Title  string
	Kind   GroupKind
	Tests  []*Test
	Groups []*Group

	BeforeAll, AfterAll, BeforeEach, AfterEach []Step
}

// A GroupKind says how a group's tests run. A runner that lacks a kind writes a plain group.
type GroupKind int

const (
	plain         GroupKind = iota
	parameterSets           // The tests are the cases of one function. Such a group has no hooks and no groups.
	serial                  // A failure stops the rest of the group.
	concurrent
)

// A Test passes unless one of its steps does something else.
type Test struct {
	Title    string
	Steps    []Step
	Disabled bool // The test is skipped statically.
}

// A Step is one statement of a test or a hook.
type Step struct {
	When Condition
	Does Action
	Says string
}

// A Condition says when a step takes effect.
type Condition int

const (
	always    Condition = iota
	onCue               // The folder in $CUES exists, as it does only under sickbay.
	onCueOnce           // The same, but only the first time. A marker file in that folder keeps count.
	withState
	withoutState
	withoutGPU // This is always so, but only a run can tell.
)

// An Action is what a step does.
type Action int

const (
	asserts Action = iota
	assertsSoftly
	failsSilently
	throws
	throwsUncaught
	hangs
	exitsZero
	exitsNonZero
	killsItself
	skips
	makesState
	leavesTimer // It leaves code running that throws once another test wakes it.
	wakesTimer
)

// An Entry quarantines a flaky test.
type Entry struct {
	Place
	AllSets     bool // It names the function whose parameter set the test is.
	ByLastTitle bool
	Scoped      bool
	Guarded     bool
}

// A Place is where a test is: its file, and the groups around it, outermost first and without the file's root.
type Place struct {
	File   *File
	Groups []*Group
	Test   *Test
}

// group returns the innermost group.
func (p Place) group() *Group {
	if len(p.Groups) == 0 {
		return p.File.Root
	}
	return p.Groups[len(p.Groups)-1]
}

// around returns all the groups around the test, the file's root included.
func (p Place) around() []*Group {
	return append([]*Group{p.File.Root}, p.Groups...)
}

// titles returns the titles of the groups and the test.
func (p Place) titles() []string {
	var titles []string
	for _, group := range p.Groups {
		titles = append(titles, group.Title)
	}
	return append(titles, p.Test.Title)
}

// index returns the test's position in its group.
func (p Place) index() int {
	return slices.Index(p.group().Tests, p.Test)
}

// places returns a file's tests in running order.
func (f *File) places() []Place {
	var places []Place
	var visit func(group *Group, path []*Group)
	visit = func(group *Group, path []*Group) {
		for _, test := range group.Tests {
			places = append(places, Place{File: f, Groups: path, Test: test})
		}
		for _, inner := range group.Groups {
			visit(inner, append(slices.Clone(path), inner))
		}
	}
	visit(f.Root, nil)
	return places
}
