// Package notes keeps triage notes, and follows the fixes that come of them. Each method checks its caller's rights.
package notes

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/access"
	"sickbay/internal/quarantine"
	"sickbay/internal/redact"
	"sickbay/internal/triage"
	"sickbay/internal/wire"
)

// A Service keeps notes beside a history and its rules.
type Service struct{ quarantine.Service }

// Add stores a note.
func (s Service) Add(ctx context.Context, in wire.AddTriageIn) (t wire.Triage, err error) {
	if err := access.Require(ctx, wire.RoleUpload, in.Suite); err != nil {
		return t, err
	}
	for _, f := range in.Body.Findings {
		if err := f.Conditions.Check(); err != nil {
			return t, wire.Invalid("%v", err)
		}
	}
	stripSecrets(&in.Body.Note)
	err = s.Change(ctx, in.Suite, func(c quarantine.Change) error {
		t, err = add(ctx, c, in.Body)
		return err
	})
	return t, err
}

// stripSecrets strips what has the form of a secret, since not every client does.
func stripSecrets(n *triage.Note) {
	n.Rewrite(redact.Text, func(words []string) []string { return redact.Command(words, redact.Text) })
}

func add(ctx context.Context, c quarantine.Change, n wire.NewTriage) (wire.Triage, error) {
	t := wire.Triage{ID: wire.NewID("n-", 6), Suite: c.Suite.ID, TestID: n.Test.Result().ID(), NewTriage: n, Made: access.Change(ctx, c.Now, "")}
	return t, c.AddTriage(ctx, t)
}

// List returns a page of a suite's notes.
func (s Service) List(ctx context.Context, in wire.ListTriagesIn) (page wire.Page[wire.Triage], _ error) {
	if err := cmp.Or(access.Require(ctx, wire.RoleRead, in.Suite), wire.CheckName("a test's ID", in.Test)); err != nil {
		return page, err
	}
	page, err := s.Store.Triages(ctx, in.Suite, in.Test, in.Paging)
	for i := range page.Items {
		stripSecrets(&page.Items[i].Note) // A note that was imported, or stored by an earlier release, has its command as it was typed.
	}
	return page, err
}

// latest returns the newest of a test's notes that fits, or nil.
func latest(ctx context.Context, c quarantine.Change, test string, fits func(wire.Triage) bool) (*wire.Triage, error) {
	page, err := c.Triages(ctx, c.Suite.ID, test, wire.Paging{})
	if i := slices.IndexFunc(page.Items, fits); i >= 0 {
		stripSecrets(&page.Items[i].Note)
		return &page.Items[i], err
	}
	return nil, err
}

// Reclassify corrects a test's latest note.
func (s Service) Reclassify(ctx context.Context, in wire.ReclassifyIn) (out wire.Triage, _ error) {
	if err := access.Require(ctx, wire.RoleManage, in.Suite); err != nil {
		return out, err
	}
	err := s.Change(ctx, in.Suite, func(c quarantine.Change) error {
		t, err := latest(ctx, c, in.Test, wire.Triage.HasNote)
		if t == nil {
			return cmp.Or(err, wire.NotFound(`the test has no note; "sickbay triage" writes one`))
		}
		was := cmp.Or(t.Corrected, &wire.Correction{Was: t.Classification}).Was
		t.Corrected = &wire.Correction{Change: access.Change(ctx, c.Now, in.Body.Reason), Was: was}
		if t.Reclassify(in.Body.Classification) { // its owners were of another role
			t.Owner.Names = nil
		}
		out = *t
		return cmp.Or(c.SaveTriage(ctx, out), c.Log(ctx, "triage.correct", t.ID, string(was)+" to "+string(t.Classification), in.Body.Reason))
	})
	return out, err
}

// Claim records a verification with a test's latest note.
func (s Service) Claim(ctx context.Context, in wire.ClaimFixIn) (out wire.Triage, _ error) {
	if err := access.Require(ctx, wire.RoleUpload, in.Suite); err != nil {
		return out, err
	}
	claim := in.Body
	err := s.Change(ctx, in.Suite, func(c quarantine.Change) error {
		t, err := latest(ctx, c, claim.Test.Result().ID(), func(t wire.Triage) bool { return t.Test.Project == claim.Test.Project })
		switch {
		case err != nil, t == nil && !claim.Held:
			return err
		case t == nil:
			if out, err = add(ctx, c, wire.NewTriage{Note: triage.Note{Test: claim.Test, Classification: triage.Unresolved, Owner: claim.Owner}}); err != nil {
				return err
			}
		default:
			out = *t
		}
		if !claim.Held && claim.Continues && claim.Commit != "" && out.Fix().Stands() {
			return s.Reopen(ctx, c.Writer, out, "it failed a verification, on a commit that has the fix")
		}
		out.Fixes = claimed(out.Fixes, claim, c.Now)
		return c.SaveTriage(ctx, out)
	})
	return out, err
}
