package api

import (
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
)

// MakePlan is the operation that divides a suite.
var MakePlan = op[PlanIn, Plan]("make-plan", "POST /suites/{suite}/plans", "Divide a suite by its durations; all shards of a run get the plan that the first did")

// PlanVersion is the version of the plan's format. PlanKey holds it.
const (
	PlanVersion = 1
	PlanKey     = "sickbayPlan"
)

// A Plan is the answer of MakePlan, and the content of a plan file.
type Plan struct {
	Version int        `json:"sickbayPlan" enum:"1"`
	Shards  shard.Plan `json:"shards"`
}

// PlanIn is the input of MakePlan.
type PlanIn struct {
	InSuite
	Body PlanFor
}

// PlanFor describes the jobs that a plan is for.
type PlanFor struct {
	Run     string       `json:"run,omitempty" doc:"Without it, nothing is stored, and the role read will do"`
	Variant string       `json:"variant,omitempty"`
	Lane    result.Lane  `json:"lane,omitempty" enum:"required,quarantine"`
	Shards  int          `json:"shards" minimum:"1" maximum:"10000"`
	Choice  shard.Choice `json:"choice,omitzero" doc:"The tests that take no share, or with only, the ones that do"`
}

// Check refuses a plan that so many shards cannot follow.
func (p Plan) Check(count int) error {
	switch {
	case p.Version > PlanVersion:
		return refusal.Invalid("it has format version %d, and this sickbay reads up to %d", p.Version, PlanVersion)
	case p.Version < 1:
		return refusal.Invalid("it is not a plan: it lacks the key %q", PlanKey)
	}
	return p.Shards.Check(count)
}
