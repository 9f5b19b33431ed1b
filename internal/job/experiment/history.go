package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
)

const (
	// historyTimeout is how long the history gets to answer, before the experiments and again after them.
	historyTimeout = 30 * time.Second
	// maxNotes is how many of a test's latest triage notes are read.
	maxNotes = 20
)

// InTest names the subject in its suite.
func (l *Lab) InTest() api.InTest { return api.InTest{InSuite: l.Suite, Test: l.subjectID()} }

// A subjectHistory is what a history knows of the subject, in the subject's project.
type subjectHistory struct {
	sightings triage.Sightings
	// notes are the triage notes, newest first.
	notes []model.Triage
}

// readHistory asks the history about the subject. With an error it returns what it had read by then.
func (l *Lab) readHistory(ctx context.Context) (subjectHistory, error) {
	if l.Absent {
		return subjectHistory{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()

	sightingsIn := api.SightingsIn{InTest: l.InTest(), Project: l.subject.Project}
	sightings, err := client.Call(ctx, l.Client, api.GetSightings, sightingsIn)
	if err != nil {
		return subjectHistory{}, err
	}

	notesIn := api.ListTriagesIn{InSuite: l.Suite, Test: l.subjectID()}
	notes, err := client.List(ctx, l.Client, api.ListTriages, notesIn, maxNotes)
	inAnotherProject := func(note model.Triage) bool { return note.Test.Project != l.subject.Project }
	return subjectHistory{sightings: sightings, notes: slices.DeleteFunc(api.Models(notes), inAnotherProject)}, err
}

// isEmpty reports whether the subject has had no triage, and no recorded failure.
func (h subjectHistory) isEmpty() bool {
	return h.latest(model.Triage.HasNote) == nil && h.sightings.Commit == "" && len(h.sightings.Failures) == 0
}

// latest returns the newest note that fits, or nil.
func (h subjectHistory) latest(fits func(model.Triage) bool) *model.Triage {
	i := slices.IndexFunc(h.notes, fits)
	if i < 0 {
		return nil
	}
	return &h.notes[i]
}

// baseline returns the note that a fix is tried against. That is the latest with a cause that was
// seen to fail, or else the latest with any failure, or else an empty one.
func (h subjectHistory) baseline() model.Triage {
	if note := h.latest(model.Triage.HasBaseline); note != nil {
		return *note
	}
	if note := h.latest(model.Triage.SawFailure); note != nil {
		return *note
	}
	return model.Triage{}
}

// failingCode is what a history knows of the code that a fix has to differ from. Any of it may be missing.
type failingCode struct {
	commit, digest string
	// wasDirty means that the code differed from the commit.
	wasDirty bool
	// when says in words which code it is.
	when string
}

// failingCode returns the code of the baseline, or of another triage that saw a failure, or of the latest recorded failure.
// With none of those, it is that of the latest triage, which someone made because the test flaked.
func (h subjectHistory) failingCode() failingCode {
	note := h.baseline()
	sawFailure := func(note model.Triage) bool {
		// A note that saw no failure quotes the history's, if there is one.
		quotesItsOwn := note.Failure.Message != "" && len(h.sightings.Failures) == 0
		return note.Alone.Failed > 0 || note.InProcess.Failed > 0 || quotesItsOwn
	}
	if unexplained := h.latest(sawFailure); !note.HasNote() && unexplained != nil {
		note = *unexplained
	}
	if note.HasNote() {
		return failingCode{
			commit:   cmp.Or(note.Commit, note.BaseCommit),
			digest:   note.CodeDigest,
			wasDirty: note.Commit == "",
			when:     "the test failed in triage",
		}
	}
	if commit := h.sightings.Commit; commit != "" {
		return failingCode{commit: commit, when: fmt.Sprintf("the test failed at commit %.7s", commit)}
	}
	if note := h.latest(model.Triage.HasNote); note != nil {
		return failingCode{digest: note.CodeDigest, when: "the test's triage"}
	}
	return failingCode{}
}

// latestFix returns the fix that the newest note has, or nil.
func (h subjectHistory) latestFix() *model.Fix {
	if len(h.notes) == 0 {
		return nil
	}
	return h.notes[0].Fix()
}

// describeCode gives a new note what verify will need, to tell a fix from the code that failed.
func (l *Lab) describeCode(ctx context.Context, note *model.Triage) {
	if l.checkout.Dirty {
		note.BaseCommit = l.checkout.Commit
	}
	var err error
	if note.CodeDigest, err = l.digestOf(ctx, l.snapshot, &note.Note, allFiles); err != nil {
		l.Notify("verify may not know whether the code has changed: " + err.Error())
	}
}

// cleanCommit returns the commit that was checked out when the project was copied, or "" if the tree differed from it.
func (l *Lab) cleanCommit() string {
	if l.checkout.Dirty {
		return ""
	}
	return l.checkout.Commit
}
