package api

import (
	"time"

	"sickbay/internal/core/model"
)

// A Change is who did something, when and why.
type Change struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}

// ChangeOf returns the API's form of a model.Change.
func ChangeOf(c model.Change) Change {
	return Change(c)
}

// Model returns the model.Change that c stands for.
func (c Change) Model() model.Change {
	return model.Change(c)
}

// An Event is an entry of the audit log.
type Event struct {
	ID    string `json:"id"`
	Suite string `json:"suiteId,omitempty"`
	Change
	Action  string `json:"action"`
	Subject string `json:"subject" doc:"The ID of the rule, test, token or suite"`
	Detail  string `json:"detail,omitempty"`
}

// EventOf returns the API's form of a model.Event.
func EventOf(e model.Event) Event {
	return Event{
		ID:      e.ID,
		Suite:   e.Suite,
		Change:  ChangeOf(e.Change),
		Action:  e.Action,
		Subject: e.Subject,
		Detail:  e.Detail,
	}
}

// Model returns the model.Event that e stands for.
func (e Event) Model() model.Event {
	return model.Event{
		ID:      e.ID,
		Suite:   e.Suite,
		Change:  e.Change.Model(),
		Action:  e.Action,
		Subject: e.Subject,
		Detail:  e.Detail,
	}
}
