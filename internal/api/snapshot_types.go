package api

import (
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
)

// A Snapshot is the stored rules that hold for a job, oldest first.
type Snapshot struct {
	Taken         time.Time        `json:"taken"`
	Rules         []Rule           `json:"rules"`
	Protection    *rule.Protection `json:"protected,omitzero" doc:"The protection of tests, from the default branch's manifest"`
	DefaultBranch string           `json:"defaultBranch"`
	TrunkCommit   string           `json:"trunkCommit,omitempty" doc:"That branch's last recorded commit. The rules name tests as that did"`
	Fixes         []WatchedFix     `json:"fixes,omitempty"`
	Admission     *rule.Admission  `json:"admission,omitzero" doc:"Set if a test that flakes on the base commit counts as a known flake"`
	OtherVariants []Rule           `json:"otherVariants,omitempty" doc:"Rules for variants that the job's is not known to match. They excuse nothing in it"`

	ExcuseInheritedHours int `json:"excuseInheritedHours,omitzero" doc:"Set if pull requests are excused the failures that they inherit"`
}

// SnapshotOf returns the API's form of a model.Snapshot.
func SnapshotOf(s model.Snapshot) Snapshot {
	return Snapshot{
		Taken:         s.Taken,
		Rules:         Each(s.Rules, RuleOf),
		Protection:    s.Protection,
		DefaultBranch: s.DefaultBranch,
		TrunkCommit:   s.TrunkCommit,
		Fixes:         Each(s.Fixes, WatchedFixOf),
		Admission:     s.Admission,
		OtherVariants: Each(s.OtherVariants, RuleOf),

		ExcuseInheritedHours: s.ExcuseInheritedHours,
	}
}

// Model returns the model.Snapshot that s stands for.
func (s Snapshot) Model() model.Snapshot {
	return model.Snapshot{
		Taken:         s.Taken,
		Rules:         Each(s.Rules, Rule.Model),
		Protection:    s.Protection,
		DefaultBranch: s.DefaultBranch,
		TrunkCommit:   s.TrunkCommit,
		Fixes:         Each(s.Fixes, WatchedFix.Model),
		Admission:     s.Admission,
		OtherVariants: Each(s.OtherVariants, Rule.Model),

		ExcuseInheritedHours: s.ExcuseInheritedHours,
	}
}
