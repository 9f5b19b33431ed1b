package experiment

import (
	"context"
	"fmt"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/ci/fingerprint"
)

// Triage finds why the subject flakes, and stores the note. If the history fails, the note is returned all the same.
// The brief gives the limits, and the manifest's rules say whether the subject is quarantined.
func (l *Lab) Triage(ctx context.Context, brief triage.Brief, manifest []*rule.Rule) (model.Triage, error) {
	// The end of the caller's context stops only the experiments. A partial note still needs all the other steps.
	experimentsCtx := ctx
	ctx = context.WithoutCancel(ctx)

	history, err := l.readHistory(ctx)
	if err != nil {
		l.Notify("going on without history: " + err.Error())
	}
	earlier := history.latest(model.Triage.HasNote)

	var note model.Triage
	note.Commit = l.cleanCommit()
	if l.Since != nil {
		brief.Box /= 2 // The checks share out half of the time, so that the search for the commit has some too.
	}

	brief.Pace = l.Pace
	brief.Test = l.subjectAlias()
	for _, test := range l.listed {
		brief.Suite = append(brief.Suite, l.aliasOf(triage.RefTo(test)))
	}
	brief.Sightings = history.sightings
	runtimes := fingerprint.FindRuntimes(ctx, l.Repo, l.Env)
	brief.Here = fingerprint.Take(ctx, l.Repo, l.Env, runtimes, l.spec.Command...)
	if earlier != nil {
		brief.Earlier = &earlier.Note
		brief.SameCode = note.Commit != "" && note.Commit == earlier.Commit
	}

	note.Note, err = l.runChecks(experimentsCtx, brief)
	if err != nil {
		return note, err
	}
	if l.Since != nil {
		l.findCulprit(experimentsCtx, &note.Note)
	}
	l.describeCode(ctx, &note)
	if earlier != nil {
		note.Earlier = fmt.Sprintf("%s of %s: %s", earlier.ID, earlier.Made.At.Format(time.DateOnly), earlier.Classification)
	}

	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	l.addAdvice(ctx, &note, l.ruleInForce(ctx, manifest))
	return l.storeNote(ctx, note), nil
}

// addAdvice gives the subject's note its owners and commands, and then strips its secrets.
// The rule is the one that quarantines the subject, and may be nil.
func (l *Lab) addAdvice(ctx context.Context, note *model.Triage, inForce *rule.Rule) {
	note.Owner.Names = l.ownersFor(ctx, &note.Note)
	l.addCommands(note)
	l.addQuarantineAdvice(note, inForce)
	note.Rewrite(l.secrets.inProse, l.stripCommand)
}

// storeNote returns a note as the history has stored it. If the history fails, it tells the user and returns the note unstored.
func (l *Lab) storeNote(ctx context.Context, note model.Triage) model.Triage {
	in := api.AddTriageIn{InSuite: l.Suite, Body: api.NewTriageOf(note.NewTriage)}
	stored, err := client.Call(ctx, l.Client, api.AddTriage, in)
	if err != nil {
		l.Notify("the note was not stored, so verify will have no baseline: " + err.Error())
		note.TestID = l.subjectID()
		return note
	}
	return stored.Model()
}
