package recorder

import (
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// InOwnVariant sets aside a snapshot's rules for other variants than the job's.
// A default variant is found once and then kept, so the job's part is recorded under the one that chose its rules.
func (j *Recording) InOwnVariant(snapshot rule.Snapshot) rule.Snapshot {
	if snapshot.DependsOnVariant() {
		return snapshot.InVariant(j.originWithVariant().Variant)
	}
	return snapshot.InVariant(j.Origin.Variant)
}

// withVariantOfFailures names the job's variant in a snapshot, if a failure's history may have to be held against that.
func (j *Recording) withVariantOfFailures(snapshot rule.Snapshot, part result.Part) rule.Snapshot {
	if j.Absent || !slices.ContainsFunc(part.Results, (*result.Result).Fails) {
		return snapshot
	}
	return snapshot.InVariant(j.originWithVariant().Variant)
}

// narrowOffers has a verdict offer a quarantine for only some variants, where the health of its tests shows that one fits.
func narrowOffers(verdict *gate.Verdict, known []api.TestHealth) {
	verdict.NarrowOffers(func(failed *result.Result) []rule.VariantTally {
		id := failed.ID()
		for _, test := range known {
			if test.ID == id && test.Project == failed.Project {
				return test.Variants
			}
		}
		return nil
	})
}
