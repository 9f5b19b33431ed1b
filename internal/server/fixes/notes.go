package fixes

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// Add stores a triage's note.
func (s Service) Add(ctx context.Context, in api.AddTriageIn) (note model.Triage, _ error) {
	if err := access.Require(ctx, model.RoleUpload, in.Suite); err != nil {
		return note, err
	}
	for _, finding := range in.Body.Findings {
		if err := finding.Conditions.Check(); err != nil {
			return note, refusal.Invalid("%v", err)
		}
	}
	if err := checkHunt(ctx, in); err != nil {
		return note, err
	}
	stripSecrets(&in.Body.Note)

	err := s.changes.Make(ctx, in.Suite, func(tx change.Tx) (err error) {
		in.Body.IsEvidence = admitFind(ctx, tx.Suite, in.Body)
		note, err = addNote(ctx, tx, in.Body.Model())
		return err
	})
	return note, err
}

// stripSecrets takes what has the form of a secret out of a note, since not every client does.
func stripSecrets(n *triage.Note) {
	n.Rewrite(redact.Text, func(words []string) []string { return redact.Command(words, redact.Text) })
}

// addNote stores a new note in the caller's name.
func addNote(ctx context.Context, tx change.Tx, n model.NewTriage) (model.Triage, error) {
	note := model.Triage{
		ID:        model.NewID("n-", 6),
		Suite:     tx.Suite.ID,
		TestID:    n.Test.Result().ID(),
		NewTriage: n,
		Made:      access.Change(ctx, tx.Now, ""),
	}
	return note, tx.DB.AddTriage(ctx, note)
}

// List returns a page of the notes of a suite, or of one of its tests, newest first.
func (s Service) List(ctx context.Context, in api.ListTriagesIn) (page api.Page[model.Triage], _ error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return page, err
	}
	if err := refusal.CheckName("a test's ID", in.Test); err != nil {
		return page, err
	}
	page, err := api.StoredPage(s.notesOf(ctx, in))
	if err != nil {
		return page, err
	}
	// A note that was imported, or stored by an earlier release, has its command as it was typed.
	for i := range page.Items {
		stripSecrets(&page.Items[i].Note)
	}
	return page, nil
}

// notesOf reads a page of notes. A test with a generated name may have some under IDs that an earlier release gave it.
func (s Service) notesOf(ctx context.Context, in api.ListTriagesIn) (model.Page[model.Triage], error) {
	if in.Test != "" {
		catalog, err := s.store.Catalog(ctx, in.Suite)
		if err != nil {
			return model.Page[model.Triage]{}, err
		}
		if literalIDs := catalog.LiteralIDsOf(in.Test); len(literalIDs) > 0 {
			return s.store.TriagesOfAny(ctx, in.Suite, append(literalIDs, catalog.PresentID(in.Test)), in.Paging.Model())
		}
	}
	return s.store.Triages(ctx, in.Suite, in.Test, in.Paging.Model())
}

// notesSearched is how many of a test's newest notes latestNote looks at.
const notesSearched = 100

// latestNote returns the newest of a test's notes that fits, or nil.
func latestNote(ctx context.Context, tx change.Tx, test string, fits func(model.Triage) bool) (*model.Triage, error) {
	page, err := tx.DB.Triages(ctx, tx.Suite.ID, test, model.Paging{Limit: notesSearched})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(page.Items, fits)
	if i < 0 {
		return nil, nil
	}
	stripSecrets(&page.Items[i].Note)
	return &page.Items[i], nil
}

// Reclassify corrects the classification of a test's latest note. The note remembers the one that the triage gave.
func (s Service) Reclassify(ctx context.Context, in api.ReclassifyIn) (note model.Triage, _ error) {
	if err := access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return note, err
	}
	err := s.changes.Make(ctx, in.Suite, func(tx change.Tx) error {
		found, err := latestNote(ctx, tx, in.Test, model.Triage.HasNote)
		if err != nil {
			return err
		}
		if found == nil {
			return refusal.NotFound(`the test has no note; "sickbay triage" writes one`)
		}
		note = *found

		original := note.Classification
		if note.Corrected != nil {
			original = note.Corrected.Was
		}
		note.Corrected = &model.Correction{Change: access.Change(ctx, tx.Now, in.Body.Reason), Was: original}
		roleChanged := note.Reclassify(in.Body.Classification)
		if roleChanged { // its owners were of the old role
			note.Owner.Names = nil
		}

		if err := tx.DB.SaveTriage(ctx, note); err != nil {
			return err
		}
		return tx.Log(ctx, "triage.correct", note.ID, string(original)+" to "+string(note.Classification), in.Body.Reason)
	})
	return note, err
}
