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

// isRetryOf reports whether s is another try of the scenario before it. Only Ruby
// writes those; elsewhere a failure must not be undone by a namesake that passed.
func (s scenario) isRetryOf(previous scenario) bool {
	if !s.ruby || previous.Attempts[0].Outcome != result.Failed {
		return false
	}
	onAnotherLine := s.Line != 0 && previous.Line != 0 && s.Line != previous.Line
	return s.script == previous.script && !onAnotherLine
}

func (e *element) script() string {
	lines := []string{e.ID, e.Name}
	for _, s := range e.Steps {
		lines = append(lines, s.Name)
	}
	return strings.Join(lines, "\n")
}

func (e *element) hasResults() bool {
	return slices.ContainsFunc(e.stepsAndHooks(), func(s step) bool { return s.Result.Status != "" })
}

// stepsAndHooks returns the steps and every kind of hook.
func (e *element) stepsAndHooks() []step {
	all := slices.Clone(e.Before)
	for _, s := range e.Steps {
		all = append(all, s.Before...)
		all = append(all, s)
		all = append(all, s.After...)
	}
	return slices.Concat(all, e.After, e.Around)
}

// toScenario judges e together with the background that ran for it, if any did.
func (e *element) toScenario(background *element) scenario {
	steps := e.stepsAndHooks()
	if background != nil {
		steps = append(background.stepsAndHooks(), steps...)
	}

	attempt := e.attempt(steps)
	_, line := splitLocation(e.Location)
	return scenario{
		Result: &result.Result{
			Test:     result.Test{Path: []string{e.Name}},
			Line:     scan.Count(cmp.Or(line, string(e.Line))),
			Outcome:  attempt.Outcome,
			Attempts: []result.Attempt{attempt},
		},
		script: e.script(),
		tags:   e.Tags,
		ruby:   slices.ContainsFunc(steps, step.isInRuby),
		// behave also lists what a filter left out, and has a status of its own for what it never reached.
		started: e.Status != "" || len(steps) == 0 || slices.ContainsFunc(steps, step.wasStarted),
	}
}

func (s step) isInRuby() bool { return strings.Contains(s.Match.Location, ".rb:") }

func (s step) wasStarted() bool { return s.Result.Status != "skipped" }

// attempt derives the scenario's outcome from its steps. A failure beats a skip, and a skip a pass.
func (e *element) attempt(steps []step) result.Attempt {
	a := result.Attempt{Outcome: result.Passed}
	if len(steps) == 0 || e.Status == "skipped" || e.Status == "untested" {
		a.Outcome = result.Skipped
	}

	for _, s := range steps {
		a.Duration += e.duration(s)
		status := s.Result.Status
		hasStopped := a.Outcome == result.Skipped || len(a.Failures) > 0
		wasNotReached := status == "" && hasStopped
		if status == "passed" || wasNotReached {
			continue
		}

		isUntestedWithScenario := status == "untested" && e.Status == "untested"
		if status == "skipped" || isUntestedWithScenario {
			a.Outcome = result.Skipped
			continue
		}
		// Undefined, pending and ambiguous steps fail too, since the report does not say whether the run was strict.
		a.Failures = append(a.Failures, s.failure())
	}

	// behave does not list hooks, so a failed hook shows only in the scenario's status.
	statusIsHarmless := slices.Contains([]string{"", "passed", "skipped", "untested"}, e.Status)
	if len(a.Failures) == 0 && !statusIsHarmless {
		a.Failures = []result.Failure{{Message: fmt.Sprintf("status: %.40q", e.Status)}}
	}
	if len(a.Failures) > 0 {
		a.Outcome = result.Failed
	}
	return a
}

// duration returns how long a step took. behave counts in seconds, and Cucumber in nanoseconds.
func (e *element) duration(s step) time.Duration {
	n, _ := strconv.ParseFloat(string(s.Result.Duration), 64)
	isFromBehave := e.Location != ""
	if isFromBehave {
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
