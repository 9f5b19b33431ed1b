package experiment

import (
	"context"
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

// latest returns the newest note that fits, or nil.
func (h subjectHistory) latest(fits func(model.Triage) bool) *model.Triage {
	i := slices.IndexFunc(h.notes, fits)
	if i < 0 {
		return nil
	}
	return &h.notes[i]
}

// baseline returns the note that a fix is tried against. That is the latest with a cause that was
// seen to fail, or else the latest with failures in the suite, or else an empty one.
func (h subjectHistory) baseline() model.Triage {
	if note := h.latest(model.Triage.HasBaseline); note != nil {
		return *note
	}
	failedInSuite := func(note model.Triage) bool { return note.InSuite.Failed > 0 }
	if note := h.latest(failedInSuite); note != nil {
		return *note
	}
	return model.Triage{}
}

// latestFix returns the fix that the newest note has, or nil.
func (h subjectHistory) latestFix() *model.Fix {
	if len(h.notes) == 0 {
		return nil
	}
	return h.notes[0].Fix()
}

// cleanCommit returns the commit that is checked out, or "" if the tree differs from it.
func (l *Lab) cleanCommit(ctx context.Context) string {
	checkout := l.Repo.Checkout(ctx)
	if checkout.Dirty {
		return ""
	}
	return checkout.Commit
}
