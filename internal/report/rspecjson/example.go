package rspecjson

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// An example is a test as written.
type example struct {
	ID              string      `json:"id"` // such as "./spec/cart_spec.rb[1:2]"; old versions have none
	Description     string      `json:"description"`
	FullDescription string      `json:"full_description"`
	Status          string      `json:"status"`
	Pending         string      `json:"pending_message"`
	File            string      `json:"file_path"`
	Line            scan.Number `json:"line_number"`
	Seconds         scan.Number `json:"run_time"`
	Exception       struct {
		Class     string   `json:"class"`
		Message   string   `json:"message"`
		Backtrace []string `json:"backtrace"`
	} `json:"exception"`
}

func (e *example) result() *result.Result {
	// A shared example's own file says nothing of which spec included it. Its ID does.
	spec, _ := e.splitID()
	file := cmp.Or(spec, e.File)
	attempt := e.attempt()

	r := &result.Result{
		Test:     result.Test{Scope: file, Path: e.path(), Style: result.StyleSpace},
		File:     file,
		Outcome:  attempt.Outcome,
		Attempts: []result.Attempt{attempt},
	}

	if file == e.File {
		r.Line = e.Line.Line()
	}
	return r
}

// attempt returns the example's one attempt. A failure that sickbay muted is written as pending, and is read as the failure.
func (e *example) attempt() result.Attempt {
	attempt := result.Attempt{Outcome: result.Failed, Duration: e.Seconds.Of(time.Second)}
	switch e.Status {
	case "passed":
		attempt.Outcome = result.Passed
	case "pending":
		if message, muted := result.CutMuted(e.Pending); muted {
			attempt.Failures = []result.Failure{{Message: scan.Clip(message)}}
		} else {
			attempt.Outcome = result.Skipped
		}
	default:
		attempt.Failures = []result.Failure{e.failure()}
	}
	return attempt
}

// path keeps the groups in one piece, since nothing shows where one ends. An
// example without a description is named by its groups alone, and not by the
// one that RSpec makes up from its line number.
func (e *example) path() []string {
	if groups, ok := strings.CutSuffix(e.FullDescription, " "+e.Description); ok && groups != "" && e.Description != "" {
		return []string{groups, e.Description}
	}
	return []string{cmp.Or(strings.TrimSpace(e.FullDescription), e.Description)}
}

// splitID takes apart an ID such as "./spec/cart_spec.rb[1:2]".
func (e *example) splitID() (file, position string) {
	i := strings.LastIndexByte(e.ID, '[')
	if i < 0 {
		return "", ""
	}
	return e.ID[:i], strings.Trim(e.ID[i:], "[]")
}

// position returns a key that sorts the examples of a file as its source does.
func (e *example) position() (indexes []int32) {
	_, position := e.splitID()
	if position == "" {
		return []int32{e.Line.Line()}
	}
	for index := range strings.SplitSeq(position, ":") {
		indexes = append(indexes, scan.Count(index))
	}
	return indexes
}

func (e *example) failure() result.Failure {
	x := &e.Exception
	if x.Class == "" && x.Message == "" {
		return result.Failure{Message: fmt.Sprintf("status: %.40q", e.Status)}
	}
	message := strings.TrimPrefix(x.Class+": "+strings.TrimSpace(x.Message), ": ")
	return result.Failure{Message: scan.Clip(message), Detail: scan.Clip(strings.Join(x.Backtrace, "\n"))}
}

// errorOutsideTest says what went wrong besides the example's own code, if anything did.
func (e *example) errorOutsideTest() string {
	inSharedHook := func(frame string) bool { return strings.Contains(frame, "run_before_context_hooks") }
	switch {
	case e.Status == "": // the process was told to exit while it ran
		return "never ended, so later examples did not run"
	case e.Status == "failed" && slices.ContainsFunc(e.Exception.Backtrace, inSharedHook):
		return "failed in a shared hook"
	}
	return ""
}
