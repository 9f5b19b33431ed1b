package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

// An event is one line from a hook. docs/internals/hooks.md says which fields each kind has.
type event struct {
	Event string

	// Label is that of a "start".
	Label string

	// These are of a "session".
	Seed, Replay string
	Workers      int
	Sharded      bool
	Versions     map[string]string

	// Keys are those of the "planned" tests, and Key says which of them another event accounts for.
	Keys []string
	Key  string

	// These are of a "split".
	Units, Mine, Filters []string

	// These are of an "attempt".
	Scope, Params, Project  string
	File                    string
	Path, Tags              []string
	Ordinal, Line           int32
	Action, Outcome         string
	Worker                  string
	Seconds                 float64
	Failures                []result.Failure
	Attachments             []string
	Retry, FlakyFails       bool
	SelfSkipped, Concurrent bool
	Cached                  bool

	// These, with Scope, are of an "error" or of something "unrecorded".
	Message, Detail string

	// Rules holds the positions of the rules that are "unlisted", and Message says why.
	Rules []int

	// Levers are those that a trial "offers".
	Levers []triage.Lever
	// Changes are what a test, named as in an "attempt", has "changed".
	Changes []triage.SharedStateChange
	// Paths are what tests have "created" outside the project.
	Paths []string
}

// An eventLog is one file of events, as far as it has been read.
type eventLog struct {
	result.Builder
	hook    Hook
	listing bool

	label string
	// kept holds the results with a failure that the hook kept from the runner's verdict.
	kept     map[*result.Result]bool
	ordering result.Ordering
	splits   []event
	unlisted map[int]string
	insight  runner.Insight
	// planned holds the keys of the tests that the runner collected, and accounted those of which it said more.
	planned, accounted map[string]bool
	// sharded means that the runner divided the suite by its own flags.
	sharded bool
	ended   bool
}

// readEvents returns what a hook reported. A runner that did not reach its end has an error outside tests.
func readEvents(r io.Reader, h Hook, listing bool) *start {
	l := &eventLog{
		kept:      map[*result.Result]bool{},
		hook:      h,
		listing:   listing,
		ordering:  result.Ordering{Name: h.Name, LoadsAllFiles: h.LoadsAllFiles, Order: map[string][]*result.Result{}},
		planned:   map[string]bool{},
		accounted: map[string]bool{},
		unlisted:  map[int]string{},
	}
	err := scan.Lines(r, func(line []byte) error {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return err
		}
		return l.add(e)
	})
	l.Orderings = []result.Ordering{l.ordering}

	neverRan := l.neverRan()
	detail := scan.Clip(strings.Join(neverRan, "\n"))
	switch {
	case err != nil:
		l.Fail("", "what "+h.Name+" reported could not be read", err.Error())
	case !l.ended:
		l.Fail("", h.Name+" died before the end of its run", detail)
	case len(neverRan) > 0:
		l.noteUnrecorded("", fmt.Sprintf("%d of the tests that %s collected never ran", len(neverRan), h.Name), detail)
	}
	return &start{
		Report: l.Report, runner: h.Name, label: l.label, kept: l.kept,
		sharded: l.sharded, splits: l.splits, unlisted: l.unlisted, insight: l.insight,
	}
}

// neverRan returns the sorted keys of the planned tests that no event accounts for.
func (l *eventLog) neverRan() []string {
	maps.DeleteFunc(l.planned, func(key string, _ bool) bool { return l.accounted[key] })
	return slices.Sorted(maps.Keys(l.planned))
}

// noteUnrecorded notes something that the hook could not record.
func (l *eventLog) noteUnrecorded(scope, message, detail string) {
	l.Unrecorded = append(l.Unrecorded, result.Error{Scope: scope, Message: message, Detail: detail})
}

