package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/unchecked/change"
)

func checkTarget(t model.Target) error {
	switch {
	case t == model.Target{}:
		return refusal.Invalid("a rule needs at least one of a test, a project and a branch")
	case t.TestID != "" && !result.IsID(t.TestID):
		return refusal.Invalid(`%.100q is not a test's ID; "sickbay tests" shows them`, t.TestID)
	case strings.HasPrefix(t.Branch, "refs/"):
		return refusal.Invalid("%.100q is a ref; give the branch's own name", t.Branch)
	case strings.Contains(t.Branch, ":"):
		return refusal.Invalid("%.100q is a fork's branch, which no rule can match", t.Branch)
	}
	return cmp.Or(refusal.CheckName("a project", t.Project), refusal.CheckName("a branch", t.Branch))
}

// Create stores a rule.
func (s Service) Create(ctx context.Context, in api.CreateRuleIn) (created api.CreatedRule, _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleManage, in.Suite), checkTarget(in.Body.Target.Model())); err != nil {
		return created, err
	}
	known, err := s.known(ctx, in.Suite, in.Body.Protection)
	if err != nil {
		return created, err
	}
	err = s.changes.Make(ctx, in.Suite, func(c change.Tx) (err error) {
		r, err := create(ctx, c, in.Body, known)
		if err != nil {
			return err
		}
		created = api.CreatedRule{Rule: api.RuleOf(r), Warnings: warningsOf(c, r, in.Body.Protection, known)}
		return nil
	})
	return created, err
}

func create(ctx context.Context, c change.Tx, n api.NewRule, known tests) (model.Rule, error) {
	r := model.Rule{Target: n.Target.Model(), Action: cmp.Or(n.Action, rule.Mute), Terms: n.Terms.Model(), Source: model.Manual}
	r.EndsAt, r.Protection = r.EndsAt.UTC(), nil
	named := known.named(r.TestID)
	if len(named) > 0 {
		r.Name, r.Scope = named[0].Name(), named[0].Scope
	}
	switch state := model.StateOf(r.Action); {
	case !slices.Contains(c.Suite.States, state):
		return r, refusal.Conflict(`the suite %s does not allow tests to be %s; an admin can change that with "sickbay suite set --states"`, c.Suite.ID, state)
	case !r.EndsAt.IsZero() && !r.EndsAt.After(c.Now):
		return r, refusal.Invalid("the rule would end at %s, which is past", r.EndsAt.Format(time.RFC3339))
	}
	for _, p := range []*rule.Protection{c.Suite.Protection, n.Protection} {
		if p.Outlasted(c.Now, r.EndsAt) && known.protectedBy(p, named) {
			return r, refusal.Invalid("%s is protected, so a rule for it may last at most %d days; pass --ends-at %[2]dd, or less", r.Name, p.Days)
		}
	}
	return c.Add(ctx, r)
}

func warningsOf(c change.Tx, r model.Rule, own *rule.Protection, known tests) (warnings []string) {
	matched := known.matching(r.Target)
	if len(matched) == 0 {
		warnings = append(warnings, fmt.Sprintf("the rule matches no test that the suite %s has recorded", r.Suite))
	} else if r.TestID == "" {
		warnings = append(warnings, fmt.Sprintf("the rule names no test, so it excuses any failure of the %d that it matches", len(matches(matched))))
	}
	if spares := r.Grant(c.Suite.Protection, own).Spares; spares != nil && slices.ContainsFunc(matched, spares.Covers) {
		warnings = append(warnings, fmt.Sprintf("it lasts more than %d days, so it leaves out the protected tests", spares.Days))
	}
	for _, older := range known.overlapping(r.Target, c.Active) {
		warnings = append(warnings, fmt.Sprintf("the older rule %s (%s) comes first where both match", older.ID, older))
	}
	return warnings
}

// Get returns a rule.
func (s Service) Get(ctx context.Context, in api.RuleIn) (model.Rule, error) {
	return s.find(ctx, model.RoleRead, in.ID)
}

func (s Service) find(ctx context.Context, role model.Role, id string) (model.Rule, error) {
	if err := cmp.Or(access.RequireRole(ctx, role), refusal.CheckName("an ID", id)); err != nil {
		return model.Rule{}, err
	}
	r, err := s.store.Rule(ctx, id)
	if r == nil || !access.From(ctx).May(model.RoleRead, r.Suite) {
		return model.Rule{}, cmp.Or(err, refusal.NotFound(`there is no rule %.40q; "sickbay quarantine list" shows their IDs`, id))
	}
	return r.At(s.now()), access.Require(ctx, role, r.Suite)
}

// Deactivate ends a rule. One that has ended stays as it is.
func (s Service) Deactivate(ctx context.Context, in api.DeactivateIn) (api.Deactivated, error) {
	r, err := s.find(ctx, model.RoleManage, in.ID)
	if err != nil {
		return api.Deactivated{}, err
	}
	known, err := s.known(ctx, r.Suite, nil)
	if err != nil {
		return api.Deactivated{}, err
	}
	var stillMatching []model.Rule
	err = s.changes.Make(ctx, r.Suite, func(c change.Tx) (err error) {
		others := slices.DeleteFunc(slices.Clone(c.Active), func(other model.Rule) bool { return other.ID == in.ID })
		stillMatching = known.overlapping(r.Target, others)
		if hasEnded := len(others) == len(c.Active); hasEnded {
			return nil
		}
		if r, err = c.End(ctx, r, in.Body.Reason); err != nil {
			return err
		}
		return c.Release(ctx, r.TestID)
	})
	return api.Deactivated{Rule: api.RuleOf(r), StillMatching: api.Each(stillMatching, api.RuleOf)}, err
}

// List returns a page of a suite's rules.
func (s Service) List(ctx context.Context, in api.ListRulesIn) (page api.Page[model.Rule], _ error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return page, err
	}
	now := s.now()
	at := now
	if in.All {
		at = time.Time{}
	}
	page, err := api.StoredPage(s.store.Rules(ctx, in.Suite, at, in.Paging.Model()))
	for i, r := range page.Items {
		page.Items[i] = r.At(now)
	}
	return page, err
}

// Preview returns what a rule would match in the latest completed run, whatever other rules say.
func (s Service) Preview(ctx context.Context, in api.PreviewIn) (api.Preview, error) {
	if err := cmp.Or(access.Require(ctx, model.RoleRead, in.Suite), checkTarget(in.Body.Model())); err != nil {
		return api.Preview{}, err
	}
	key, ran, err := s.query.Latest(ctx, in.Suite, in.Body.Branch)
	return api.Preview{Run: key, Total: len(matches(ran)), Matches: matches(tests(ran).matching(in.Body.Model()))}, err
}
