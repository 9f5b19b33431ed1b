package api

import (
	"sickbay/internal/core/model"
)

// SetStateIn is the input of SetState.
type SetStateIn struct {
	InTest
	Body NewState
}

// A NewState has the terms of the rule that it makes, if it makes one.
type NewState struct {
	State model.State `json:"state" enum:"enabled,muted,skipped"`
	Terms
}

// A StateChange is what setting a state did.
type StateChange struct {
	State         model.State `json:"state" enum:"enabled,muted,skipped"`
	Created       *Rule       `json:"created,omitzero"`
	Ended         []Rule      `json:"ended"`
	StillMatching []Rule      `json:"stillMatching"`
}
