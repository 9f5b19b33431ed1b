package query

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// Sightings returns what a triage can use of a test's latest runs, trusted or not.
func (s Service) Sightings(ctx context.Context, in api.SightingsIn) (seen triage.Sightings, _ error) {
	const most = 40 // of each kind
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return seen, err
	}
	catalog, err := s.store.Catalog(ctx, in.Suite)
	if err != nil || catalog.FirstIn(in.Test, in.Project) == nil {
		return seen, err
	}
	test := history.NewTestSet(catalog, map[int]bool{catalog.FirstIn(in.Test, in.Project).FirstInProject: true})
	for p, err := range s.store.Parts(ctx, store.Query{Suite: in.Suite, Since: s.now().Add(-3 * health.Window)}) {
		if err != nil || len(seen.Failing)+len(seen.Passing) == 2*most {
			return seen, err
		}
		outcome, at := result.Skipped, 0
		test.Each(p, func(_ health.TestNumber, span *store.Span, position int) {
			if span.Outcome < outcome && (span.Outcome != result.Passed || !span.Apart) {
				outcome, at = span.Outcome, position
			}
		})
		fingerprints := &seen.Failing
		if outcome == result.Passed {
			fingerprints = &seen.Passing
		}
		if outcome == result.Skipped || len(*fingerprints) == most {
			continue
		}
		body, err := s.store.Body(ctx, p.Seq)
		if err == nil && outcome != result.Passed && seen.Failing == nil {
			err = s.replayOf(ctx, p, at, &seen)
		}
		if err != nil {
			return seen, err
		}
		*fingerprints, seen.InCI = append(*fingerprints, body.Fingerprint), seen.InCI || p.Head.Origin.Platform != ""
	}
	return seen, nil
}

// replayOf notes how to replay the failure at a position of a part.
func (s Service) replayOf(ctx context.Context, p *store.Part, position int, seen *triage.Sightings) error {
	whole, err := s.store.Whole(ctx, p)
	if err != nil {
		return err
	}
	e := whole.Evidence()
	r := e.Results[position]
	company, session := triage.CompanyOf(r, e.Orderings)
	seen.Company, seen.Seed, seen.Workers, seen.Failures = triage.Company{Earlier: company.Earlier}, session.Seed, session.Workers, r.Failures()
	seen.Files = slices.DeleteFunc(append(r.Attachments(), e.Origin.URL), func(file string) bool { return file == "" })
	return nil
}
