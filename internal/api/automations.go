package api

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

// Operations on automations. They are set with UpdateSuite.
var (
	Evaluate   = op[InSuite, Evaluation]("evaluate", "POST /suites/{suite}/evaluations", "Run the suite's automations now, and send the deliveries that are due")
	ListAlarms = op[ListAlarmsIn, Page[Alarm]]("list-alarms", "GET /suites/{suite}/alarms", "List the tests that automations are alarmed at")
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
	State        State    `json:"state,omitempty" enum:"enabled,muted,skipped"`
	AddLabels    []string `json:"addLabels,omitempty" maxItems:"20"`
	RemoveLabels []string `json:"removeLabels,omitempty" maxItems:"20"`
	Notify       []string `json:"notify,omitempty" maxItems:"20" doc:"The names of channels"`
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

// CheckLabel refuses what cannot be a test's label.
func CheckLabel(label string) error {
	if strings.TrimSpace(label) == "" {
		return refusal.Invalid("a label cannot be empty")
	}
	return CheckName("a label", label)
}

// Reminders tell owners that a rule, or an entry of the default branch's manifest, is about to expire.
type Reminders struct {
	Days   int      `json:"days,omitzero" minimum:"0" maximum:"365" doc:"How long before; 3 by default"`
	Notify []string `json:"notify,omitempty" maxItems:"20" doc:"The names of channels"`
}

// An Alarm is one automation's, at one test.
type Alarm struct {
	Automation string             `json:"automation"`
	Monitor    health.MonitorKind `json:"monitor"`
	InProject
	Since     time.Time        `json:"since"`
	Evidence  string           `json:"evidence"`
	Cause     string           `json:"cause" doc:"Alarms with one cause share an issue"`
	Signature result.Signature `json:"signature"`
	Proofs    health.Proofs    `json:"proofs,omitzero"`
}

// ListAlarmsIn is the input of ListAlarms.
type ListAlarmsIn struct {
	InSuite
	Paging
}

// A Watch is what a suite's automations remember from one evaluation to the next.
type Watch struct {
	Alarms []Alarm `json:"alarms,omitempty"`
	// Released holds, by test, when a person last ended its quarantine.
	Released map[string]time.Time `json:"released,omitempty"`
	// Reminded holds the expiries that owners have been told of.
	Reminded map[string]time.Time `json:"reminded,omitempty"`
}

// Release notes that a person ended a test's quarantine.
func (w *Watch) Release(test string, at time.Time) {
	if w.Released == nil {
		w.Released = map[string]time.Time{}
	}
	if at.After(w.Released[test]) {
		w.Released[test] = at
	}
}

// What a notice is of.
const (
	NoticeAlarm    = "alarm"
	NoticeRecovery = "recovery"
	NoticeExpiry   = "expiry"
)

// A Notice is something that an evaluation found or did.
type Notice struct {
	Kind       string `json:"kind" enum:"alarm,recovery,expiry"`
	Automation string `json:"automation,omitempty"`
	InProject
	Evidence string   `json:"evidence"`
	Cause    string   `json:"cause,omitempty"`
	Actions  []string `json:"actions,omitempty" doc:"What was done, or why it was not, in words"`
}

// String returns the notice as a sentence.
func (n Notice) String() string {
	text := n.InProject.String() + ": " + strings.Join(append([]string{n.Evidence}, n.Actions...), "; ")
	if n.Automation == "" {
		return n.Kind + " for " + text
	}
	return n.Kind + " of " + n.Automation + " for " + text
}

// An Evaluation is what one pass of a suite's automations changed.
type Evaluation struct {
	Automations int        `json:"automations" doc:"How many the suite has"`
	Notices     []Notice   `json:"notices"`
	Created     []Rule     `json:"created"`
	Ended       []Rule     `json:"ended"`
	Deliveries  []Delivery `json:"deliveries" doc:"Those that were tried"`
}
