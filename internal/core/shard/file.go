package shard

import "sickbay/internal/core/refusal"

const (
	// FileVersion is the version of the plan file's format.
	FileVersion = 1
	// FileKey is the JSON key that holds the version, and so marks a file as a plan.
	FileKey = "sickbayPlan"
)

// A PlanFile is the content of a plan file, and the API's answer to a request for a plan.
type PlanFile struct {
	Version int  `json:"sickbayPlan" enum:"1"`
	Shards  Plan `json:"shards"`
}

// Check refuses a file of an unknown format, or a plan that a run with a number of shards cannot follow.
func (p PlanFile) Check(count int) error {
	if p.Version > FileVersion {
		return refusal.Invalid("it has format version %d, and this sickbay reads up to %d", p.Version, FileVersion)
	}
	if p.Version < 1 {
		return refusal.Invalid("it is not a plan: it lacks the key %q", FileKey)
	}
	return p.Shards.Check(count)
}
