package fixes

import (
	"cmp"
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

// Add stores a note.
func (s Service) Add(ctx context.Context, in api.AddTriageIn) (t model.Triage, err error) {
	if err := access.Require(ctx, model.RoleUpload, in.Suite); err != nil {
		return t, err
	}
	for _, f := range in.Body.Findings {
		if err := f.Conditions.Check(); err != nil {
			return t, refusal.Invalid("%v", err)
		}
	}
	stripSecrets(&in.Body.Note)
	err = s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		t, err = add(ctx, c, in.Body.Model())
		return err
	})
	return t, err
}

// stripSecrets strips what has the form of a secret, since not every client does.
func stripSecrets(n *triage.Note) {
	n.Rewrite(redact.Text, func(words []string) []string { return redact.Command(words, redact.Text) })
}

func add(ctx context.Context, c change.Tx, n model.NewTriage) (model.Triage, error) {
	t := model.Triage{ID: model.NewID("n-", 6), Suite: c.Suite.ID, TestID: n.Test.Result().ID(), NewTriage: n, Made: access.Change(ctx, c.Now, "")}
	return t, c.DB.AddTriage(ctx, t)
}

// List returns a page of a suite's notes.
func (s Service) List(ctx context.Context, in api.ListTriagesIn) (page api.Page[model.Triage], _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, in.Suite), refusal.CheckName("a test's ID", in.Test)); err != nil {
		return page, err
	}
	page, err := api.StoredPage(s.store.Triages(ctx, in.Suite, in.Test, in.Paging.Model()))
	for i := range page.Items {
		stripSecrets(&page.Items[i].Note) // A note that was imported, or stored by an earlier release, has its command as it was typed.
	}
	return page, err
}

// latest returns the newest of a test's notes that fits, or nil.
func latest(ctx context.Context, c change.Tx, test string, fits func(model.Triage) bool) (*model.Triage, error) {
	page, err := c.DB.Triages(ctx, c.Suite.ID, test, model.Paging{Limit: 100})
	if i := slices.IndexFunc(page.Items, fits); i >= 0 {
		stripSecrets(&page.Items[i].Note)
		return &page.Items[i], err
	}
	return nil, err
}

// Reclassify corrects a test's latest note.
func (s Service) Reclassify(ctx context.Context, in api.ReclassifyIn) (out model.Triage, _ error) {
	if err := access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return out, err
	}
	err := s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		t, err := latest(ctx, c, in.Test, model.Triage.HasNote)
		if t == nil {
			return cmp.Or(err, refusal.NotFound(`the test has no note; "sickbay triage" writes one`))
		}
		was := cmp.Or(t.Corrected, &model.Correction{Was: t.Classification}).Was
		t.Corrected = &model.Correction{Change: access.Change(ctx, c.Now, in.Body.Reason), Was: was}
		if t.Reclassify(in.Body.Classification) { // its owners were of another role
			t.Owner.Names = nil
		}
		out = *t
		return cmp.Or(c.DB.SaveTriage(ctx, out), c.Log(ctx, "triage.correct", t.ID, string(was)+" to "+string(t.Classification), in.Body.Reason))
	})
	return out, err
}

// Claim records a verification with a test's latest note.
func (s Service) Claim(ctx context.Context, in api.ClaimFixIn) (out model.Triage, _ error) {
	if err := access.Require(ctx, model.RoleUpload, in.Suite); err != nil {
		return out, err
	}
	claim := in.Body
	err := s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		t, err := latest(ctx, c, claim.Test.Result().ID(), func(t model.Triage) bool { return t.Test.Project == claim.Test.Project })
		switch {
		case err != nil, t == nil && !claim.Held:
			return err
		case t == nil:
			if out, err = add(ctx, c, model.NewTriage{Note: triage.Note{Test: claim.Test, Classification: triage.Unresolved, Owner: claim.Owner}}); err != nil {
				return err
			}
		default:
			out = *t
		}
		if !claim.Held && claim.Continues && claim.Commit != "" && out.Fix().Stands() {
			return c.Reopen(ctx, out, "it failed a verification, on a commit that has the fix")
		}
		out.Fixes = claimed(out.Fixes, claim, c.Now)
		return c.DB.SaveTriage(ctx, out)
	})
	return out, err
}
