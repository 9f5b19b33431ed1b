package api

// Operations on automations. They are set with UpdateSuite.
var (
	Evaluate = repeatable(op[InSuite, Evaluation]("evaluate", "POST /suites/{suite}/evaluations",
		"Run the suite's automations now, and send the deliveries that are due"))
	ListAlarms = op[ListAlarmsIn, Page[Alarm]]("list-alarms", "GET /suites/{suite}/alarms",
		"List the tests that automations are alarmed at")
)

// ListAlarmsIn is the input of ListAlarms.
type ListAlarmsIn struct {
	InSuite
	Paging
}

// An Evaluation is what one pass of a suite's automations changed.
type Evaluation struct {
	Automations int        `json:"automations" doc:"How many automations the suite has"`
	Notices     []Notice   `json:"notices"`
	Created     []Rule     `json:"created"`
	Ended       []Rule     `json:"ended"`
	Deliveries  []Delivery `json:"deliveries" doc:"The deliveries that were tried"`
}
