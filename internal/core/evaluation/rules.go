package evaluation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
)

// setState makes, replaces or ends an automation's own rule for a test, so that the test has a state.
// It says in words what became of the test, or returns "" if there is nothing to say.
func (p *planner) setState(o MonitorReading, state model.State) string {
	own := subjectOfAlarm(o.Alarm)
	old, hasRule := p.unclaimed[own]
	delete(p.unclaimed, own)

	if state != model.Muted && state != model.Skipped {
		if !hasRule {
			return ""
		}
		p.end(old, o.Automation, o.Evidence)
		return "its automatic rule ended"
	}

	if obstacle := p.obstacle(o, state); obstacle != "" {
		if hasRule {
			p.end(old, o.Automation, obstacle)
		}
		return "not quarantined, since " + obstacle
	}

	wanted := p.ruleFor(o, state)
	switch {
	case !hasRule:
		if released := p.lastRelease(o); !released.IsZero() {
			return "not quarantined, since a person released it on " + released.Format(time.DateOnly)
		}
		p.effects.Rules = append(p.effects.Rules, wanted)
	case !actsAlike(old, wanted):
		p.end(old, o.Automation, "another rule of its automation replaces it")
		p.effects.Rules = append(p.effects.Rules, wanted)
	}
	if wanted.OnEvidence() {
		return "its flakes are excused"
	}
	return string(state)
}

// actsAlike reports whether two rules for one test do the same to it, for as long.
func actsAlike(a, b model.Rule) bool {
	return a.Action == b.Action && a.Guard == b.Guard && a.EndsAt.Equal(b.EndsAt)
}

func (p *planner) end(r model.Rule, automation, reason string) {
	ending := model.RuleEnding{Rule: r, Reason: reason}
	p.effects.Ends = append(p.effects.Ends, RuleToEnd{RuleEnding: ending, Automation: automation})
}

// ruleFor returns the automatic rule that makes a test muted or skipped.
func (p *planner) ruleFor(o MonitorReading, state model.State) model.Rule {
	r := model.Rule{
		Target:     model.Target{TestID: o.ID, Project: o.Project},
		Name:       o.Name,
		Scope:      o.Scope,
		Source:     model.Automatic,
		Automation: o.Automation,
		Action:     rule.Mute,
		Terms:      model.Terms{Reason: o.Evidence, Owner: strings.Join(o.Owners, " ")},
	}
	if state == model.Skipped {
		r.Action = rule.Skip
	} else if o.Monitor == health.ByEvidence {
		r.Guard = model.GuardEvidence
	}
	if !o.Alarmed { // no recovery is left to end it
		r.EndsAt = p.Now.Add(health.Window)
	}
	return r
}

// obstacle says why no automation may give a test a state, or returns "".
func (p *planner) obstacle(o MonitorReading, state model.State) string {
	protection := cmp.Or(p.Suite.Protection, &rule.Protection{})
	if slices.ContainsFunc(o.Forms, protection.Covers) {
		return "it is protected"
	}
	if !p.Suite.Allows(state) {
		return fmt.Sprintf("the suite does not allow tests to be %s", state)
	}
	if vetoer := p.vetoes[subjectOfAlarm(o.Alarm).testInProject]; vetoer != "" {
		return vetoReason(vetoer)
	}
	return ""
}

func vetoReason(automation string) string {
	return fmt.Sprintf("the automation %s has enabled it", automation)
}

// lastRelease returns when a person last released a test, or a test that it is part of. It is zero if no one has lately.
func (p *planner) lastRelease(o MonitorReading) time.Time {
	test := o.Forms[0].Test
	for {
		if at := p.effects.Watch.Released[test.ID()]; !at.IsZero() {
			return at
		}
		parent, hasParent := test.Parent()
		if !hasParent {
			return time.Time{}
		}
		test = parent
	}
}

// endUnclaimedRules ends the automatic rules that no observation has spoken for. A rule that a recovery made has no alarm,
// and stays until it expires, unless another automation enables its test.
func (p *planner) endUnclaimedRules() {
	for _, r := range p.Active {
		own := subjectOfRule(r)
		if _, isUnclaimed := p.unclaimed[own]; !isUnclaimed || r.Source != model.Automatic {
			continue
		}
		automation := p.Suite.Automation(r.Automation)
		madeByRecovery := automation != nil && automation.OnRecover.State == model.StateOf(r.Action)
		if vetoer := p.vetoes[own.testInProject]; vetoer != "" {
			p.end(r, vetoer, vetoReason(vetoer))
		} else if !madeByRecovery {
			p.end(r, r.Automation, "its automation is not alarmed at it")
		}
	}
}
