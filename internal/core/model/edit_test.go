package model_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/rule"
)

var (
	byEvidence = model.Preset(health.Monitor{Kind: health.ByEvidence})
	onlyMuted  = []model.State{model.Muted}
)

// suiteWith returns a new suite that was given some settings, and is still at its first version.
func suiteWith(t *testing.T, settings model.Settings) model.Suite {
	t.Helper()
	normal, err := settings.Normalized()
	if err != nil {
		t.Fatal(err)
	}
	suite, _ := model.NewSuite("shop").With(normal)
	return suite
}

func TestApplyRefuses(t *testing.T) {
	channels := map[string]model.Endpoint{"issues": {Channel: model.Channel{Name: "issues", Kind: "github"}}}
	remind := func(channel string) model.Settings {
		return model.Settings{Reminders: &model.Reminders{Notify: []string{channel}}}
	}
	for words, settings := range map[string]model.Settings{
		"a branch cannot be":         {DefaultBranch: new("two\nlines")},
		`and not "enabled"`:          {States: []model.State{model.Enabled}},
		"from 1 to 36500 days":       {RetentionDays: new(-1)},
		"or 0 for ever":              {RetentionDays: new(model.LongestRetentionDays + 1)},
		"two automations are called": {Automations: []model.Automation{byEvidence, byEvidence}},
		"its monitor is":             {Automations: []model.Automation{{Name: "vague"}}},
		`has no channel "team"`:      remind("team"),
		"takes no reminders":         remind("issues"),
	} {
		_, err := model.NewSuite("shop").Apply(model.SettingsEdit{Settings: settings, ConfirmAll: true}, model.Holdings{Channels: channels})
		if refusal.GroundOf(err) != refusal.GroundInvalid || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
}

func TestApplyKeepsVersions(t *testing.T) {
	suite := model.NewSuite("shop")
	suite.Version = 4
	public := model.Settings{PublicSnapshot: new(true)}
	same := model.Settings{States: []model.State{model.Skipped, model.Muted, model.Muted}, DefaultBranch: new(" ")}
	for name, c := range map[string]struct {
		edit    model.SettingsEdit
		version int
		cause   refusal.Ground
	}{
		"from this version":    {edit: model.SettingsEdit{Settings: public, Version: 4}, version: 5},
		"from no version":      {edit: model.SettingsEdit{Settings: public}, version: 5},
		"that changes nothing": {edit: model.SettingsEdit{Settings: same, Version: 4}, version: 4},
		"from an older one":    {edit: model.SettingsEdit{Settings: public, Version: 3}, cause: refusal.GroundOutdated},
		"from a newer one":     {edit: model.SettingsEdit{Settings: public, Version: 5}, cause: refusal.GroundOutdated},
	} {
		applied, err := suite.Apply(c.edit, model.Holdings{})
		if applied.Suite.Version != c.version || refusal.GroundOf(err) != c.cause {
			t.Errorf("an edit %s: got version %d and %v", name, applied.Suite.Version, err)
		}
	}
}

func TestApplyNamesLossesAndEndsRules(t *testing.T) {
	active := []model.Rule{
		{ID: "muted", Action: rule.Mute, Source: model.Manual},
		{ID: "skipped", Action: rule.Skip, Source: model.Manual},
		{ID: "automatic", Action: rule.Mute, Source: model.Automatic, Automation: model.AutoQuarantine},
	}
	for name, c := range map[string]struct {
		retention int
		settings  model.Settings
		losses    model.Losses
		ends      []string
	}{
		"a longer retention": {retention: 90, settings: model.Settings{RetentionDays: new(91)}},
		"for ever":           {retention: 90, settings: model.Settings{RetentionDays: new(0)}},
		"a shorter retention": {
			retention: 90, settings: model.Settings{RetentionDays: new(89)},
			losses: model.Losses{RetentionDays: 89, FormerRetentionDays: 90},
		},
		"any retention after for ever": {
			settings: model.Settings{RetentionDays: new(36_500)},
			losses:   model.Losses{RetentionDays: 36_500},
		},
		"a state off": {
			settings: model.Settings{States: onlyMuted},
			losses:   model.Losses{States: []model.State{model.Skipped}, Rules: 1}, ends: []string{"skipped"},
		},
		"an automation off": {settings: model.Settings{Automations: []model.Automation{}}, ends: []string{"automatic"}},
		"all off": {
			settings: model.Settings{States: []model.State{}, Automations: []model.Automation{}},
			losses:   model.Losses{States: []model.State{model.Muted, model.Skipped}, Rules: 2},
			ends:     []string{"muted", "skipped", "automatic"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			suite := suiteWith(t, model.Settings{RetentionDays: &c.retention, Automations: []model.Automation{byEvidence}})
			var losses model.Losses
			_, err := suite.Apply(model.SettingsEdit{Settings: c.settings}, model.Holdings{ActiveRules: active, HasRuns: true})
			if unconfirmed, ok := errors.AsType[*model.UnconfirmedError](err); ok {
				losses = unconfirmed.Losses
			}
			if !reflect.DeepEqual(losses, c.losses) {
				t.Errorf("got the losses %#v, want %#v", losses, c.losses)
			}

			applied, err := suite.Apply(model.SettingsEdit{Settings: c.settings, Confirmed: losses}, model.Holdings{ActiveRules: active, HasRuns: true})
			var ends []string
			for _, ending := range applied.Ends {
				ends = append(ends, ending.Rule.ID)
			}
			if err != nil || !slices.Equal(ends, c.ends) {
				t.Errorf("once confirmed, it ends %v with %v, want %v", ends, err, c.ends)
			}
		})
	}
}

func TestAConfirmationCoversNoMore(t *testing.T) {
	agreed := model.Losses{States: onlyMuted, Rules: 2, RetentionDays: 30, FormerRetentionDays: 90}
	for name, c := range map[string]struct {
		actual  model.Losses
		covered bool
	}{
		"the same":                {actual: agreed, covered: true},
		"nothing":                 {covered: true},
		"fewer rules":             {actual: model.Losses{States: onlyMuted, Rules: 1}, covered: true},
		"fewer runs":              {actual: model.Losses{RetentionDays: 40, FormerRetentionDays: 60}, covered: true},
		"more rules":              {actual: model.Losses{States: onlyMuted, Rules: 3}},
		"another state":           {actual: model.Losses{States: []model.State{model.Skipped}}},
		"newer runs":              {actual: model.Losses{RetentionDays: 29, FormerRetentionDays: 90}},
		"older runs":              {actual: model.Losses{RetentionDays: 30, FormerRetentionDays: 91}},
		"runs that were for ever": {actual: model.Losses{RetentionDays: 30}},
	} {
		if agreed.Cover(c.actual) != c.covered {
			t.Errorf("%s: want covered to be %t", name, c.covered)
		}
	}
}

func TestWithImported(t *testing.T) {
	exported := suiteWith(t, model.Settings{DefaultBranch: new("trunk"), RetentionDays: new(200), PublicSnapshot: new(true)})
	learned := model.NewSuite("shop")
	learned.DefaultBranch = "main"
	putBack := learned
	putBack.Version = 3

	type outcome struct {
		branch    string
		retention int
		public    bool
		version   int
	}
	for name, c := range map[string]struct {
		here, imported model.Suite
		want           outcome
	}{
		"a new suite takes all":             {model.NewSuite("shop"), exported, outcome{"trunk", 200, true, 2}},
		"what uploads taught is no choice":  {learned, exported, outcome{"trunk", 200, true, 2}},
		"defaults that were chosen stay":    {putBack, exported, outcome{"main", 200, false, 4}},
		"the same settings are no edit":     {exported, exported, outcome{"trunk", 200, true, 1}},
		"a missing branch alone is no edit": {model.NewSuite("shop"), learned, outcome{"main", 90, false, 1}},
		"a longer retention here stays":     {exported, learned, outcome{"trunk", 200, true, 1}},
	} {
		suite, _, err := c.here.WithImported(c.imported)
		if got := (outcome{suite.DefaultBranch, suite.RetentionDays, suite.PublicSnapshot, suite.Version}); got != c.want || err != nil {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, c.want)
		}
	}
}

func TestTrustsAreByRepository(t *testing.T) {
	own := model.Trust{Issuer: "https://git.example.com/", RepositoryID: "1", Audience: "old"}
	hosted := model.Trust{Issuer: model.GitHubIssuer, RepositoryID: "1", Audience: "old"}
	again := model.Trust{Issuer: "https://git.example.com", RepositoryID: "1", Audience: "new"}
	suite := suiteWith(t, model.Settings{Trusts: []model.Trust{own, hosted}})
	if got := suite.TrustsWith(again); !slices.Equal(got, []model.Trust{again, hosted}) {
		t.Errorf("trusting again gives %v", got)
	}
	if got := suite.TrustsWithout(again); !slices.Equal(got, []model.Trust{hosted}) {
		t.Errorf("removing gives %v", got)
	}
	if !slices.Equal(suite.Trusts, []model.Trust{own, hosted}) {
		t.Errorf("the suite itself has changed: %v", suite.Trusts)
	}
}
