package gradle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner/jvm"
	"sickbay/internal/job/runner/maven"
)

// A line is one entry in a task's journal. Just one field is set.
type line struct {
	Task *task `json:",omitempty"`
	// Choice is written by the callback "plan", and all else by the init script.
	Choice *choice `json:",omitempty"`
	// Test is one attempt, and Group is a class, a process or a generating method that has something of its own to tell.
	Test  *outcome `json:",omitempty"`
	Group *outcome `json:",omitempty"`
	Ended bool     `json:",omitempty"`
	// Unsupported is the version of a Gradle that is too old to be hooked.
	Unsupported string `json:",omitempty"`
}

// A task is a Test task, as it was about to run.
type task struct {
	Name string
	// Module is the folder of the task's project, and Modules are those of all the projects in its build.
	Module  string
	Modules []string
	// Version is Gradle's.
	Version string
	// ClassFolders hold the tests, and Classpath has the other folders of classes that those may extend.
	ClassFolders, Classpath []string
	// KeptJournal is set if Gradle only asked whether it may reuse earlier outputs. It is the journal among those.
	KeptJournal string

	Workers  int
	FailFast bool
	// Seed is that of JUnit's random orderers, if the build sets one.
	Seed string
	// Retries means that a plugin runs failed tests again, and FlakyFails that it fails the task even if they then pass.
	Retries, FlakyFails bool

	// The rest is given only where tests may be left out. Candidates are paths within the folders of classes.
	Candidates                          []string
	Includes, CommandIncludes, Excludes []string
	// GroupFilters choose tests by their tags, categories, groups or engines.
	GroupFilters []string
	// SuiteName is given only under TestNG.
	SuiteName string

	// Worker is given only in a listing that trials will follow.
	Worker *worker
}

func (t task) hasIncludes() bool { return len(t.Includes) > 0 || len(t.CommandIncludes) > 0 }

func (t task) classes() maven.Classes {
	// The module's own folder has no classes, but ensures that there is a folder.
	return maven.NewClasses(slices.Concat(t.ClassFolders, t.Classpath, []string{t.Module}))
}

// An outcome is how a test or a group ended.
type outcome struct {
	// Name is the method's, with any parameters. It is not the display name.
	ClassName, Name string
	Worker          string
	// Result is SUCCESS, FAILURE or SKIPPED.
	Result string
	// Start and End are in milliseconds.
	Start, End int64
	Failures   []result.Failure
	// CutShort means that its process went away before it had ended.
	CutShort bool
	// AssumptionsHeld is false if one failed, and also in versions of Gradle that do not say.
	AssumptionsHeld bool
}

// A journal is all that is known of one task in one build.
type journal struct {
	Task          task
	Choice        choice
	Tests, Groups []outcome
	Ended         bool
	Unsupported   string
	// Reused means that the task did not run, and that the outcomes are those of the run whose outputs stand for it.
	Reused bool

	// Levers and Changes are those of a trial that was made without Gradle.
	Levers  []triage.Lever
	Changes []jvm.StaticChange
}

// readJournal reads a journal as far as its last whole line.
func readJournal(path string) (journal, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return journal{}, err
	}
	var j journal
	for text := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var l line
		if err := json.Unmarshal(text, &l); err != nil {
			return journal{}, fmt.Errorf("reading %s: %w", path, err)
		}
		j.add(l)
	}
	return j, nil
}

func (j *journal) add(l line) {
	switch {
	case l.Task != nil:
		j.Task = *l.Task
	case l.Choice != nil:
		j.Choice = *l.Choice
	case l.Test != nil:
		j.Tests = append(j.Tests, *l.Test)
	case l.Group != nil:
		j.Groups = append(j.Groups, *l.Group)
	case l.Ended:
		j.Ended = true
	default:
		j.Unsupported = l.Unsupported
	}
}

func appendLine(path string, l line) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	err = json.NewEncoder(file).Encode(l)
	return errors.Join(err, file.Close())
}

// readJournals returns the journals of a build's tasks, by module and name. Those of tasks that did not run are Reused.
func readJournals(folder string) ([]journal, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var journals, considered []journal
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".journal" {
			continue
		}
		j, err := readJournal(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		if j.Task.KeptJournal == "" {
			journals = append(journals, j)
		} else {
			considered = append(considered, j)
		}
	}

	for _, j := range considered {
		ran := slices.ContainsFunc(journals, func(other journal) bool { return compareTasks(j, other) == 0 })
		if ran {
			continue
		}
		reused, err := reusedJournal(j.Task)
		if err != nil {
			return nil, err
		}
		journals = append(journals, reused)
	}
	slices.SortStableFunc(journals, compareTasks)
	return journals, nil
}

func compareTasks(a, b journal) int {
	return cmp.Or(cmp.Compare(a.Task.Module, b.Task.Module), cmp.Compare(a.Task.Name, b.Task.Name))
}

// reusedJournal returns the journal of a task that was up to date or came from the cache. One with no tests has kept none.
func reusedJournal(t task) (journal, error) {
	kept, err := readJournal(t.KeptJournal)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return journal{}, err
	}
	// The kept journal may come from another checkout, so only its outcomes count.
	return journal{Task: t, Tests: kept.Tests, Groups: kept.Groups, Ended: true, Reused: true}, nil
}
