package api

import "sickbay/internal/core/rule"

// A State is what a test's stored rules add up to.
type State string

// The states.
const (
	Enabled State = "enabled"
	Muted   State = "muted"
	Skipped State = "skipped"
)

// StateOf returns the state that an action puts a test in.
func StateOf(a rule.Action) State {
	if a == rule.Skip {
		return Skipped
	}
	return Muted
}

// SetStateIn is the input of SetState.
type SetStateIn struct {
	InTest
	Body NewState
}

// A NewState has the terms of the rule that it makes, if it makes one.
type NewState struct {
	State State `json:"state" enum:"enabled,muted,skipped"`
	Terms
}

// A StateChange is what setting a state did.
type StateChange struct {
	State         State  `json:"state" enum:"enabled,muted,skipped"`
	Created       *Rule  `json:"created,omitzero"`
	Ended         []Rule `json:"ended"`
	StillMatching []Rule `json:"stillMatching"`
}
