package query

import (
	"context"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

const (
	// mostSightings is how many failing runs a triage is given, and how many passing ones.
	mostSightings = 40
	// sightingsWindow is how far back they are looked for.
	sightingsWindow = 3 * health.Window
)

// Sightings returns what a triage can use of a test's latest runs, trusted or not.
func (s Service) Sightings(ctx context.Context, in api.SightingsIn) (triage.Sightings, error) {
	var seen triage.Sightings
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return seen, err
	}
	catalog, err := s.store.Catalog(ctx, in.Suite)
	if err != nil {
		return seen, err
	}
	first := catalog.FirstIn(in.Test, in.Project)
	if first == nil {
		return seen, nil
	}

	test := history.NewTestSet(catalog, map[int]bool{first.FirstInProject: true})
	for p, err := range s.store.Parts(ctx, store.Query{Suite: in.Suite, Since: s.now().Add(-sightingsWindow)}) {
		if err != nil {
			return seen, err
		}
		if len(seen.Failing) == mostSightings && len(seen.Passing) == mostSightings {
			break
		}
		if err := s.addSighting(ctx, &seen, test, p); err != nil {
			return seen, err
		}
	}
	return seen, nil
}

// addSighting adds a part's fingerprint to those under which a test failed or passed, if it ran there and there is room.
func (s Service) addSighting(ctx context.Context, seen *triage.Sightings, test history.TestSet, p *store.Part) error {
	outcome, position := worstOutcome(test, p)
	fingerprints := &seen.Failing
	if outcome == result.Passed {
		fingerprints = &seen.Passing
	}
	if outcome == result.Skipped || len(*fingerprints) == mostSightings {
		return nil
	}

	body, err := s.store.Body(ctx, p.Seq)
	if err != nil {
		return err
	}
	if isLatestFailure := outcome != result.Passed && seen.Failing == nil; isLatestFailure {
		if err := s.noteReplay(ctx, seen, p, position); err != nil {
			return err
		}
	}
	*fingerprints = append(*fingerprints, body.Fingerprint)
	if p.Head.Origin.Platform != "" {
		seen.InCI = true
	}
	return nil
}

// worstOutcome returns the worst of a test's results in a part, and its position. It is Skipped if none tells anything.
func worstOutcome(test history.TestSet, p *store.Part) (worst result.Outcome, worstPosition int) {
	worst = result.Skipped
	test.Each(p, func(_ health.TestNumber, span *store.Span, position int) {
		if isWorse := span.Outcome < worst; isWorse && !span.PassedApart() {
			worst = span.Outcome
			worstPosition = position
		}
	})
	return worst, worstPosition
}

// noteReplay notes how to replay the failure at a position of a part.
func (s Service) noteReplay(ctx context.Context, seen *triage.Sightings, p *store.Part, position int) error {
	whole, err := s.store.Whole(ctx, p)
	if err != nil {
		return err
	}
	evidence := whole.Evidence()
	failed := evidence.Results[position]
	company, ordering := triage.CompanyOf(failed, evidence.Orderings)

	seen.Company = triage.Company{Earlier: company.Earlier}
	seen.Seed = ordering.Seed
	seen.Workers = ordering.Workers
	seen.Failures = failed.Failures()
	if !evidence.Origin.Dirty {
		seen.Commit = evidence.Origin.Commit
	}
	for _, file := range append(failed.Attachments(), evidence.Origin.URL) {
		if file != "" {
			seen.Files = append(seen.Files, file)
		}
	}
	return nil
}
