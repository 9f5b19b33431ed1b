package store

import (
	"context"
	"crypto/rand"
	"math"

	"sickbay/internal/core/model"
)

// Renames returns the former IDs of a suite's tests. The caller may change what it gets.
func (r Reader) Renames(ctx context.Context, suite string) (model.Renames, error) {
	stored, err := only(docs[model.Renames](ctx, r, "SELECT doc FROM renames WHERE suite = $1", suite))
	if err != nil {
		return nil, err
	}
	if stored == nil {
		return model.Renames{}, nil
	}
	return *stored, nil
}

// SaveRenames replaces the former IDs of a suite that is locked.
// It gives the catalog new stamps, so that every server reads it again and links its cases anew.
func (w Writer) SaveRenames(ctx context.Context, suite string, renames model.Renames) error {
	if err := w.lockCatalog(ctx, suite); err != nil {
		return err
	}

	const save = "INSERT INTO renames (suite, doc) VALUES ($1, $2) ON CONFLICT (suite) DO UPDATE SET doc = excluded.doc"
	if _, err := w.exec(ctx, save, suite, doc{renames}); err != nil {
		return err
	}
	_, err := w.exec(ctx, "UPDATE catalog SET stamp = $2 || CAST(first AS TEXT) WHERE suite = $1", suite, rand.Text())
	return err
}

// MoveTriages files the notes of one test of a locked suite under another.
func (w Writer) MoveTriages(ctx context.Context, suite, fromID, toID string) error {
	notes, err := w.Triages(ctx, suite, fromID, model.Paging{Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	for _, note := range notes.Items {
		note.TestID = toID
		if _, err := w.exec(ctx, "UPDATE triages SET test = $2, doc = $3 WHERE id = $1", note.ID, toID, doc{note}); err != nil {
			return err
		}
	}
	return nil
}
