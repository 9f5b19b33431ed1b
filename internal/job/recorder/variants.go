package recorder

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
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

// WithoutMisledRules sets aside each rule that fits the job's default variant only by a runtime that its tests did not run on.
// That variant names the runtime on the PATH, and a command such as tox or "uv run --python" may start another.
func (j *Recording) WithoutMisledRules(snapshot rule.Snapshot, part result.Part) rule.Snapshot {
	if j.variantIsGiven || !snapshot.DependsOnVariant() {
		return snapshot
	}
	for _, ordering := range part.Orderings {
		actual := j.runtimes().AsReported(ordering.Versions).Variant(j.jobName)
		narrowed := snapshot.InVariant(actual)
		if len(narrowed.Rules) == len(snapshot.Rules) {
			continue
		}

		const misled = "this job's variant is %q, but tests ran as in %q, so a rule that fits only the first excuses nothing. " +
			"Run each runtime in a job of its own, and name it with --variant"
		narrowed.Warnings = append(slices.Clip(narrowed.Warnings), fmt.Sprintf(misled, snapshot.Variant, actual))
		narrowed.Variant = snapshot.Variant
		snapshot = narrowed
	}
	return snapshot
}

// withVariantOfFailures names the job's variant in a snapshot, if a failure's history may have to be held against that.
func (j *Recording) withVariantOfFailures(snapshot rule.Snapshot, part result.Part) rule.Snapshot {
	if j.Absent || !slices.ContainsFunc(part.Results, (*result.Result).Fails) {
		return snapshot
	}
	return snapshot.InVariant(j.originWithVariant().Variant)
}

// mostNarrowed is how many failures the history is asked about, which is as many as a terminal shows.
const mostNarrowed = 50

// narrowOffers has a verdict offer a quarantine for only some variants, where the health of its tests shows that one fits.
// That changes no decision, so a fault goes unsaid.
func (c Connection) narrowOffers(ctx context.Context, verdict *gate.Verdict, origin result.Origin) {
	var ids []string
	for _, reason := range verdict.Reasons {
		if reason.Kind == gate.KindFailure && len(ids) < mostNarrowed {
			ids = append(ids, reason.Result.ID())
		}
	}
	if c.Absent || len(ids) == 0 {
		return
	}

	ctx, cancel := c.within(ctx, briefly)
	defer cancel()
	in := api.ListHealthIn{InSuite: api.InSuite{Suite: origin.Suite}, Tests: strings.Join(ids, ","), ExceptRun: origin.Run}
	known, _ := client.List(ctx, c.Client, api.ListHealth, in, 0)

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
