package api

import (
	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
)

// MakePlan is the operation that divides a suite.
var MakePlan = repeatable(op[PlanIn, shard.PlanFile]("make-plan", "POST /suites/{suite}/plans",
	"Divide a suite by its durations; all shards of a run get the plan that the first did"))

// PlanIn is the input of MakePlan.
type PlanIn struct {
	InSuite
	Body PlanFor
}

// PlanFor describes the jobs that a plan is for.
type PlanFor struct {
	Run     string       `json:"run,omitempty" doc:"The run to keep the plan for. Without it, nothing is stored, and the role read will do"`
	Variant string       `json:"variant,omitempty"`
	Lane    result.Lane  `json:"lane,omitempty" enum:"required,quarantine"`
	Shards  int          `json:"shards" minimum:"1" maximum:"10000"`
	Choice  shard.Choice `json:"choice,omitzero" doc:"The tests that take no share, or with only, the ones that do"`
}
