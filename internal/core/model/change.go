package model

import "time"

// An Event is an entry of the audit log.
type Event struct {
	ID    string `json:"id"`
	Suite string `json:"suiteId,omitempty"`
	Change
	Action  string `json:"action"`
	Subject string `json:"subject"` // The ID of the rule, test, token or suite.
	Detail  string `json:"detail,omitempty"`
}

// A Change is who did something, when and why.
type Change struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}
