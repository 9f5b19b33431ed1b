package mocha

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"

	"github.com/go-json-experiment/json/jsontext"
)

// A test is an item of any of the four lists, as written.
type test struct {
	Title     string         `json:"title"`
	FullTitle string         `json:"fullTitle"`
	File      string         `json:"file"`
	Millis    jsontext.Value `json:"duration"`
	Retries   int            `json:"currentRetry"`
	Speed     string         `json:"speed"` // only of a test that passed
	// Err holds the properties of whatever was thrown, so they can be of any type.
	Err struct {
		Message any `json:"message"`
		Stack   any `json:"stack"`
	} `json:"err"`
}

type name struct{ file, fullTitle string }

// An entry is what is kept of a test until all lists are read.
type entry struct {
	name
	title           string
	duration        time.Duration
	retries         int
	thrown          *result.Failure
	timed, hasSpeed bool
}

func (t *test) name() name { return name{file: t.File, fullTitle: t.FullTitle} }

func (t *test) entry() entry {
	e := entry{
		name:     t.name(),
		title:    t.Title,
		duration: scan.Milliseconds(string(t.Millis)),
		retries:  min(max(t.Retries, 0), scan.MaxRetries),
		timed:    t.Millis != nil,
		hasSpeed: t.Speed != "",
	}
	if t.Err.Message != nil || t.Err.Stack != nil {
		e.thrown = &result.Failure{Message: messageText(t.Err.Message), Detail: messageText(t.Err.Stack)}
		if message, muted := result.CutMuted(e.thrown.Message); muted {
			e.thrown.Message = message
		}
	}
	return e
}

func messageText(v any) string {
	if v == nil {
		return ""
	}
	return scan.Clip(fmt.Sprint(v))
}

func (e entry) failure() result.Failure {
	if e.thrown == nil {
		return result.Failure{Message: "the report gives no error, and no pass either"}
	}
	return *e.thrown
}

// result returns the test with the given outcome for its last attempt.
func (e entry) result(outcome result.Outcome) *result.Result {
	last := result.Attempt{Outcome: outcome, Duration: e.duration}
	var earlier []result.Attempt
	if outcome != result.Skipped {
		earlier = make([]result.Attempt, e.retries) // all failed, but their errors are not kept
	}
	if outcome == result.Failed {
		last.Failures = []result.Failure{e.failure()}
	}
	r := &result.Result{File: e.file, Attempts: append(earlier, last)}
	r.Test = result.Test{Scope: e.file, Path: e.path(), Style: result.StyleSpace}
	r.Outcome = result.Retried(r.Attempts)
	return r
}

// path keeps the groups in one piece, since nothing shows where one ends.
func (e entry) path() []string {
	if groups, ok := strings.CutSuffix(e.fullTitle, " "+e.title); ok && groups != "" {
		return []string{groups, e.title}
	}
	return []string{cmp.Or(strings.TrimSpace(e.fullTitle), e.title)}
}
