package ingest

import (
	"context"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// addConsent answers the upload of a part that is stored already, and that now comes with consent to go by reports alone.
// Only the consent is taken from the upload. The results and the rules stay as they were stored.
func (s Service) addConsent(ctx context.Context, stored partfile.Head) (api.Receipt, error) {
	part, err := s.query.Part(ctx, api.PartIn{InSuite: api.InSuite{Suite: stored.Origin.Suite}, ID: stored.ID})
	if err != nil {
		return api.Receipt{}, err
	}
	if part.Proof != result.Unconsented {
		return api.Receipt{Head: stored, Duplicate: true}, nil
	}
	if stored.Trusted && !access.From(ctx).Trusted {
		return api.Receipt{}, refusal.Conflict("the part %s is trusted, "+
			"and only a trusted token can add consent to it", stored.ID)
	}

	// Wherever consent matters, it changes the part's head, and so puts the verdict on its build out of date.
	part.Proof = result.ReportsAlone
	history.JudgeAlone(part)
	err = s.store.Write(ctx, func(w store.Writer) error { return w.SetProof(ctx, part.Head, part.Proof) })
	if err != nil {
		return api.Receipt{}, err
	}
	return api.Receipt{Head: part.Head, Duplicate: true, Consented: true}, nil
}
