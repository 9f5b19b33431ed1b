package hook

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

// An event is one line from a hook. docs/internals/hooks.md says which fields each kind has.
type event struct {
	Event string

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
	Path, Tags              []string
	Ordinal, Line           int32
	Action, Outcome         string
	Worker                  string
	Seconds                 float64
	Failures                []result.Failure
	Attachments             []string
	Retry, FlakyFails       bool
	SelfSkipped, Concurrent bool

	// These, with Scope, are of an "error" or of something "unrecorded".
	Message, Detail string
}

// A start is what a hook reported of one start of its runner, in one file of events.
type start struct {
	result.Builder
	hook    Hook
	listing bool

	ordering result.Ordering
	splits   []event
	// planned holds the keys of the tests that the runner collected, and accounted those of which it said more.
	planned, accounted map[string]bool
	// sharded means that the runner divided the suite by its own flags.
	sharded bool
	ended   bool
}

// readStart returns what a hook reported. A runner that did not reach its end has an error outside tests.
func readStart(r io.Reader, h Hook, listing bool) *start {
	s := &start{
		hook:      h,
		listing:   listing,
		ordering:  result.Ordering{Name: h.Name, Order: map[string][]*result.Result{}},
		planned:   map[string]bool{},
		accounted: map[string]bool{},
	}
	err := scan.Lines(r, func(line []byte) error {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return err
		}
		return s.add(e)
	})
	s.Orderings = []result.Ordering{s.ordering}

	neverRan := s.neverRan()
	detail := scan.Clip(strings.Join(neverRan, "\n"))
	switch {
	case err != nil:
		s.Fail("", "what "+h.Name+" reported could not be read", err.Error())
	case !s.ended:
		s.Fail("", h.Name+" died before the end of its run", detail)
	case len(neverRan) > 0:
		s.noteUnrecorded("", fmt.Sprintf("%d of the tests that %s collected never ran", len(neverRan), h.Name), detail)
	}
	return s
}

// neverRan returns the sorted keys of the planned tests that no event accounts for.
func (s *start) neverRan() []string {
	maps.DeleteFunc(s.planned, func(key string, _ bool) bool { return s.accounted[key] })
	return slices.Sorted(maps.Keys(s.planned))
}

// noteUnrecorded notes something that the hook could not record.
func (s *start) noteUnrecorded(scope, message, detail string) {
	s.Unrecorded = append(s.Unrecorded, result.Error{Scope: scope, Message: message, Detail: detail})
}

func (s *start) add(e event) error {
	switch e.Event {
	case "session":
		s.ordering.Seed = e.Seed
		s.ordering.Replay = e.Replay
		s.ordering.Workers = e.Workers
		s.ordering.Versions = e.Versions
		s.sharded = e.Sharded
	case "split":
		s.splits = append(s.splits, e)
		s.sharded = s.sharded || e.Sharded
	case "planned":
		for _, key := range e.Keys {
			s.planned[key] = true
		}
	case "attempt":
		s.accounted[e.Key] = true
		if len(e.Path) == 0 {
			return fmt.Errorf("the test %q has no title", e.Key)
		}
		s.addAttempt(e)
	case "error":
		s.accounted[e.Key] = true
		s.Fail(e.Scope, e.Message, scan.Clip(e.Detail))
	case "unrecorded":
		s.accounted[e.Key] = true
		s.noteUnrecorded(e.Scope, e.Message, scan.Clip(e.Detail))
	case "end":
		s.ended = true
	default:
		return fmt.Errorf("unknown event %q", e.Event)
	}
	return nil
}

func (s *start) addAttempt(e event) {
	r := e.result(s.hook.Style)
	omitted := e.Action == string(runner.Omit)
	leftOut := omitted || e.Action == string(rule.Skip)
	switch {
	case leftOut && r.Outcome != result.Skipped:
		message := " ran although it was to be left out, so sickbay's hook does not work on this version of "
		s.Fail(r.Scope, r.Name()+message+s.hook.Name, "")
	case omitted && !s.listing:
		return // An omitted test has no result.
	default:
		r.Withheld = leftOut
	}

	if e.Retry {
		s.Retry(r)
	} else {
		s.Repeat(r)
	}
	if r.Outcome != result.Skipped {
		s.ordering.Order[e.Worker] = append(s.ordering.Order[e.Worker], s.Find(r.Test, r.Project))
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
		File:        e.Scope,
		Line:        e.Line,
		Tags:        e.Tags,
		Outcome:     attempt.Outcome,
		Attempts:    []result.Attempt{attempt},
		FlakyFails:  e.FlakyFails,
		SelfSkipped: e.SelfSkipped,
		Concurrent:  e.Concurrent,
	}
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
