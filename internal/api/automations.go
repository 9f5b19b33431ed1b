package api

import (
	"sickbay/internal/core/model"
)

// Operations on automations. They are set with UpdateSuite.
var (
	Evaluate   = op[InSuite, Evaluation]("evaluate", "POST /suites/{suite}/evaluations", "Run the suite's automations now, and send the deliveries that are due")
	ListAlarms = op[ListAlarmsIn, Page[model.Alarm]]("list-alarms", "GET /suites/{suite}/alarms", "List the tests that automations are alarmed at")
)

// ListAlarmsIn is the input of ListAlarms.
type ListAlarmsIn struct {
	InSuite
	Paging
}

// An Evaluation is what one pass of a suite's automations changed.
type Evaluation struct {
	Automations int              `json:"automations" doc:"How many the suite has"`
	Notices     []model.Notice   `json:"notices"`
	Created     []model.Rule     `json:"created"`
	Ended       []model.Rule     `json:"ended"`
	Deliveries  []model.Delivery `json:"deliveries" doc:"Those that were tried"`
}
