package web

import (
	"cmp"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/wording"
	"sickbay/internal/server/fixes"
	"sickbay/internal/server/rules"
)

type rulesPage struct {
	Status     string
	Counts     map[string]int
	List       listing[model.Rule]
	Candidates []fixes.ReleaseCandidate
	Register   *rules.Register
}

// Removal returns the command that takes an entry out of the manifest.
func (p rulesPage) Removal(r model.Rule) string { return removal(p.Register, r) }

func removal(register *rules.Register, r model.Rule) string {
	var flags []string
	if r.Project != "" {
		flags = []string{"--project", r.Project}
	}
	return wording.RemoveCommand(register.Written(r), flags...)
}

func showRules(v *visit) (err error) {
	p := rulesPage{Counts: map[string]int{}}
	source, sourceErr := v.choice("source", "", model.Manual, model.Automatic, model.FromManifest)
	if p.Status, err = v.choice("status", model.RuleActive, "expiring", model.RuleExpired, model.RuleDeactivated, "all"); cmp.Or(err, sourceErr) != nil {
		return cmp.Or(err, sourceErr)
	}
	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, true)
	if err != nil {
		return err
	}
	tests, err := v.services.Query.Annotations(v.ctx, v.Suite.ID)
	if err != nil {
		return err
	}
	p.Register = register
	var rules []model.Rule
	found, id, owner := v.searcher(), v.Field("id"), v.Field("owner")
	for _, r := range slices.Backward(register.Rules) {
		r.Owner = cmp.Or(r.Owner, strings.Join(tests.Describe(model.Named{Scope: r.Scope}).Owners, ", "))
		if cmp.Or(source, r.Source) != r.Source || cmp.Or(id, r.ID) != r.ID || cmp.Or(owner, r.Owner) != r.Owner ||
			!found(r.ID, r.TestID, r.Name, r.Scope, r.Project, r.Branch, r.Owner, r.Issue, r.Reason, r.CreatedBy) {
			continue
		}
		statuses := []string{"all", r.Status}
		if r.Status == model.RuleActive && !r.EndsAt.IsZero() && r.EndsAt.Sub(v.now()) <= soon {
			statuses = append(statuses, "expiring")
		}
		for _, status := range statuses {
			if p.Counts[status]++; status == p.Status {
				rules = append(rules, r)
			}
		}
	}
	if p.List, err = pageOf(v, rules); err != nil {
		return err
	}
	if v.Here() == v.To("rules") {
		if p.Candidates, err = v.services.Fixes.Candidates(v.ctx, v.Suite.ID, register); err != nil {
			return err
		}
	}
	return v.render("rules", "Quarantine", p)
}

func showRule(v *visit) error {
	r, err := v.services.Rules.Get(v.ctx, api.RuleIn{ID: v.r.PathValue("id")})
	if err != nil {
		return err
	} else if r.Suite != v.Suite.ID {
		return v.redirect(ruleLink(r))
	}
	p, err := v.preview(r.Target)
	if err != nil {
		return err
	}
	p.Beside = slices.DeleteFunc(p.Beside, func(other model.Rule) bool { return other.ID == r.ID })
	if r.Source == model.Automatic || v.Suite.Protection.Outlasted(r.CreatedAt, r.EndsAt) { // these pick less than their targets do
		register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, true)
		if err != nil {
			return err
		}
		p.Matches = slices.DeleteFunc(p.Matches, func(m api.Match) bool {
			return !slices.ContainsFunc(register.Of(m.ID), func(picking model.Rule) bool { return picking.ID == r.ID })
		})
	}
	return v.render("rule", "Rule "+r.ID, struct {
		model.Rule
		Preview *preview
	}{r, p})
}

func deactivateRule(v *visit) error {
	why := api.Why{Reason: v.Field("reason")}
	if err := check(why); err != nil {
		return err
	}
	ended, err := v.services.Rules.Deactivate(v.ctx, api.DeactivateIn{RuleIn: api.RuleIn{ID: v.r.PathValue("id")}, Body: why})
	if err != nil {
		return err
	}
	return v.done("", "the rule "+ended.ID+" is "+ended.Status)
}

// A preview is what a target matches, and the active rules that match some of the same.
type preview struct {
	api.Preview
	Branch string
	Beside []model.Rule
	// Broad means that it is not for one test alone.
	Broad bool
}

// Shown returns the matches that there is room for.
func (p preview) Shown() []api.Match { return p.Matches[:min(len(p.Matches), 10)] }

func (v *visit) preview(t model.Target) (*preview, error) {
	matched, err := v.services.Rules.Preview(v.ctx, api.PreviewIn{InSuite: v.in(), Body: api.TargetOf(t)})
	if err != nil {
		return nil, err
	}
	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, false)
	if err != nil {
		return nil, err
	}
	return &preview{matched, t.Branch, register.Beside(t), t.TestID == "" || len(matched.Matches) > 1}, nil
}
