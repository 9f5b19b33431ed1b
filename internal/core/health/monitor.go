package health

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A MonitorKind is what a monitor measures.
type MonitorKind string

// The kinds. docs/reference/automations.md says what the level of each is.
const (
	ByEvidence    MonitorKind = "evidence"
	ByPassOnRetry MonitorKind = "pass-on-retry"
	ByTransitions MonitorKind = "transitions"
	ByFailureRate MonitorKind = "failure-rate"
	ByBreakage    MonitorKind = "broken"
)

var defaultAlarms = map[MonitorKind]float64{ByEvidence: 1, ByPassOnRetry: 1, ByTransitions: 2, ByFailureRate: 5, ByBreakage: BrokenStreak}

// A Monitor raises an alarm for a test at one level, and ends it at another. Its other methods need WithDefaults first.
type Monitor struct {
	Kind            MonitorKind `json:"monitor" enum:"evidence,pass-on-retry,transitions,failure-rate,broken"`
	Branches        []string    `json:"branches,omitempty" maxItems:"100" doc:"Patterns of the branches whose trusted runs it reads; the default branch, if there are none"`
	ExceptBranches  []string    `json:"exceptBranches,omitempty" maxItems:"100"`
	Alarm           *float64    `json:"alarm,omitzero" doc:"The count at which it alarms, or the percentage above which it does"`
	Recover         *float64    `json:"recover,omitzero" doc:"The level at or below which it recovers"`
	LeastExecutions int         `json:"leastExecutions,omitzero" minimum:"0" doc:"For failure-rate"`
	MostFailing     int         `json:"mostFailing,omitzero" minimum:"0" doc:"For evidence: the most tests that may fail in a run"`
	AnySignature    bool        `json:"anySignature,omitzero" doc:"For evidence: a flake of one kind vouches for a failure of another"`
	TrustRecord     bool        `json:"trustRecord,omitzero" doc:"For evidence: only if all the test's failures were flakes; and in return one recent hard failure is allowed, and not two"`
}

// WithDefaults fills in what was left out.
func (m Monitor) WithDefaults() Monitor {
	m.Alarm = cmp.Or(m.Alarm, new(defaultAlarms[m.Kind]))
	switch m.Kind {
	case ByFailureRate:
		m.Recover, m.LeastExecutions = cmp.Or(m.Recover, m.Alarm), cmp.Or(m.LeastExecutions, 10)
	case ByEvidence:
		m.MostFailing = cmp.Or(m.MostFailing, 3)
	default:
	}
	m.Recover = cmp.Or(m.Recover, new(0.0))
	return m
}

// Check refuses settings that could not work as they are meant to.
func (m Monitor) Check() error {
	alarm, recovery := *m.Alarm, *m.Recover
	switch rate := m.Kind == ByFailureRate; {
	case defaultAlarms[m.Kind] == 0:
		return fmt.Errorf("its monitor is %.40q, and not evidence, pass-on-retry, transitions, failure-rate or broken", m.Kind)
	case rate && !(0 <= recovery && recovery <= alarm && alarm < 100):
		return errors.New("its levels are percentages: alarm under 100, and recover from 0 to that")
	case !rate && !(0 <= recovery && recovery < alarm):
		return errors.New("its levels are counts: alarm above 0, and recover from 0 to under that")
	case !rate && m.LeastExecutions != 0:
		return errors.New("leastExecutions is only for the monitor failure-rate")
	case m.Kind != ByEvidence && (m.MostFailing != 0 || m.AnySignature || m.TrustRecord):
		return errors.New("mostFailing, anySignature and trustRecord are only for the monitor evidence")
	}
	for _, pattern := range slices.Concat(m.Branches, m.ExceptBranches) {
		if strings.TrimSpace(pattern) == "" || strings.HasPrefix(pattern, "refs/") || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%.100q is not a branch's name, or a pattern such as release/*", pattern)
		}
	}
	return nil
}

// Reads reports whether a run is on one of the monitor's branches.
func (m Monitor) Reads(r *Run) bool {
	fits := func(pattern string) bool { // a star crosses slashes, so that it alone means every branch
		return doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", "\n"), strings.ReplaceAll(r.Branch, "/", "\n"))
	}
	return (len(m.Branches) == 0 && r.OnDefaultBranch || slices.ContainsFunc(m.Branches, fits)) && !slices.ContainsFunc(m.ExceptBranches, fits)
}

// Daily reports whether the monitor decides only once a day.
func (m Monitor) Daily() bool { return m.Kind == ByFailureRate }
