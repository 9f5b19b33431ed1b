package model

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/refusal"
)

// Settings are new values for some of a suite's settings. A nil field leaves its setting as it is, and an empty list empties it.
type Settings struct {
	DefaultBranch  *string
	States         []State
	RetentionDays  *int
	PublicSnapshot *bool
	Trusts         []Trust
	// Automations replace all of the suite's. One that is left out is removed, and its rules end.
	Automations []Automation
	Reminders   *Reminders

	ExcuseInheritedHours *int
}

// Settings returns the values that would give any suite this one's settings. Its lists are copies.
func (s Suite) Settings() Settings {
	settings := Settings{
		States:         append([]State{}, s.States...),
		RetentionDays:  &s.RetentionDays,
		PublicSnapshot: &s.PublicSnapshot,
		Trusts:         append([]Trust{}, s.Trusts...),
		Automations:    append([]Automation{}, s.Automations...),
		Reminders:      &s.Reminders,

		ExcuseInheritedHours: &s.ExcuseInheritedHours,
	}
	if s.DefaultBranch != "" {
		settings.DefaultBranch = &s.DefaultBranch
	}
	return settings
}

// LongestRetentionDays is a hundred years.
const LongestRetentionDays = 36_500

// LongestExcuseHours is a week. A test that stays broken for longer needs a rule, which has an owner.
const LongestExcuseHours = 7 * 24

// Normalized returns the settings in the form in which they are stored and compared, or refuses those that could not work.
func (s Settings) Normalized() (Settings, error) {
	if s.DefaultBranch != nil {
		s.DefaultBranch = new(strings.TrimSpace(*s.DefaultBranch))
		if err := refusal.CheckName("a branch", *s.DefaultBranch); err != nil {
			return Settings{}, err
		}
	}

	for _, state := range s.States {
		if state != Muted && state != Skipped {
			return Settings{}, refusal.Invalid("a suite can allow the states muted and skipped, and not %.40q", state)
		}
	}
	s.States = slices.Clone(s.States)
	slices.Sort(s.States)
	s.States = slices.Compact(s.States)

	if days := s.RetentionDays; days != nil && (*days < 0 || *days > LongestRetentionDays) {
		return Settings{}, refusal.Invalid("the retention is from 1 to %d days, or 0 for ever", LongestRetentionDays)
	}

	if hours := s.ExcuseInheritedHours; hours != nil && (*hours < 0 || *hours > LongestExcuseHours) {
		return Settings{}, refusal.Invalid("inherited failures are excused for 1 to %d hours, or with 0 not at all",
			LongestExcuseHours)
	}

	s.Automations = slices.Clone(s.Automations)
	if err := CheckAutomations(s.Automations); err != nil {
		return Settings{}, err
	}
	return s, nil
}

// With returns the suite as it would be with some settings, and each change that this makes, in words for the audit log.
// It applies no rule and leaves the version alone. Apply does both.
func (s Suite) With(settings Settings) (_ Suite, changes []string) {
	set(&changes, "defaultBranch", &s.DefaultBranch, settings.DefaultBranch)
	set(&changes, "retentionDays", &s.RetentionDays, settings.RetentionDays)
	set(&changes, "publicSnapshot", &s.PublicSnapshot, settings.PublicSnapshot)
	setList(&changes, "trusts", &s.Trusts, settings.Trusts)
	setList(&changes, "states", &s.States, settings.States)
	setList(&changes, "automations", &s.Automations, settings.Automations)
	set(&changes, "reminders", &s.Reminders, settings.Reminders)
	set(&changes, "excuseInheritedHours", &s.ExcuseInheritedHours, settings.ExcuseInheritedHours)
	return s, changes
}

// set gives a setting a value unless that is nil or the same, and adds the change to changes.
func set[T any](changes *[]string, name string, setting, value *T) {
	if value == nil {
		return
	}
	from, _ := jsoncodec.Marshal(setting) // settings are plain data
	to, _ := jsoncodec.Marshal(value)
	if bytes.Equal(from, to) {
		return
	}
	*setting = *value
	*changes = append(*changes, fmt.Sprintf("%s from %s to %s", name, from, to))
}

func setList[T any](changes *[]string, name string, setting *[]T, list []T) {
	if list != nil {
		set(changes, name, setting, &list)
	}
}
