package rules_test

import (
	"testing"

	"sickbay/internal/core/model"
	"sickbay/internal/server/rules"
)

func TestStandingOf(t *testing.T) {
	active := func(id string, target model.Target) model.Rule {
		return model.Rule{ID: id, Target: target, Status: model.RuleActive, Source: model.Manual}
	}
	own := active("own", model.Target{TestID: "t"})
	onRelease := active("release", model.Target{Branch: "release"})
	expired := own
	expired.Status = model.RuleExpired

	for name, c := range map[string]struct {
		rules        []model.Rule
		branch, want string
		elsewhere    int
		own          bool
	}{
		"an expired rule":           {rules: []model.Rule{expired}},
		"the broadest comes first":  {rules: []model.Rule{onRelease, own}, want: "own", elsewhere: 1, own: true},
		"a rule of another branch":  {rules: []model.Rule{onRelease}, branch: "main"},
		"a rule of the same branch": {rules: []model.Rule{onRelease}, branch: "release", want: "release"},
	} {
		got := rules.StandingOf("t", c.rules, c.branch)
		id := ""
		if got.Rule != nil {
			id = got.Rule.ID
		}
		if id != c.want || got.Elsewhere != c.elsewhere || got.Own != c.own {
			t.Errorf("%s: got %q and %+v", name, id, got)
		}
	}
}
