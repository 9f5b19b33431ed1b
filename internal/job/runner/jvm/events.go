package jvm

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// A ReportedName is all that a build tool may make a test's name from.
type ReportedName struct {
	Class string
	// Name is the one that the framework gives for reports, such as "pays", "pays()" or "sizes(int)[1]".
	// It is "" for what a class does outside its tests.
	Name string
	// Method is set only under the JUnit Platform.
	Method string
}

// A TestRound is one round of one test.
type TestRound struct {
	result.Attempt
	Test ReportedName
	// Began means that the test's set-up began. SkipReason is the one that the Platform gave for a test that it did not begin.
	Began      bool
	SkipReason string
}

// A StaticChange is a variable of the JVM that a test left changed.
type StaticChange struct {
	triage.SharedState
	By ReportedName
	// Line is in the source of the test's class, or is 0.
	Line int
}

// A ForkReport is what a trial showed of one fork's tests.
type ForkReport struct {
	// Rounds are in the order in which they ran.
	Rounds  []TestRound
	Errors  []result.Error
	Changes []StaticChange
	Levers  []triage.Lever
}

// LeversAmong returns those of some levers that the fork has too.
func (r *ForkReport) LeversAmong(levers []triage.Lever) []triage.Lever {
	return slices.DeleteFunc(slices.Clone(levers), func(lever triage.Lever) bool { return !slices.Contains(r.Levers, lever) })
}

// failWithItsClass gives a test that never began the failure of its class, if that failed outside its tests.
// State that another test has left, or a seed, breaks the set-up of a class as readily as that of a test.
func (r *ForkReport) failWithItsClass(test *result.Result) {
	isOfTest := func(round TestRound) bool {
		title, _ := result.SplitParams(round.Test.Name)
		return round.Test.Class == test.Scope && (title == test.Title() || round.Test.Method == test.Title())
	}
	i := slices.IndexFunc(r.Errors, func(e result.Error) bool { return e.Scope == test.Scope })
	if i < 0 || slices.ContainsFunc(r.Rounds, isOfTest) {
		return
	}
	detail := r.Errors[i].Detail
	message, _, _ := strings.Cut(detail, "\n")
	attempt := result.Attempt{Outcome: result.Failed, Failures: []result.Failure{{Message: message, Detail: detail}}}
	name := ReportedName{Class: test.Scope, Name: test.Title() + test.Params}
	r.Rounds = append(r.Rounds, TestRound{Attempt: attempt, Test: name})
}

// An event is a line that the launcher's Recorder writes.
type event struct {
	Event string
	// Seeded is in "begin". It holds the sources of chance that have taken their seeds.
	Seeded []triage.Lever

	Test        ReportedName
	Outcome     string
	Began       bool
	Reason      string
	Nanoseconds time.Duration
	Failures    []result.Failure
	Changes     []struct {
		Name string
		Line int
	}
}

var outcomes = map[string]result.Outcome{"passed": result.Passed, "failed": result.Failed, "skipped": result.Skipped}

// A progress is how far a JVM got.
type progress struct {
	began, ended bool
	seeded       []triage.Lever
}

// readEvents adds the events in a file to the report. A JVM that died may have left no file, or half of a line.
func (r *ForkReport) readEvents(path string) progress {
	var got progress
	file, err := os.Open(path)
	if err != nil {
		return got
	}
	defer file.Close()

	for decoder := json.NewDecoder(file); ; {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return got
		}
		switch e.Event {
		case "begin":
			got.began = true
			got.seeded = e.Seeded
		case "end":
			got.ended = true
		case "attempt":
			attempt := result.Attempt{Outcome: outcomes[e.Outcome], Duration: e.Nanoseconds, Failures: e.Failures}
			r.Rounds = append(r.Rounds, TestRound{Attempt: attempt, Test: e.Test, Began: e.Began, SkipReason: e.Reason})
		case "error":
			const message = "the class failed outside its tests"
			r.Errors = append(r.Errors, result.Error{Scope: e.Test.Class, Message: message, Detail: e.Failures[0].Detail})
		case "changed":
			r.addChanges(e)
		}
	}
}

// addChanges takes in a test's changes. Those that an earlier round of it made too are no news.
func (r *ForkReport) addChanges(e event) {
	for _, changed := range e.Changes {
		state := triage.SharedState{Kind: triage.Global, Name: changed.Name}
		change := StaticChange{SharedState: state, By: e.Test, Line: changed.Line}
		if !slices.Contains(r.Changes, change) {
			r.Changes = append(r.Changes, change)
		}
	}
}
