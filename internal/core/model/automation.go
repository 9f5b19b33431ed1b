package model

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"sickbay/internal/core/health"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/refusal"
)

// An Automation is a monitor, and what to do when it alarms at a test and when that recovers.
type Automation struct {
	Name string `json:"name"`
	health.Monitor
	OnAlarm   Actions `json:"onAlarm,omitzero"`
	OnRecover Actions `json:"onRecover,omitzero"`
}

// Actions are done to one test.
type Actions struct {
	State        State    `json:"state,omitempty"`
	AddLabels    []string `json:"addLabels,omitempty"`
	RemoveLabels []string `json:"removeLabels,omitempty"`
	Notify       []string `json:"notify,omitempty"` // The names of channels.
}

// Quarantines reports whether the actions make a rule.
func (a Actions) Quarantines() bool { return a.State == Muted || a.State == Skipped }

// AutoQuarantine is the name of the automation that turning automatic quarantine on makes.
const AutoQuarantine = "auto-quarantine"

// Preset returns automatic quarantine by a monitor.
func Preset(m health.Monitor) Automation {
	return Automation{Name: AutoQuarantine, Monitor: m, OnAlarm: Actions{State: Muted}, OnRecover: Actions{State: Enabled}}
}

var slug = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,59}$`) })

// CheckSlug refuses the name of an automation or channel, if it would need quoting.
func CheckSlug(what, name string) error {
	if !slug().MatchString(name) {
		return refusal.Invalid("%s cannot be called %.70q: give it a name of up to 60 letters, digits, - and _", what, name)
	}
	return nil
}

// CheckAutomations fills in their defaults, and refuses any that could not work.
func CheckAutomations(automations []Automation) error {
	for i := range automations {
		a := &automations[i]
		a.Monitor = a.WithDefaults()
		if err := CheckSlug("an automation", a.Name); err != nil {
			return err
		}
		if slices.ContainsFunc(automations[:i], func(other Automation) bool { return other.Name == a.Name }) {
			return refusal.Invalid("two automations are called %s; give each its own name", a.Name)
		}
		if err := cmp.Or(a.Check(), a.OnAlarm.check(), a.OnRecover.check()); err != nil {
			return refusal.Invalid("the automation %s: %v", a.Name, err)
		}
		if a.OnAlarm.Quarantines() && a.OnRecover.State == "" { // a rule that nothing ends would outlive its reason
			a.OnRecover.State = Enabled
		}
	}
	return nil
}

func (a Actions) check() (err error) {
	if a.State != "" && a.State != Enabled && !a.Quarantines() {
		return refusal.Invalid("a state is enabled, muted or skipped, and not %.40q", a.State)
	}
	for _, label := range slices.Concat(a.AddLabels, a.RemoveLabels) {
		err = cmp.Or(err, CheckLabel(label))
	}
	return err
}

// Reminders tell owners that a rule, or an entry of the default branch's manifest, is about to expire.
type Reminders struct {
	Days   int      `json:"days,omitzero"`    // How long before; 3 by default.
	Notify []string `json:"notify,omitempty"` // The names of channels.
}

// BacktestCandidates returns the automations that quarantine.
func BacktestCandidates(automations []Automation) (candidates []backtest.Candidate) {
	var vetoes []health.Monitor
	for _, a := range automations {
		if a.OnAlarm.State == Enabled {
			vetoes = append(vetoes, a.Monitor)
		}
	}
	for _, a := range automations {
		if a.OnAlarm.Quarantines() {
			candidates = append(candidates, backtest.Candidate{Name: "automation " + a.Name, Monitor: a.Monitor, Vetoes: vetoes})
		}
	}
	return candidates
}
