package recorder

import (
	"context"
	"iter"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// These bound the search for runs in which a test passed: how many passes are listed, and how many parts are read.
const (
	mostPassesListed = 50
	mostPartsRead    = 5
)

// RunsThatPassed yields the results of the latest parts of the job's variant in which a test passed, newest first.
// A history that cannot answer yields none, which can only make a verdict stricter.
func (j *Recording) RunsThatPassed(ctx context.Context, test *result.Result) iter.Seq[[]*result.Result] {
	return func(yield func([]*result.Result) bool) {
		if j.Absent || j.historyIsDown() {
			return
		}
		ctx, cancel := j.within(ctx, 3*briefly)
		defer cancel()

		for _, pass := range j.latestPasses(ctx, test) {
			part, err := j.fetchPart(ctx, api.PartIn{InSuite: api.InSuite{Suite: j.Origin.Suite}, ID: pass.Part})
			if err != nil {
				return
			}

			// Another order may have put the test after those that need it.
			if slices.ContainsFunc(part.Orderings, isShuffled) {
				continue
			}
			// A skip that was declared then says nothing of one that a test chooses now.
			if !yield(slices.DeleteFunc(part.Evidence().Results, isDeclaredSkip)) {
				return
			}
		}
	}
}

// latestPasses returns the last few passes of a test that may be evidence for the job.
func (j *Recording) latestPasses(ctx context.Context, test *result.Result) []api.Sample {
	origin := j.originWithVariant()
	quotedVariant := `"` + strings.ReplaceAll(origin.Variant, `"`, `""`) + `"`
	in := api.ListResultsIn{
		InSuite: api.InSuite{Suite: origin.Suite},
		Test:    test.ID(),
		Where:   "testRun.outcome = pass and run.variant = " + quotedVariant,
	}
	listed, _ := client.List(ctx, j.Client, api.ListResults, in, mostPassesListed)

	var passes []api.Sample
	for _, pass := range listed {
		if pass.Project == test.Project && speaksFor(pass, origin) && len(passes) < mostPartsRead {
			passes = append(passes, pass)
		}
	}
	return passes
}

// speaksFor reports whether a recorded result may be evidence for a job. An untrusted one speaks only for its own branch.
func speaksFor(sample api.Sample, job result.Origin) bool {
	ownBranch := sample.Branch == job.Branch && !job.Trustworthy(false)
	return !sample.Apart && (sample.Trusted || ownBranch)
}

func isShuffled(ordering partfile.Ordering) bool { return ordering.Seed != "" }

func isDeclaredSkip(r *result.Result) bool { return r.Outcome == result.Skipped && !r.SelfSkipped }
