package model

import "slices"

// Settings are some of a suite's. They are also the content of a file.
type Settings struct {
	DefaultBranch  *string      `json:"defaultBranch,omitzero"`
	States         []State      `json:"states,omitzero"`
	RetentionDays  *int         `json:"retentionDays,omitzero"`
	PublicSnapshot *bool        `json:"publicSnapshot,omitzero"`
	Trusts         []Trust      `json:"trusts,omitzero"`
	Automations    []Automation `json:"automations,omitzero"` // One that is left out is removed, and its rules end.
	Reminders      *Reminders   `json:"reminders,omitzero"`
}

// Settings returns the edit that would give any suite this one's.
func (s Suite) Settings() Settings {
	settings := Settings{
		States: append([]State{}, s.States...), RetentionDays: &s.RetentionDays, PublicSnapshot: &s.PublicSnapshot,
		Trusts: append([]Trust{}, s.Trusts...), Automations: append([]Automation{}, s.Automations...), Reminders: &s.Reminders,
	}
	if s.DefaultBranch != "" {
		settings.DefaultBranch = &s.DefaultBranch
	}
	return settings
}

// AutomationsBut returns a copy of all but the one with a name.
func (s Suite) AutomationsBut(name string) []Automation {
	return slices.DeleteFunc(s.Settings().Automations, func(a Automation) bool { return a.Name == name })
}
