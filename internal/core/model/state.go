package model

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
