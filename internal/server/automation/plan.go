package automation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/rule"
)

// A state is all that a plan starts from, besides the monitors' readings.
type state struct {
	suite    model.Suite
	active   []model.Rule
	entries  []partfile.RuleInForce // of the manifest
	watch    model.Watch
	channels map[string]model.Endpoint
	now      time.Time
}

// A plan is what one evaluation is to change. Making it does no I/O.
type plan struct {
	state
	ends    []ending
	rules   []model.Rule
	labels  []labelling
	notices []model.Notice
	outbox  map[string][]model.Notice

	own map[subject]model.Rule
	// vetoes holds, by test and project, an alarmed automation that enables it.
	vetoes map[subject]string
	// marked holds, by test, the labels that its alarms give it.
	marked map[string][]string
}

type ending struct {
	rule       model.Rule
	by, reason string
}

type labelling struct {
	api.LabelsIn
	by string
}

// releaseHolds is how long a person's release keeps automations off a test. By then all its evidence is newer than their decision.
const releaseHolds = health.Window

func newPlan(s state, readings []reading) *plan {
	p := &plan{state: s, outbox: map[string][]model.Notice{}, own: map[subject]model.Rule{}, vetoes: map[subject]string{}, marked: map[string][]string{}}
	p.watch = model.Watch{Released: maps.Clone(s.watch.Released), Reminded: map[string]time.Time{}}
	maps.Copy(p.watch.Reminded, s.watch.Reminded)
	maps.DeleteFunc(p.watch.Reminded, func(_ string, ends time.Time) bool { return ends.Before(s.now) })
	maps.DeleteFunc(p.watch.Released, func(_ string, at time.Time) bool { return s.now.Sub(at) > releaseHolds })
	for _, r := range s.active {
		if r.Source == model.Automatic {
			p.own[subject{r.Automation, r.TestID, r.Project}] = r
		}
	}
	for _, r := range readings {
		if !r.alarmed {
			continue
		}
		if p.marked[r.ID] = append(p.marked[r.ID], r.automation.OnAlarm.AddLabels...); r.automation.OnAlarm.State == model.Enabled {
			p.vetoes[subject{"", r.ID, r.Project}] = r.Automation
		}
	}
	gatherStorm(readings, s.now)
	for _, r := range readings {
		p.act(r)
	}
	p.sweep()
	p.remind()
	return p
}

// gatherStorm gives new alarms one cause if they have too many for an issue each.
func gatherStorm(readings []reading, now time.Time) {
	const mostCauses = 10
	causes := map[string]bool{}
	for _, r := range readings {
		if r.earlier == nil {
			causes[r.Cause] = true
		}
	}
	for i, r := range readings {
		if r.earlier == nil && len(causes) > mostCauses {
			readings[i].Cause = now.Format("storm-20060102T150405Z")
		}
	}
}

// act brings a subject's rule in line with its alarm each time. Labels and notices come only with a change of the alarm.
func (p *plan) act(r reading) {
	kind, actions := model.NoticeRecovery, r.automation.OnRecover
	if r.alarmed {
		kind, actions = model.NoticeAlarm, r.automation.OnAlarm
		p.watch.Alarms = append(p.watch.Alarms, r.Alarm)
	}
	did := p.setState(r, actions.State)
	if r.alarmed && r.earlier != nil {
		return
	}
	n := model.Notice{Kind: kind, Automation: r.Automation, InProject: r.InProject, Evidence: r.Evidence, Cause: r.Cause}
	if did != "" {
		n.Actions = append(n.Actions, did)
	}
	if !r.alarmed { // a label is the whole test's, and another of its projects may still be alarmed
		actions.RemoveLabels = slices.DeleteFunc(slices.Clone(actions.RemoveLabels), func(label string) bool { return slices.Contains(p.marked[r.ID], label) })
	}
	if len(actions.AddLabels)+len(actions.RemoveLabels) > 0 {
		p.labels = append(p.labels, labelling{by: r.Automation, LabelsIn: api.LabelsIn{
			InTest: api.InTest{InSuite: api.InSuite{Suite: p.suite.ID}, Test: r.ID},
			Body:   api.LabelEdit{Add: actions.AddLabels, Remove: actions.RemoveLabels, Why: api.Why{Reason: r.Evidence}},
		}})
	}
	issues := slices.DeleteFunc(slices.Clone(r.automation.OnAlarm.Notify), func(name string) bool { return !p.channels[name].Kind.KeepsIssues() })
	p.notify(n, slices.Concat(actions.Notify, issues)) // an issue that an alarm opened is closed by its recovery
}

