package shard

import "sickbay/internal/core/refusal"

// PlanVersion is the version of the plan's format. PlanKey holds it.
const (
	FileVersion = 1
	FileKey     = "sickbayPlan"
)

// A PlanFile is the answer of MakePlan, and the content of a plan file.
type PlanFile struct {
	Version int  `json:"sickbayPlan" enum:"1"`
	Shards  Plan `json:"shards"`
}

// Check refuses a plan that so many shards cannot follow.
func (p PlanFile) Check(count int) error {
	switch {
	case p.Version > FileVersion:
		return refusal.Invalid("it has format version %d, and this sickbay reads up to %d", p.Version, FileVersion)
	case p.Version < 1:
		return refusal.Invalid("it is not a plan: it lacks the key %q", FileKey)
	}
	return p.Shards.Check(count)
}
