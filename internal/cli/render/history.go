package render

import (
	"fmt"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/core/wording"
)

// DescribeReceipt says in a line what a history did with a part.
func DescribeReceipt(r api.Receipt, trust result.TrustStatus) string {
	did := "recorded"
	switch {
	case r.Consented:
		did = "added consent to"
	case r.Duplicate:
		did = "had already recorded"
	}

	results := fmt.Sprintf("%s (%d failed)", wording.Count(r.Counts.Tests, "result", "results"), r.Counts.Failed)
	place := fmt.Sprintf("the suite %s, run %s, %s", r.Origin.Suite, r.Origin.Run, r.Evidence().Name())
	return fmt.Sprintf("%s %s in %s; %s", did, results, place, trust)
}

// DescribeImport says in a line what an import stored.
func DescribeImport(imported api.Imported) string {
	parts := wording.Count(imported.Parts, "part", "parts")
	line := fmt.Sprintf("imported %s with %s", parts, wording.Count(imported.Results, "result", "results"))
	if imported.Duplicates > 0 {
		line += fmt.Sprintf(", and had %d already", imported.Duplicates)
	}
	if !imported.Latest.IsZero() {
		line += "; the latest is of " + imported.Latest.Format(time.DateOnly)
	}
	return line
}

// DescribePlan says in a few words how a plan divides a suite.
func DescribePlan(plan shard.Plan) string {
	var slowest time.Duration
	for _, share := range plan {
		slowest = max(slowest, time.Duration(share.Micros)*time.Microsecond)
	}

	scopes := wording.Count(plan.Size(), "scope", "scopes")
	shards := wording.Count(len(plan), "shard", "shards")
	return fmt.Sprintf("%s in %s, of which the slowest takes %s", scopes, shards, slowest.Round(time.Millisecond))
}
