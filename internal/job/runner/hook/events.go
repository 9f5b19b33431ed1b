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

	Seed, Replay string
	Workers      int
	Sharded      bool
	Versions     map[string]string

	Keys []string
	Key  string

	Units, Mine, Filters []string

	Scope, Params, Project string
	Path, Tags             []string
	Ordinal, Line          int32
	Action, Outcome        string
	Worker                 string
	Seconds                float64
	Failures               []result.Failure
	Attachments            []string
	Retry, FlakyFails      bool

	SelfSkipped, Concurrent bool

	Message, Detail string
}

// A session is one start of a runner.
type session struct {
	result.Builder
	hook         Hook
	listing      bool
	about        result.Session
	planned, ran map[string]bool
	splits       []event

	sharded, ended bool
}

// readSession returns what a hook reported. A session that did not end has an error outside tests.
func readSession(r io.Reader, h Hook, listing bool) *session {
	s := &session{
		hook: h, listing: listing, planned: map[string]bool{}, ran: map[string]bool{},
		about: result.Session{Name: h.Name, Order: map[string][]*result.Result{}},
	}
	err := scan.Lines(r, func(line []byte) error {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return err
		}
		return s.add(e)
	})
	s.Sessions = []result.Session{s.about}
	maps.DeleteFunc(s.planned, func(key string, _ bool) bool { return s.ran[key] })
	unrun := scan.Clip(strings.Join(slices.Sorted(maps.Keys(s.planned)), "\n"))
	switch {
	case err != nil:
		s.Fail("", "what "+h.Name+" reported could not be read", err.Error())
	case !s.ended:
		s.Fail("", h.Name+" died before the end of its run", unrun)
	case len(s.planned) > 0:
		s.missed("", fmt.Sprintf("%d of the tests that %s collected never ran", len(s.planned), h.Name), unrun)
	}
	return s
}

// missed notes something that the hook could not record.
func (s *session) missed(scope, message, detail string) {
	s.Unrecorded = append(s.Unrecorded, result.Error{Scope: scope, Message: message, Detail: detail})
}

func (s *session) add(e event) error {
	switch e.Event {
	case "session":
		s.about.Seed, s.about.Replay, s.about.Workers, s.sharded = e.Seed, e.Replay, e.Workers, e.Sharded
		s.about.Versions = e.Versions
	case "split":
		s.splits, s.sharded = append(s.splits, e), s.sharded || e.Sharded
	case "planned":
		for _, key := range e.Keys {
			s.planned[key] = true
		}
	case "attempt":
		if s.ran[e.Key] = true; len(e.Path) == 0 {
			return fmt.Errorf("the test %q has no title", e.Key)
		}
		s.attempt(e)
	case "error":
		s.ran[e.Key] = true // it is accounted for
		s.Fail(e.Scope, e.Message, scan.Clip(e.Detail))
	case "unrecorded":
		s.ran[e.Key] = true // it is accounted for
		s.missed(e.Scope, e.Message, scan.Clip(e.Detail))
	case "end":
		s.ended = true
	default:
		return fmt.Errorf("unknown event %q", e.Event)
	}
	return nil
}

func (s *session) attempt(e event) {
	r := s.result(e)
	switch leftOut := e.Action == string(rule.Skip) || e.Action == string(runner.Omit); {
	case leftOut && r.Outcome != result.Skipped:
		s.Fail(r.Scope, r.Name()+" ran although it was to be left out, so sickbay's hook does not work on this version of "+s.hook.Name, "")
	case e.Action == string(runner.Omit) && !s.listing:
		return
	default:
		r.Withheld = leftOut
	}
	if e.Retry {
		s.Retry(r)
	} else {
		s.Repeat(r)
	}
	if r.Outcome != result.Skipped {
		s.about.Order[e.Worker] = append(s.about.Order[e.Worker], s.Find(r.Test, r.Project))
	}
}

func (s *session) result(e event) *result.Result {
	outcome := map[string]result.Outcome{"passed": result.Passed, "skipped": result.Skipped}[e.Outcome] // else Failed
	for i, f := range e.Failures {
		e.Failures[i].Message, e.Failures[i].Detail = scan.Clip(f.Message), scan.Clip(f.Detail)
	}
	return &result.Result{
		Test:    result.Test{Scope: e.Scope, Path: e.Path, Params: e.Params, Ordinal: e.Ordinal, Style: s.hook.Style},
		Project: e.Project, File: e.Scope, Line: e.Line, Tags: e.Tags, Outcome: outcome, FlakyFails: e.FlakyFails,
		SelfSkipped: e.SelfSkipped, Concurrent: e.Concurrent,
		Attempts: []result.Attempt{{
			Outcome: outcome, Duration: scan.Duration(e.Seconds, time.Second), Failures: e.Failures, Attachments: e.Attachments,
		}},
	}
}
