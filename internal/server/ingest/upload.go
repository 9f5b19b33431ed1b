package ingest

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// admit sets what the history decides of a part's head, whatever its sender says.
func (s Service) admit(ctx context.Context, h *partfile.Head, relayed bool) {
	caller, now := access.From(ctx), s.now().UTC()
	h.Trusted, h.Received = caller.Trusted && !relayed && h.Origin.Trustworthy(caller.Owner), now
	if job := caller.Claimed; job != nil {
		h.Origin.Event = job.Event
		// The claims name the branch that started the job, which says nothing of another commit that it checked out.
		// Only a job that no pull request can control is believed on which branch that is.
		if !h.Origin.OtherCommit || !caller.Trusted {
			h.Origin.Branch = job.Branch
			if h.Origin.OtherCommit && job.Branch == h.Origin.DefaultBranch {
				h.Origin.Branch = ""
			}
		}
		h.Trusted = h.Trusted && h.Origin.Trustworthy(false)
	}
	if h.Origin.Started.After(now) { // or a wrong clock could make a part the latest for ever
		h.Origin.Started = now
	}
}

// Upload stores a part, once.
func (s Service) Upload(ctx context.Context, in api.UploadIn) (receipt api.Receipt, _ error) {
	p := cmp.Or(in.Body, &partfile.Part{})
	if err := cmp.Or(access.Require(ctx, model.RoleUpload, in.Suite), p.Check(), access.RequireOrigin(ctx, model.RoleUpload, in.Suite, p.Origin)); err != nil {
		return receipt, err
	}
	if job := access.From(ctx).Claimed; job != nil && in.Relayed && !p.Origin.OtherCommit && p.Origin.Branch != job.Branch {
		return receipt, refusal.Forbidden("an OIDC token of the branch %q cannot send a part of %q", job.Branch, p.Origin.Branch)
	}
	earlier, err := s.store.Head(ctx, in.Suite, p.ID)
	switch {
	case err != nil:
		return receipt, err
	case earlier == nil:
	case earlier.Origin.Run != p.Origin.Run || earlier.Origin.Variant != p.Origin.Variant || earlier.Origin.Shard != p.Origin.Shard:
		return receipt, refusal.Conflict("the part %s belongs to another run or shard; give each part its own ID", p.ID)
	case !earlier.Unfinished && p.Proof == result.ReportsAlone:
		return s.addConsent(ctx, *earlier)
	case !earlier.Unfinished:
		return api.Receipt{Head: *earlier, Duplicate: true}, nil
	case earlier.Trusted && !access.From(ctx).Trusted:
		return receipt, refusal.Conflict("the part %s was started with a trusted token, and only such a token can finish it", p.ID)
	}
	s.admit(ctx, &p.Head, in.Relayed && !in.Vouched)
	p.Rewrite(redact.Text)
	history.Judge(p)
	err = s.withRoomForTests(ctx, in.Suite, func(ctx context.Context) (err error) {
		receipt, err = s.add(ctx, p)
		return err
	})
	return receipt, err
}

// add stores a part that has been admitted and judged.
func (s Service) add(ctx context.Context, p *partfile.Part) (receipt api.Receipt, _ error) {
	packed, err := s.store.Pack(ctx, p)
	if err != nil {
		return receipt, err
	}
	suite, err := s.learn(ctx, p)
	if err != nil {
		return receipt, err
	}
	var added bool
	err = s.store.Write(ctx, func(w store.Writer) (err error) {
		if err = s.refute(ctx, w, p); err == nil {
			added, err = w.AddPart(ctx, packed)
		}
		return err
	})
	if err != nil {
		return receipt, err
	}
	// A history with no server has no other moment for this. If it fails, the next upload tries again.
	_, _ = s.prune(ctx, suite)
	return api.Receipt{Head: p.Head, Duplicate: !added}, nil
}

// learn keeps what a part says of its suite. Nearly always that is known, and nothing is locked.
func (s Service) learn(ctx context.Context, p *partfile.Part) (model.Suite, error) {
	suite, exists, err := s.store.Suite(ctx, p.Origin.Suite)
	owners := map[string][]string{}
	if err == nil && len(p.Owners) > 0 {
		owners, err = s.store.Owners(ctx, suite.ID)
	}
	if err != nil || !absorb(&suite, owners, p) && exists {
		return suite, err
	}
	err = s.store.Write(ctx, func(w store.Writer) (err error) {
		if suite, err = w.LockSuite(ctx, suite.ID); err != nil {
			return err
		}
		if owners, err = w.Owners(ctx, suite.ID); err != nil {
			return err
		}
		absorb(&suite, owners, p)
		return cmp.Or(w.SaveSuite(ctx, suite), w.SaveOwners(ctx, suite.ID, owners))
	})
	return suite, err
}

// absorb reports whether a part changed a suite or its owners. Any part can name the
// owners of a new scope, but only a trusted one of the default branch can change anything.
func absorb(suite *model.Suite, owners map[string][]string, p *partfile.Part) bool {
	before, ownersBefore := *suite, maps.Clone(owners)
	if p.Trusted {
		suite.DefaultBranch = cmp.Or(suite.DefaultBranch, p.Origin.DefaultBranch)
	}
	rules := p.Trusted && p.Origin.Branch == suite.Trunk()
	if protection := p.Rules.Protection; rules && protection != nil && len(p.Rules.Faults) == 0 {
		if suite.Protection = protection; protection.Days == 0 {
			suite.Protection = nil
		}
	}
	for scope, named := range p.Owners {
		if _, known := owners[scope]; rules || !known {
			owners[scope] = named
		}
	}
	return !reflect.DeepEqual(before, *suite) || !maps.EqualFunc(ownersBefore, owners, slices.Equal)
}
