package gradle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner/jvm"
	"sickbay/internal/job/runner/maven"
)

// An event is a line of the hook protocol. docs/internals/hooks.md has its fields.
type event map[string]any

var endEvent = event{"event": "end"}

// writeEvents writes the events of one execution to a new file in the armed folder.
func writeEvents(folder string, events []event) (path string, err error) {
	var lines bytes.Buffer
	for _, e := range events {
		if err := json.NewEncoder(&lines).Encode(e); err != nil {
			return "", err
		}
	}
	file, err := os.CreateTemp(folder, name+"-*.events")
	if err != nil {
		return "", err
	}
	_, err = file.Write(lines.Bytes())
	return file.Name(), errors.Join(err, file.Close())
}

// eventsOfBuild returns the events of each execution in a build, which is each of its Test tasks.
// The label is that of the environment in which Gradle started.
func eventsOfBuild(journals []journal, asked wishes, label string, exitCode int) [][]event {
	if len(journals) == 0 && exitCode != 0 {
		return unrecorded(fmt.Sprintf("Gradle exited with code %d before it came to any test task", exitCode))
	}
	if len(journals) > 0 && journals[0].Unsupported != "" {
		return unrecorded("sickbay's hook needs Gradle 7.0 or later, and this is " + journals[0].Unsupported)
	}

	var reports []*taskReport
	var modules []string
	results := map[string][]*result.Result{}
	for _, j := range journals {
		report := newTaskReport(j, asked)
		reports = append(reports, report)
		modules = append(modules, j.Task.Modules...)
		results[j.Task.Module] = append(results[j.Task.Module], report.Results...)
	}
	slices.Sort(modules)
	maven.CompleteNames(asked.repo, slices.Compact(modules), results)

	var executions [][]event
	for _, report := range reports {
		executions = append(executions, report.events(label))
	}
	return executions
}

// unrecorded returns the one execution of a build of which nothing can be recorded.
func unrecorded(why string) [][]event {
	return [][]event{{{"event": "unrecorded", "message": why}, endEvent}}
}

// labelOf returns the label of a task. Two tasks of a project may run the same tests, so all but the usual one have their names.
func labelOf(t task, outer string) string {
	if t.Name == "test" {
		return outer
	}
	return strings.TrimSpace(outer + " " + t.Name)
}

func (t *taskReport) events(outerLabel string) []event {
	task, chosen := t.journal.Task, t.journal.Choice
	events := []event{{"event": "start", "label": labelOf(task, outerLabel)}, t.sessionEvent()}
	if t.asked.split != nil {
		filters := slices.Concat(task.Includes, task.CommandIncludes, task.Excludes, task.GroupFilters)
		events = append(events, event{"event": "split", "units": chosen.Units, "mine": chosen.Mine, "filters": filters})
	}
	for position, why := range chosen.Unlisted {
		events = append(events, event{"event": "unlisted", "rules": []int{position}, "message": why})
	}

	for _, r := range t.Results {
		for i := range r.Attempts {
			events = append(events, t.attemptEvent(r, i))
		}
	}
	events = append(events, t.insightEvents()...)
	for _, e := range t.Errors {
		events = append(events, event{"event": "error", "scope": e.Scope, "message": e.Message, "detail": e.Detail})
	}
	for _, missed := range t.Unrecorded {
		events = append(events, event{"event": "unrecorded", "message": missed.Message})
	}
	if t.journal.Ended {
		events = append(events, endEvent)
	}
	return events
}

func (t *taskReport) sessionEvent() event {
	task := t.journal.Task
	session := event{"event": "session", "workers": task.Workers, "versions": map[string]string{name: task.Version}}
	seed := task.Seed
	if trial := t.asked.trial; trial != nil && !trial.AsTyped {
		seed = trial.Seed
	}
	if seed != "" {
		session["seed"] = seed
		session["replay"] = "give the task the system property " + seedKey + "=" + seed
	}
	return session
}

var outcomeWords = map[result.Outcome]string{result.Passed: "passed", result.Failed: "failed", result.Skipped: "skipped"}

func (t *taskReport) attemptEvent(r *result.Result, number int) event {
	attempt := r.Attempts[number]
	worker := t.workers[r]
	if t.journal.Task.Workers == 1 {
		worker = "" // Gradle gives a new name to each process that takes over from the last.
	}
	return event{
		"event":       "attempt",
		"scope":       r.Scope,
		"path":        r.Path,
		"params":      r.Params,
		"ordinal":     r.Ordinal,
		"file":        cmp.Or(r.File, result.Outermost(r.Scope)),
		"tags":        r.Tags,
		"action":      t.actions[r],
		"outcome":     outcomeWords[attempt.Outcome],
		"failures":    attempt.Failures,
		"seconds":     attempt.Duration.Seconds(),
		"worker":      worker,
		"retry":       number > 0 && t.journal.Task.Retries,
		"flakyFails":  r.FlakyFails,
		"selfSkipped": r.SelfSkipped,
		"concurrent":  r.Concurrent,
		"cached":      r.Cached,
	}
}

// insightEvents returns the events for what a trial has shown besides outcomes.
func (t *taskReport) insightEvents() []event {
	if t.asked.trial == nil {
		return nil
	}
	events := []event{{"event": "offers", "levers": t.journal.Levers}}
	for _, change := range t.journal.Changes {
		events = append(events, t.changedEvent(change))
	}
	return events
}

// changedEvent names the test behind a change as its result is named, which may be with its module.
func (t *taskReport) changedEvent(change jvm.StaticChange) event {
	described := map[string]any{"kind": change.Kind, "name": change.Name}
	changed := event{"event": "changed", "scope": change.By.Class, "changes": []any{described}}

	by := testNamed(change.By.Class, change.By.Name)
	for _, r := range t.Results {
		if r.Scope != by.Scope || r.Title() != by.Title() || r.Params != by.Params {
			continue
		}
		changed["path"] = r.Path
		changed["params"] = r.Params
		if r.File != "" && change.Line > 0 {
			described["file"] = r.File
			described["line"] = change.Line
		}
	}
	return changed
}
