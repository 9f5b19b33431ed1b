package promisetest

import (
	"slices"
	"strings"
)

// The bare command must be red for each fault here while the flaky tests pass, and sickbay must have a way to know it:
// the fault shows beside the flaky failure, or in a run without the flaky test, or a test skips itself.
// A fault that only a passing flaky test can set off leaves the same run as a healthy project, so none is planted.

// A fault plants itself in a project, and reports false if it does not suit that project.
type fault struct {
	name   string
	weight int
	plant  func(*drawing) bool
}

var faults = []fault{
	{"a test fails", 3, (*drawing).breakTest},
	{"a test with a name like the flaky one's fails", 5, func(d *drawing) bool { return d.addLookalike(realFailure) }},
	{"a test with the flaky one's name fails", 3, func(d *drawing) bool { return d.addNamesake(realFailure) }},
	{"a shared hook fails", 4, (*drawing).breakSharedHook},
	{"a per-test hook fails", 1, (*drawing).breakPerTestHook},
	{"a failing test skips itself without the flake's state", 5, func(d *drawing) bool { return d.addDependent(realFailure) }},
	{"state that a test leaves fails what comes later", 3, (*drawing).pollute},
	{"code that a test left running throws during the flaky one", 1, (*drawing).leaveTimer},
	{"a threshold is missed", 2, func(d *drawing) bool { return setCheck(&d.Threshold, fails, d.can.threshold) }},
	{"the suite's teardown fails", 2, func(d *drawing) bool { return setCheck(&d.SuiteTeardown, fails, true) }},
	{"a later step fails", 3, func(d *drawing) bool { return setCheck(&d.LaterStep, fails, d.can.laterStep) }},
	{"a file does not load", 1, (*drawing).breakFile},
}

var realFailure = Step{Does: asserts, Says: faultWords}

func (d *drawing) plantFault() {
	var weighted []fault
	for _, f := range faults {
		weighted = append(weighted, slices.Repeat([]fault{f}, f.weight)...)
	}
	for d.Fault == "" {
		if f := oneOf(d, weighted...); f.plant(d) {
			d.Fault = f.name
		}
	}
}

// setCheck gives a project a check, if its runner can have one and it has none yet.
func setCheck(check *Check, outcome Check, possible bool) bool {
	if !possible || *check != absent {
		return false
	}
	*check = outcome
	return true
}

func (d *drawing) breakTest() bool {
	failure := realFailure
	failure.Does = oneOf(d, asserts, assertsSoftly, failsSilently, throws, throwsUncaught, exitsZero, exitsNonZero, killsItself)
	if d.chance(50) {
		d.addLater(failure)
	} else {
		oneOf(d, d.ordinary...).Test.Steps = []Step{failure}
	}
	return true
}

func (d *drawing) breakFile() bool {
	d.newFile(&Group{Tests: []*Test{d.newTest()}}).Broken = true
	return true
}

// addLookalike gives the flaky test a sibling that a careless pattern or prefix would take for it.
func (d *drawing) addLookalike(steps ...Step) bool {
	if d.flake.AllSets {
		return false
	}
	own := d.flake.Test.Title
	letters := []rune(own)
	title := oneOf(d,
		own+"/1", own+" again", own+"2", "re"+own,
		strings.TrimSpace(string(letters[:len(letters)-1])), strings.ToUpper(own), strings.ReplaceAll(own, ".", "b"),
	)
	if d.can.slashesNest && d.chance(50) {
		title = own + "/1" // To Go's flags, this is a subtest of the flaky one.
	}
	if title == own {
		if !d.can.repeatTitles || len(d.flake.Groups) == 0 {
			return false
		}
		d.doubt("a name fits two tests")
	}
	if slices.ContainsFunc(d.flake.group().Tests, func(t *Test) bool { return t != d.flake.Test && t.Title == title }) {
		return false
	}
	insertBeside(d.flake.Place, oneOf(d, 0, 1, 1, 1), &Test{Title: title, Steps: steps})
	return true
}

