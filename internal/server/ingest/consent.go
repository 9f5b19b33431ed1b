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
	receipt := api.Receipt{Head: stored, Duplicate: true}
	p, err := s.query.Part(ctx, api.PartIn{InSuite: api.InSuite{Suite: stored.Origin.Suite}, ID: stored.ID})
	if err != nil || p.Proof != result.Unconsented {
		return receipt, err
	}
	if stored.Trusted && !access.From(ctx).Trusted {
		return receipt, refusal.Conflict("the part %s is trusted, and only a trusted token can add consent to it", stored.ID)
	}
	p.Proof = result.ReportsAlone
	history.Judge(p)
	err = s.store.Write(ctx, func(w store.Writer) error { return w.SetProof(ctx, p.Head, p.Proof) })
	return api.Receipt{Head: p.Head, Duplicate: true, Consented: true}, err
}
