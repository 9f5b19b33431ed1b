package fixes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

// claimed returns a note's fixes after a verification that reopens none.
func claimed(fixes []model.Fix, claim api.Claim, now time.Time) []model.Fix {
	last := len(fixes) - 1
	pending := last >= 0 && fixes[last].Verified.IsZero()
	switch continues := last >= 0 && claim.Continues && fixes[last].Reopened == nil; {
	case !claim.Held && pending && continues:
		return fixes[:last] // it was no fix
	case !claim.Held:
		return fixes
	case !continues && pending:
		fixes[last] = model.Fix{} // as after a rebase
	case !continues:
		fixes = append(fixes, model.Fix{})
	}
	f := &fixes[len(fixes)-1]
	f.FixingCommit, f.Runs = cmp.Or(f.FixingCommit, claim.FixingCommit.Model()), f.Runs+claim.Runs
	f.Here, f.InCI, f.NeedsCI = f.Here || claim.Here, f.InCI || claim.InCI, f.NeedsCI || claim.NeedsCI
	if f.Verified.IsZero() && f.Here && (f.InCI || !f.NeedsCI) {
		f.Verified = now
	}
	return fixes
}

// Release ends the stored rules of a test whose fix is verified. Branches that lack the fix get a rule that ends by itself.
func (s Service) Release(ctx context.Context, in api.ReleaseIn) (out api.Released, _ error) {
	if err := access.Require(ctx, model.RoleManage, in.Suite); err != nil {
		return out, err
	}
	err := s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		// A later triage that made it fail outweighs a fix.
		t, err := latest(ctx, c, in.Test, func(t model.Triage) bool { return t.Fix() != nil || t.HasBaseline() })
		if t == nil || !t.Fix().Stands() {
			return cmp.Or(err, unverified(t))
		}
		fix, reason := t.Fix(), "its fix is verified"
		for _, r := range c.Active {
			if r.TestID != in.Test || r.Unless != nil {
				continue
			}
			if r.Project != "" && r.Project != t.Test.Project {
				out.StillMatching = append(out.StillMatching, api.RuleOf(r))
				continue
			}
			ended, err := c.End(ctx, r, reason)
			if out.Ended = append(out.Ended, api.RuleOf(ended)); err != nil {
				return err
			}
		}
		grace, due := graceRule(api.Models(out.Ended), fix.FixingCommit, c.Now.AddDate(0, 0, in.Body.Days))
		if due && fix.Commit != "" && in.Body.Days > 0 && slices.Contains(c.Suite.States, model.Muted) {
			grace, err := c.Add(ctx, grace)
			if out.Grace = new(api.RuleOf(grace)); err != nil {
				return err
			}
		}
		fix.Released = cmp.Or(fix.Released, new(access.Change(ctx, c.Now, reason)))
		return cmp.Or(c.DB.SaveTriage(ctx, *t), c.Release(ctx, in.Test))
	})
	return out, err
}

// unverified says why a test cannot be released, given its latest note or nil.
func unverified(t *model.Triage) error {
	if t != nil && t.Fix() != nil && t.Fix().Verified.IsZero() && t.Fix().Reopened == nil {
		return refusal.Conflict(`the test has no verified fix yet: it must hold both locally and in CI, and "sickbay verify" has shown only one`)
	}
	return refusal.Conflict(`the test has no verified fix; "sickbay verify" proves one, and "sickbay tests state TEST enabled" needs none`)
}

// graceRule is never wider or longer than the rule that it follows. Like any, it leaves out a protected test that it would outlast.
// It follows no rule on evidence, since it would excuse the failures that the evidence did not.
func graceRule(ended []model.Rule, fix model.FixingCommit, end time.Time) (_ model.Rule, due bool) {
	i := slices.IndexFunc(ended, func(r model.Rule) bool { return !r.OnEvidence() })
	if i < 0 {
		return model.Rule{}, false
	}
	old := ended[i]
	if !old.EndsAt.IsZero() && old.EndsAt.Before(end) {
		end = old.EndsAt
	}
	return model.Rule{
		Target: old.Target, Name: old.Name, Scope: old.Scope, Action: rule.Mute, Source: model.Manual, Unless: &fix,
		Terms: model.Terms{Owner: old.Owner, Issue: old.Issue, EndsAt: end, Reason: fmt.Sprintf("Fixed by commit %.7s, which this branch lacks", fix.Commit)},
	}, true
}
