package web

import (
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
)

// A standing is what a test's active rules add up to.
type standing struct {
	// Rule is the one that says most, if there is any.
	Rule *model.Rule
	// Elsewhere counts the others, which matter where that one is for a project or branch.
	Elsewhere int
	// Own means that it has a stored rule of its own, which recovering would end.
	Own bool
}

// standingOf leaves out the rules for other branches than the one given, if one is.
func standingOf(id string, rules []model.Rule, branch string) (s standing) {
	for _, r := range rules {
		if r.Status != model.RuleActive || r.Unless != nil || branch != "" && !r.OnBranch(branch) {
			continue
		}
		if s.Rule != nil {
			s.Elsewhere++
		}
		if s.Own = s.Own || r.TestID == id && r.Source != model.FromManifest; s.Rule == nil || narrowness(r) < narrowness(*s.Rule) {
			s.Rule = &r
		}
	}
	return s
}

func narrowness(r model.Rule) int {
	return len(slices.DeleteFunc([]string{r.Guard, r.Branch, r.Project}, func(limit string) bool { return limit == "" }))
}

// changeState sets a test's, and says which rules still match it.
func (v *visit) changeState(test string, state api.NewState) error {
	if err := check(state); err != nil {
		return err
	}
	change, err := v.services.Rules.SetState(v.ctx, api.SetStateIn{InTest: api.InTest{InSuite: v.in(), Test: test}, Body: state})
	if err != nil {
		return err
	}
	news := fmt.Sprintf("ended %d of the test's own rules", len(change.Ended))
	if change.Created != nil {
		news = fmt.Sprintf("made the rule %s: %s", change.Created.ID, change.Created)
	}
	return v.doneWithTest(test, news, api.IfAny(change.Created, api.Rule.Model))
}

func (v *visit) doneWithTest(test, news string, created *model.Rule) error {
	register, err := v.services.Rules.Register(v.ctx, v.Suite.ID, false)
	if err != nil {
		return err
	}
	lines := []string{news}
	for _, r := range register.Of(test) {
		if r.Status == model.RuleActive && (created == nil || r.ID != created.ID) {
			lines = append(lines, fmt.Sprintf("the rule %s still matches it: %s", r.ID, r))
		}
	}
	return v.done("", lines...)
}
