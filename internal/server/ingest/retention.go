package ingest

import (
	"context"
	"errors"

	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// partsPrunedAtOnce is few enough not to hold uploads up.
const partsPrunedAtOnce = 4

// Prune deletes all runs that are past their suite's retention, and frees the tests that nothing uses any more.
func (s Service) Prune(ctx context.Context) error {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return err
	}
	suites, err := s.store.Suites(ctx)
	if err != nil {
		return err
	}

	// A suite that is damaged must not keep the others from their retention.
	var faults []error
	for _, suite := range suites {
		err := s.deleteAllExpired(ctx, suite)
		if err == nil {
			err = s.store.SweepCases(ctx, suite.ID, s.now())
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// prune is an upload's share of retention. It deletes a few runs, and after the last that is due it frees their tests.
func (s Service) prune(ctx context.Context, suite model.Suite) (deleted bool, _ error) {
	deleted, more, err := s.deleteSomeExpired(ctx, suite)
	if err != nil || !deleted || more {
		return deleted, err
	}
	return true, s.store.SweepCases(ctx, suite.ID, s.now())
}

func (s Service) deleteSomeExpired(ctx context.Context, suite model.Suite) (deleted, more bool, _ error) {
	if suite.RetentionDays == 0 {
		return false, false, nil
	}
	return s.store.Prune(ctx, suite.ID, s.now().AddDate(0, 0, -suite.RetentionDays), partsPrunedAtOnce)
}

func (s Service) deleteAllExpired(ctx context.Context, suite model.Suite) error {
	for {
		_, more, err := s.deleteSomeExpired(ctx, suite)
		if err != nil || !more {
			return err
		}
	}
}

// withRoomForTests calls storePart, which packs a part and adds it. It calls it again if the suite's tests were
// renumbered in between, or if the suite had no room for the part's tests and retention has since done all it can.
func (s Service) withRoomForTests(ctx context.Context, name string, storePart func(context.Context) error) error {
	err := store.UntilConsistent(ctx, storePart)
	if !errors.Is(err, store.ErrCatalogFull) {
		return err
	}

	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return err
	}
	if err := s.deleteAllExpired(ctx, suite); err != nil {
		return err
	}
	if err := s.store.FreeCases(ctx, name); err != nil {
		return err
	}
	return store.UntilConsistent(ctx, storePart)
}