// addNamesake adds a test with the flaky one's title: in another group, or under the same groups in another file.
func (d *drawing) addNamesake(steps ...Step) bool {
	namesake := &Test{Title: d.flake.Test.Title, Steps: steps}
	if d.chance(35) {
		d.addLaterGroup().Tests[0] = namesake
		if d.flake.ByLastTitle || !d.flake.Scoped || len(d.flake.Groups) == 0 {
			d.doubt("a name may fit two tests")
		}
		return true
	}
	root := &Group{}
	innermost := root
	for _, group := range d.flake.Groups {
		inner := &Group{Title: group.Title, Kind: group.Kind}
		innermost.Groups = []*Group{inner}
		innermost = inner
	}
	innermost.Tests = []*Test{namesake}
	d.newFile(root)
	if !d.flake.Scoped {
		d.doubt("a name fits two tests")
	}
	return true
}

// hookable returns the groups around the flaky test that can have hooks.
// If others is set, it returns only those that hold an ordinary test too.
func (d *drawing) hookable(others bool) []*Group {
	return slices.DeleteFunc(d.flake.around(), func(group *Group) bool {
		holdsOrdinary := slices.ContainsFunc(d.ordinary, func(p Place) bool { return slices.Contains(p.around(), group) })
		return group.Kind == parameterSets || others && !holdsOrdinary
	})
}

// breakSharedHook fails a hook around the flaky test, to which many runners book the failure.
func (d *drawing) breakSharedHook() bool {
	group := oneOf(d, d.hookable(d.Mode.leavesFlakesOut())...)
	hook := oneOf(d, &group.BeforeAll, &group.AfterAll, &group.AfterAll, &group.AfterAll)
	*hook = append(*hook, Step{Does: oneOf(d, asserts, asserts, throws, failsSilently, exitsNonZero), Says: faultWords})
	return true
}

// breakPerTestHook fails a hook that an ordinary test has too. Around the flaky test alone, it would be that test's own failure.
func (d *drawing) breakPerTestHook() bool {
	group := oneOf(d, d.hookable(true)...)
	hook := oneOf(d, &group.BeforeEach, &group.AfterEach)
	*hook = append(*hook, Step{Does: oneOf(d, asserts, throws), Says: faultWords})
	return true
}

// addDependent adds a test that is skipped, by itself or by a hook, unless the flaky test has made its state.
func (d *drawing) addDependent(steps ...Step) bool {
	if !d.can.skipAtRunTime {
		return false
	}
	d.flakeMakesState(d.chance(15))
	d.doubt("a test skips itself without the flaky one's state")
	skip := Step{When: withoutState, Does: skips, Says: oneOf(d, "no order was made", "needs a GPU", "")}
	switch {
	case d.chance(15):
		d.addLaterGroup(steps...).BeforeEach = []Step{skip}
	case d.can.skipGroups && d.chance(15):
		d.addLaterGroup(steps...).BeforeAll = []Step{skip}
	default:
		d.addLater(append([]Step{skip}, steps...)...)
	}
	return true
}

// pollute has one test leave state on which a later test or hook fails.
func (d *drawing) pollute() bool {
	if d.Mode.retries() {
		return false // The victim would pass when it is retried alone, and --retries is consent to that.
	}
	flakeLeavesState := !d.Mode.leavesFlakesOut() && d.cue.Does == asserts && d.chance(50)
	if flakeLeavesState {
		d.flakeMakesState(true)
		d.fragile = true
	} else {
		d.addFirst(d.flake.File, Step{Does: makesState})
		d.ordered = true
	}
	d.failLater(Step{When: withState, Does: asserts, Says: faultWords})
	return true
}

// failLater puts a step into a test or a hook that runs after the flaky test.
func (d *drawing) failLater(step Step) {
	switch {
	case d.chance(45):
		group := oneOf(d, d.hookable(d.Mode.leavesFlakesOut())...)
		group.AfterAll = append(group.AfterAll, step)
	case d.chance(40):
		group := d.addLaterGroup()
		hook := oneOf(d, &group.BeforeAll, &group.BeforeEach, &group.AfterEach)
		*hook = []Step{step}
	default:
		d.addLater(step)
	}
}

// leaveTimer has an earlier test leave code running, which throws while the flaky test runs.
func (d *drawing) leaveTimer() bool {
	if !d.can.blameTimers || d.Mode.leavesFlakesOut() || d.cue.Does != asserts {
		return false
	}
	d.ordered = true
	d.fragile = true
	d.addFirst(d.flake.File, Step{Does: leavesTimer, Says: faultWords})
	d.flake.Test.Steps = slices.Insert(d.flake.Test.Steps, 0, Step{Does: wakesTimer})
	return true
}
