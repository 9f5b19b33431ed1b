package hook

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sickbay/internal/report/scan"
	"sickbay/internal/result"
)

// An event is one line from a hook.
type event struct {
	Event string // "planned", "attempt", "error" or "end"

	// Keys are the runner's own names for the tests that it plans to run, and Key the one that ran.
	Keys []string
	Key  string

	Scope    string // a file, relative to the repository
	Path     []string
	Params   string
	Line     int32
	Tags     []string
	Outcome  string // true, whatever the runner was told
	Seconds  float64
	Failures []result.Failure
	Retry    bool
	Withheld bool

	Message, Detail string
}

// Read returns what the hook reported in all sessions of the runner, which it
// calls name. A session that did not end, or did not run all that it planned,
// is an error outside tests, and so is a hook that never loaded.
func Read(dir, name string, style result.Style) (result.Report, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return result.Report{}, err
	}
	var reports []result.Report
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".events" {
			continue
		}
		f, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return result.Report{}, err
		}
		reports = append(reports, readSession(f, name, style))
		_ = f.Close()
	}
	if len(reports) == 0 {
		return result.Report{Errors: []result.Error{{
			Message: name + " reported nothing to sickbay: it did not start, or did not load sickbay's hook",
		}}}, nil
	}
	return result.Merge(reports...), nil
}

type session struct {
	result.Builder
	style        result.Style
	planned, ran map[string]bool
	ended        bool
}

func readSession(r io.Reader, name string, style result.Style) result.Report {
	s := session{style: style, planned: map[string]bool{}, ran: map[string]bool{}}
	err := scan.Lines(r, func(line []byte) error {
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return err
		}
		return s.add(e)
	})
	maps.DeleteFunc(s.planned, func(key string, _ bool) bool { return s.ran[key] })
	unrun := scan.Clip(strings.Join(slices.Sorted(maps.Keys(s.planned)), "\n"))
	switch {
	case err != nil:
		s.Fail("", "what "+name+" reported could not be read", err.Error())
	case !s.ended:
		s.Fail("", fmt.Sprintf("%s died before the end of its run, with no result for %d of its tests", name, len(s.planned)), unrun)
	case len(s.planned) > 0:
		s.Fail("", fmt.Sprintf("%d of the tests that %s collected never ran", len(s.planned), name), unrun)
	}
	return s.Report
}

func (s *session) add(e event) error {
	switch e.Event {
	case "planned":
		for _, key := range e.Keys {
			s.planned[key] = true
		}
	case "attempt":
		return s.attempt(e)
	case "error":
		s.ran[e.Key] = true // it is accounted for
		s.Fail(e.Scope, e.Message, scan.Clip(e.Detail))
	case "end":
		s.ended = true
	default:
		return fmt.Errorf("unknown event %q", e.Event)
	}
	return nil
}

func (s *session) attempt(e event) error {
	if len(e.Path) == 0 {
		return fmt.Errorf("the test %q has no title", e.Key)
	}
	outcome := map[string]result.Outcome{"passed": result.Passed, "skipped": result.Skipped}[e.Outcome] // else Failed
	for i, f := range e.Failures {
		e.Failures[i].Message, e.Failures[i].Detail = scan.Clip(f.Message), scan.Clip(f.Detail)
	}
	r := &result.Result{
		Test: result.Test{Scope: e.Scope, Path: e.Path, Params: e.Params, Style: s.style},
		File: e.Scope, Line: e.Line, Tags: e.Tags, Outcome: outcome, Withheld: e.Withheld,
		Attempts: []result.Attempt{{Outcome: outcome, Duration: scan.Duration(e.Seconds, time.Second), Failures: e.Failures}},
	}
	if s.ran[e.Key] = true; e.Retry {
		s.Retry(r)
	} else {
		s.Repeat(r)
	}
	return nil
}
