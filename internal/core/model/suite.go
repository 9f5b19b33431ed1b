package model

import (
	"cmp"
	"slices"

	"sickbay/internal/core/health"
	"sickbay/internal/core/rule"
)

// A Suite is a named set of tests, with its settings.
type Suite struct {
	ID             string           `json:"id"`
	DefaultBranch  string           `json:"defaultBranch,omitempty"` // Learned from the first trusted run that knows it.
	States         []State          `json:"states"`                  // Those that stored rules may give.
	RetentionDays  int              `json:"retentionDays"`           // 0 keeps runs for ever.
	PublicSnapshot bool             `json:"publicSnapshot"`
	Trusts         []Trust          `json:"trusts,omitempty"`
	Automations    []Automation     `json:"automations,omitempty"`
	Reminders      Reminders        `json:"reminders,omitzero"`
	Protection     *rule.Protection `json:"protected,omitzero"` // From the manifest of the latest trusted run on the default branch.
}

// A Trust lets a repository's CI upload to a suite with an OIDC token.
type Trust struct {
	Issuer       string `json:"issuer"`
	RepositoryID string `json:"repositoryId"`
	Audience     string `json:"audience"` // The server's address, as CI has it.
}

// The issuers of the hosted services.
const (
	GitHubIssuer = "https://token.actions.githubusercontent.com"
	GitLabIssuer = "https://gitlab.com"
)

// NewSuite returns a suite as it is on first use.
func NewSuite(id string) Suite {
	return Suite{ID: id, States: []State{Muted, Skipped}, RetentionDays: 90}
}

// Trunk returns the default branch, or a guess if it is not known.
func (s Suite) Trunk() string { return cmp.Or(s.DefaultBranch, "main") }

// Automation returns the one with a name, or nil.
func (s Suite) Automation(name string) *Automation {
	if i := slices.IndexFunc(s.Automations, func(a Automation) bool { return a.Name == name }); i >= 0 {
		return &s.Automations[i]
	}
	return nil
}

// PresetBy returns the suite's automatic quarantine as it would be by a kind of monitor.
// A change of kind keeps its branches and actions, and drops its thresholds.
func (s Suite) PresetBy(kind health.MonitorKind) Automation {
	a := *cmp.Or(s.Automation(AutoQuarantine), new(Preset(health.Monitor{})))
	if a.Kind != kind {
		a.Monitor = health.Monitor{Kind: kind, Branches: a.Branches, ExceptBranches: a.ExceptBranches}
	}
	return a
}

// Alerts reports whether an alarm's automation notifies a channel of its alarms.
func (s Suite) Alerts(alarm Alarm, channel string) bool {
	a := s.Automation(alarm.Automation)
	return a != nil && slices.Contains(a.OnAlarm.Notify, channel)
}

// Notified returns the names of the channels that the settings use.
func (s Suite) Notified() []string {
	names := slices.Clone(s.Reminders.Notify)
	for _, a := range s.Automations {
		names = slices.Concat(names, a.OnAlarm.Notify, a.OnRecover.Notify)
	}
	return names
}
