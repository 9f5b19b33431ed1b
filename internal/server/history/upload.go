// Package history records runs, and answers questions about them. Each method checks its caller's rights.
package history

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
)

// A Service is a history.
type Service struct {
	Store *store.Store
	Now   func() time.Time
}

// admit sets what the history decides of a part's head, whatever its sender says.
func (s Service) admit(ctx context.Context, h *partfile.Head, relayed bool) {
	caller, now := access.From(ctx), s.Now().UTC()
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

func checkSuite(ctx context.Context, role model.Role, suite string, o result.Origin) error {
	err := access.Require(ctx, role, suite)
	if err == nil && o.Suite != suite {
		return refusal.Invalid("the origin names the suite %.100q, and the path %q", o.Suite, suite)
	}
	return err
}

// Upload stores a part, once.
func (s Service) Upload(ctx context.Context, in api.UploadIn) (receipt api.Receipt, _ error) {
	p := cmp.Or(in.Body, &partfile.Part{})
	if err := cmp.Or(access.Require(ctx, model.RoleUpload, in.Suite), p.Check(), checkSuite(ctx, model.RoleUpload, in.Suite, p.Origin)); err != nil {
		return receipt, err
	}
	if job := access.From(ctx).Claimed; job != nil && in.Relayed && !p.Origin.OtherCommit && p.Origin.Branch != job.Branch {
		return receipt, refusal.Forbidden("an OIDC token of the branch %q cannot send a part of %q", job.Branch, p.Origin.Branch)
	}
	earlier, err := s.Store.Head(ctx, in.Suite, p.ID)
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
	Judge(p)
	packed, err := s.Store.Pack(ctx, p)
	if err != nil {
		return receipt, err
	}
	suite, err := s.learn(ctx, p)
	if err != nil {
		return receipt, err
	}
	var added bool
	err = s.Store.Write(ctx, func(w store.Writer) (err error) {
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

// Judge gives a part its verdict, and links each result to the rule that applies to it.
func Judge(p *partfile.Part) {
	p.Verdict, p.Reasons, p.Counts, p.Micros, p.Unscoped = gate.Block, []gate.ReasonKind{gate.KindIncomplete}, gate.Counts{}, 0, nil
	if p.Unfinished {
		return
	}
	e := p.Evidence()
	v := gate.JudgeShare(e)
	p.Verdict, p.Reasons, p.Counts = v.Decision, nil, v.Counts
	for _, r := range v.Reasons {
		if !slices.Contains(p.Reasons, r.Kind) {
			p.Reasons = append(p.Reasons, r.Kind)
		}
	}
	applied := map[*result.Result]string{}
	for _, q := range v.Quarantined {
		applied[q.Result] = q.Rule.Source
		reliedOn := q.Result.Fails() || q.Result.Withheld
		if by := q.Rule.Selector; reliedOn && by.IsName() && !slices.Contains(p.Unscoped, by) {
			p.Unscoped = append(p.Unscoped, by)
		}
	}
	for i, r := range e.Results {
		p.Results[i].Rule, p.Micros = applied[r], p.Micros+p.Results[i].Micros
	}
}

// learn keeps what a part says of its suite. Nearly always that is known, and nothing is locked.
func (s Service) learn(ctx context.Context, p *partfile.Part) (model.Suite, error) {
	suite, exists, err := s.Store.Suite(ctx, p.Origin.Suite)
	owners := map[string][]string{}
	if err == nil && len(p.Owners) > 0 {
		owners, err = s.Store.Owners(ctx, suite.ID)
	}
	if err != nil || !absorb(&suite, owners, p) && exists {
		return suite, err
	}
	err = s.Store.Write(ctx, func(w store.Writer) (err error) {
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

// prune deletes a few runs that are past a suite's retention: few enough not to hold uploads up.
func (s Service) prune(ctx context.Context, suite model.Suite) (int, error) {
	if suite.RetentionDays == 0 {
		return 0, nil
	}
	return s.Store.Prune(ctx, suite.ID, s.Now().AddDate(0, 0, -suite.RetentionDays), 4)
}

// Prune deletes all runs that are past their suite's retention.
func (s Service) Prune(ctx context.Context) error {
	if err := access.Require(ctx, model.RoleAdmin, access.Everywhere); err != nil {
		return err
	}
	suites, err := s.Store.Suites(ctx)
	for _, suite := range suites {
		for pruned := 1; pruned > 0 && err == nil; {
			pruned, err = s.prune(ctx, suite)
		}
	}
	return err
}
