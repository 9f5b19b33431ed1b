package model_test

import (
	"errors"
	"reflect"
	"testing"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
)

func TestAutoQuarantineWith(t *testing.T) {
	type options = model.AutoQuarantineOptions
	// varied returns an automatic quarantine with a change.
	varied := func(a model.Automation, change func(*model.Automation)) model.Automation {
		change(&a)
		return a
	}
	branches := []string{"release/*"}
	byRate := model.Preset(health.Monitor{Kind: health.ByFailureRate, Branches: branches, Alarm: new(4.0), Recover: new(1.0)})
	labelling := varied(byEvidence, func(a *model.Automation) {
		a.OnAlarm = model.Actions{AddLabels: []string{"flaky"}}
		a.OnRecover = model.Actions{}
	})
	skipping := varied(byEvidence, func(a *model.Automation) { a.OnAlarm.State = model.Skipped })
	inverted := varied(byEvidence, func(a *model.Automation) { a.OnAlarm, a.OnRecover = a.OnRecover, a.OnAlarm })

	for name, c := range map[string]struct {
		existing *model.Automation
		options  options
		want     model.Automation
		err      error
	}{
		"on for the first time": {options: options{TurnOnBy: health.ByEvidence}, want: byEvidence},
		"one that only labels comes to mute": {
			existing: &labelling, options: options{TurnOnBy: health.ByEvidence},
			want: varied(byEvidence, func(a *model.Automation) { a.OnAlarm.AddLabels = []string{"flaky"} }),
		},
		"adjusting does not turn it on": {
			existing: &labelling, options: options{MostFailing: 5},
			want: varied(labelling, func(a *model.Automation) { a.MostFailing = 5 }),
		},
		"one that skips goes on skipping": {existing: &skipping, options: options{TurnOnBy: health.ByEvidence}, want: skipping},
		"one that enables comes to mute":  {existing: &inverted, options: options{TurnOnBy: health.ByEvidence}, want: byEvidence},
		"another kind keeps the branches and drops the thresholds": {
			existing: &byRate, options: options{TurnOnBy: health.ByEvidence},
			want: varied(byEvidence, func(a *model.Automation) { a.Branches = branches }),
		},
		"the same rate keeps the level of recovery": {existing: &byRate, options: options{Rate: new(4.0)}, want: byRate},
		"a new rate drops it": {
			existing: &byRate, options: options{Rate: new(0.5)},
			want: model.Preset(health.Monitor{Kind: health.ByFailureRate, Branches: branches, Alarm: new(0.5)}),
		},
		"nothing to adjust":   {options: options{MostFailing: 5}, err: model.ErrAutoQuarantineOff},
		"no such preset":      {options: options{TurnOnBy: health.ByBreakage}, err: model.ErrNoSuchPreset},
		"a rate for evidence": {options: options{TurnOnBy: health.ByEvidence, Rate: new(1.0)}, err: model.ErrRateWithoutUse},
	} {
		suite := model.NewSuite("shop")
		if c.existing != nil {
			suite.Automations = []model.Automation{*c.existing}
		}
		got, err := suite.AutoQuarantineWith(c.options)
		if !reflect.DeepEqual(got, c.want) || !errors.Is(err, c.err) {
			t.Errorf("%s:\n got %+v, %v\nwant %+v, %v", name, got, err, c.want, c.err)
		}
	}
}

func TestKeepingAutoQuarantineOnChangesNothing(t *testing.T) {
	other := model.Automation{Name: "other", Monitor: health.Monitor{Kind: health.ByBreakage}}
	suite := suiteWith(t, model.Settings{Automations: []model.Automation{byEvidence, other}})
	kept, err := suite.AutoQuarantineWith(model.AutoQuarantineOptions{TurnOnBy: health.ByEvidence})
	if err != nil {
		t.Fatal(err)
	}
	if _, changes := suite.With(model.Settings{Automations: suite.AutomationsWith(kept)}); len(changes) > 0 {
		t.Errorf("it changes %v", changes)
	}
}