func (l *eventLog) add(e event) error {
	switch e.Event {
	case "start":
		l.label = e.Label
	case "session":
		l.ordering.Seed = e.Seed
		l.ordering.Replay = e.Replay
		l.ordering.Workers = e.Workers
		l.ordering.Versions = e.Versions
		l.sharded = e.Sharded
	case "split":
		l.splits = append(l.splits, e)
		l.sharded = l.sharded || e.Sharded
	case "planned":
		for _, key := range e.Keys {
			l.planned[key] = true
		}
	case "attempt":
		l.accounted[e.Key] = true
		if len(e.Path) == 0 {
			return fmt.Errorf("the test %q has no title", e.Key)
		}
		l.addAttempt(e)
	case "error":
		l.accounted[e.Key] = true
		l.Fail(e.Scope, e.Message, scan.Clip(e.Detail))
	case "unrecorded":
		l.accounted[e.Key] = true
		l.noteUnrecorded(e.Scope, e.Message, scan.Clip(e.Detail))
	case "unlisted":
		for _, position := range e.Rules {
			l.unlisted[position] = e.Message
		}
	case "offers", "changed", "created":
		l.insight.Add(e.insight(l.hook.Style))
	case "end":
		l.ended = true
	default:
		return fmt.Errorf("unknown event %q", e.Event)
	}
	return nil
}

func (l *eventLog) addAttempt(e event) {
	r := e.result(l.hook.Style)
	r.Label = l.label
	omitted := e.Action == string(runner.Omit)
	leftOut := omitted || e.Action == string(rule.Skip)
	switch {
	case leftOut && r.Outcome != result.Skipped:
		message := " ran although it was to be left out, so sickbay's hook does not work on this version of "
		l.Fail(r.Scope, r.Name()+message+l.hook.Name, "")
	case omitted && !l.listing:
		return // An omitted test has no result.
	default:
		r.Withheld = leftOut
	}

	l.KeepApart(r)
	if e.Retry {
		l.Retry(r)
	} else {
		l.Repeat(r)
	}
	if e.outcome() == result.Skipped {
		return
	}
	recorded := l.FindLike(r)
	l.ordering.Order[e.Worker] = append(l.ordering.Order[e.Worker], recorded)
	if e.outcome() == result.Failed && e.Action != runOthers {
		l.kept[recorded] = true
	}
}

// result returns the result of an "attempt", with that one attempt.
func (e event) result(style result.Style) *result.Result {
	for i, f := range e.Failures {
		e.Failures[i].Message = scan.Clip(f.Message)
		e.Failures[i].Detail = scan.Clip(f.Detail)
	}
	attempt := result.Attempt{
		Outcome:     e.outcome(),
		Duration:    scan.Duration(e.Seconds, time.Second),
		Failures:    e.Failures,
		Attachments: e.Attachments,
	}
	return &result.Result{
		Test:        result.Test{Scope: e.Scope, Path: e.Path, Params: e.Params, Ordinal: e.Ordinal, Style: style},
		Project:     e.Project,
		File:        cmp.Or(e.File, e.Scope),
		Line:        e.Line,
		Tags:        e.Tags,
		Outcome:     attempt.Outcome,
		Attempts:    []result.Attempt{attempt},
		FlakyFails:  e.FlakyFails,
		SelfSkipped: e.SelfSkipped,
		Concurrent:  e.Concurrent,
		Cached:      e.Cached,
	}
}

// insight returns what one of a trial's own events shows.
func (e event) insight(style result.Style) runner.Insight {
	test := triage.Ref{Scope: e.Scope, Path: e.Path, Params: e.Params, Ordinal: e.Ordinal, Style: style, Project: e.Project}
	for i := range e.Changes {
		e.Changes[i].By = test
	}
	return runner.Insight{Levers: e.Levers, Changes: e.Changes, Created: e.Paths}
}

// outcome takes any word that it does not know for a failure.
func (e event) outcome() result.Outcome {
	switch e.Outcome {
	case "passed":
		return result.Passed
	case "skipped":
		return result.Skipped
	default:
		return result.Failed
	}
}