func (p *plan) notify(n model.Notice, channels []string) {
	p.notices = append(p.notices, n)
	for _, channel := range slices.Compact(slices.Sorted(slices.Values(channels))) {
		p.outbox[channel] = append(p.outbox[channel], n)
	}
}

// setState replaces a subject's own rule, if need be, and says in words what became of the test.
func (p *plan) setState(r reading, state model.State) string {
	old, has := p.own[r.subject()]
	delete(p.own, r.subject())
	wanted, obstacle := newRule(r, state), p.obstacle(r, state)
	if !r.alarmed { // no recovery is left to end it
		wanted.EndsAt = p.now.Add(health.Window)
	}
	switch {
	case wanted.Action == "" && has:
		p.ends = append(p.ends, ending{old, r.Automation, r.Evidence})
		return "its automatic rule ended"
	case wanted.Action == "":
		return ""
	case obstacle != "" && has:
		p.ends = append(p.ends, ending{old, r.Automation, obstacle})
	case obstacle != "", has && old.Action == wanted.Action && old.Guard == wanted.Guard && old.EndsAt.Equal(wanted.EndsAt):
	case has:
		p.ends = append(p.ends, ending{old, r.Automation, "another rule of its automation replaces it"})
		fallthrough
	default:
		if released := p.released(r); !has && !released.IsZero() {
			return "not quarantined, since a person released it on " + released.Format(time.DateOnly)
		}
		p.rules = append(p.rules, wanted)
	}
	if obstacle != "" {
		return "not quarantined, since " + obstacle
	} else if wanted.OnEvidence() {
		return "its flakes are excused"
	}
	return string(state)
}

// newRule returns the rule that gives a test a state. For one that needs none, it has no action.
func newRule(r reading, state model.State) model.Rule {
	q := model.Rule{
		Target: model.Target{TestID: r.ID, Project: r.Project}, Name: r.Name, Scope: r.Scope, Source: model.Automatic, Automation: r.Automation,
		Action: map[model.State]rule.Action{model.Muted: rule.Mute, model.Skipped: rule.Skip}[state],
		Terms:  model.Terms{Reason: r.Evidence, Owner: strings.Join(r.Owners, " ")},
	}
	if r.Monitor == health.ByEvidence && state == model.Muted {
		q.Guard = model.GuardEvidence
	}
	return q
}

// obstacle says why no automation may give a test a state, or returns "".
func (p *plan) obstacle(r reading, state model.State) string {
	protection := cmp.Or(p.suite.Protection, &rule.Protection{})
	switch veto := p.vetoes[subject{"", r.ID, r.Project}]; {
	case slices.ContainsFunc(r.forms, protection.Covers):
		return "it is protected"
	case !slices.Contains(p.suite.States, state):
		return fmt.Sprintf("the suite does not allow tests to be %s", state)
	case veto != "":
		return fmt.Sprintf("the automation %s has enabled it", veto)
	}
	return ""
}

// released returns when a person last released a test, or one that it is part of.
func (p *plan) released(r reading) (at time.Time) {
	for t, ok := r.forms[0].Test, true; ok && at.IsZero(); t, ok = t.Parent() {
		at = p.watch.Released[t.ID()]
	}
	return at
}

// sweep ends the automatic rules that no reading has spoken for, unless a recovery made them.
func (p *plan) sweep() {
	for _, r := range p.active {
		if _, left := p.own[subject{r.Automation, r.TestID, r.Project}]; !left || r.Source != model.Automatic {
			continue
		}
		if veto := p.vetoes[subject{"", r.TestID, r.Project}]; veto != "" {
			p.ends = append(p.ends, ending{r, veto, fmt.Sprintf("the automation %s has enabled it", veto)})
		} else if a := p.suite.Automation(r.Automation); a == nil || a.OnRecover.State != model.StateOf(r.Action) {
			p.ends = append(p.ends, ending{r, r.Automation, "its automation is not alarmed at it"})
		}
	}
}
