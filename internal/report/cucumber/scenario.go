package cucumber

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"

	"github.com/go-json-experiment/json/jsontext"
)

// An element is a scenario, a background or an outline, as written.
type element struct {
	ID      string         `json:"id"`
	Type    string         `json:"type"`
	Keyword string         `json:"keyword"`
	Name    string         `json:"name"`
	Line    jsontext.Value `json:"line"`
	Tags    []any          `json:"tags"`
	Before  []step         `json:"before"`
	Steps   []step         `json:"steps"` // in JavaScript, with the hooks among them
	After   []step         `json:"after"`
	Around  []step         `json:"around"`

	// Only behave writes these.
	Location string `json:"location"`
	Status   string `json:"status"`
}

// A step is a step or a hook.
type step struct {
	Keyword string `json:"keyword"`
	Name    string `json:"name"`
	Before  []step `json:"before"`
	After   []step `json:"after"`
	Match   struct {
		Location string `json:"location"`
	} `json:"match"`
	Result struct {
		Status   string         `json:"status"`
		Duration jsontext.Value `json:"duration"`
		Error    any            `json:"error_message"` // text, or for behave a list of lines
	} `json:"result"`
}

// A scenario is a result that lacks what its feature gives it.
type scenario struct {
	*result.Result
	script  string // its ID, its name and the text of its steps
	tags    []any
	ruby    bool
	started bool // something in it did more than get skipped
}

// retries reports whether s is another try of the scenario before it. Only Ruby
// writes those; elsewhere a failure must not be undone by a namesake that passed.
func (s scenario) retries(previous scenario) bool {
	elsewhere := s.Line != previous.Line && s.Line != 0 && previous.Line != 0
	return s.ruby && previous.Attempts[0].Outcome == result.Failed && s.script == previous.script && !elsewhere
}

func (e *element) script() string {
	lines := []string{e.ID, e.Name}
	for _, s := range e.Steps {
		lines = append(lines, s.Name)
	}
	return strings.Join(lines, "\n")
}

func (e *element) hasResults() bool {
	return slices.ContainsFunc(e.all(), func(s step) bool { return s.Result.Status != "" })
}

// all returns the steps and every kind of hook.
func (e *element) all() []step {
	all := slices.Clone(e.Before)
	for _, s := range e.Steps {
		all = append(append(append(all, s.Before...), s), s.After...)
	}
	return slices.Concat(all, e.After, e.Around)
}

// scenario judges e together with the background that ran for it, if any did.
func (e *element) scenario(background *element) scenario {
	steps := e.all()
	if background != nil {
		steps = append(background.all(), steps...)
	}
	attempt := e.attempt(steps)
	_, line := splitLocation(e.Location)
	r := &result.Result{Line: scan.Count(cmp.Or(line, string(e.Line))), Outcome: attempt.Outcome, Attempts: []result.Attempt{attempt}}
	r.Path = []string{e.Name}
	return scenario{
		Result: r, script: e.script(), tags: e.Tags,
		ruby: slices.ContainsFunc(steps, func(s step) bool { return strings.Contains(s.Match.Location, ".rb:") }),
		// behave also lists what a filter left out, and has a status of its own for what it never reached.
		started: e.Status != "" || len(steps) == 0 || slices.ContainsFunc(steps, func(s step) bool { return s.Result.Status != "skipped" }),
	}
}

// attempt derives the outcome. A failure beats a skip, and a skip a pass.
func (e *element) attempt(steps []step) result.Attempt {
	a := result.Attempt{Outcome: result.Passed}
	if len(steps) == 0 || e.Status == "skipped" || e.Status == "untested" {
		a.Outcome = result.Skipped
	}
	for _, s := range steps {
		a.Duration += e.duration(s)
		switch status := s.Result.Status; {
		case status == "passed":
		case status == "skipped", status == "untested" && e.Status == status:
			a.Outcome = result.Skipped
		case status == "" && (a.Outcome == result.Skipped || len(a.Failures) > 0): // it was not reached
		default: // undefined, pending and ambiguous too, since the report does not say whether the run was strict
			a.Failures = append(a.Failures, s.failure())
		}
	}
	if len(a.Failures) == 0 && !slices.Contains([]string{"", "passed", "skipped", "untested"}, e.Status) {
		a.Failures = []result.Failure{{Message: fmt.Sprintf("status: %.40q", e.Status)}} // behave does not list hooks
	}
	if len(a.Failures) > 0 {
		a.Outcome = result.Failed
	}
	return a
}

func (e *element) duration(s step) time.Duration {
	n, _ := strconv.ParseFloat(string(s.Result.Duration), 64)
	if e.Location != "" { // behave
		return scan.Duration(n, time.Second)
	}
	return scan.Duration(n, time.Nanosecond)
}

func (s step) failure() result.Failure {
	var text scan.Text
	switch message := s.Result.Error.(type) {
	case string:
		text.Add(message)
	case []any:
		for _, line := range message {
			text.Add(fmt.Sprintln(line))
		}
	}
	detail := text.String()
	if detail == "" {
		name := strings.TrimSpace(strings.TrimSpace(s.Keyword) + " " + s.Name)
		return result.Failure{Message: scan.Clip(cmp.Or(name, "a hook") + ": " + cmp.Or(s.Result.Status, "no result"))}
	}
	message, _, _ := strings.Cut(detail, "\n")
	return result.Failure{Message: strings.TrimSpace(message), Detail: detail}
}
