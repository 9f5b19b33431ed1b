package recorder

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// RunsThatPassed yields the results of the latest parts of the job's variant in which a test passed, newest first.
// A history that cannot answer yields none, which can only make a verdict stricter.
func (j *Recording) RunsThatPassed(ctx context.Context, test *result.Result) iter.Seq[[]*result.Result] {
	const (
		mostSamples = 50
		mostParts   = 5
	)
	return func(yield func([]*result.Result) bool) {
		if j.Absent || j.silent() {
			return
		}
		ctx, cancel := j.within(ctx, 3*briefly)
		defer cancel()
		origin := j.settle()
		suite := api.InSuite{Suite: origin.Suite}
		where := fmt.Sprintf(`test.id = %s and testRun.outcome = pass and run.variant = "%s"`, test.ID(), strings.ReplaceAll(origin.Variant, `"`, `""`))
		samples, _ := client.List(ctx, j.Client, api.ListResults, api.ListResultsIn{InSuite: suite, Where: where}, mostSamples)
		samples = slices.DeleteFunc(samples, func(s api.Sample) bool { return s.Project != test.Project || !speaksFor(s, origin) })
		for _, sample := range samples[:min(len(samples), mostParts)] {
			p, err := client.Call(ctx, j.Client, api.GetPart, api.PartIn{InSuite: suite, ID: sample.Part})
			if err != nil || p == nil || p.Check() != nil {
				return
			}
			// Another order may have put the test after those that need it.
			shuffled := slices.ContainsFunc(p.Orderings, func(s partfile.Ordering) bool { return s.Seed != "" })
			// A skip that was declared then says nothing of one that a test chooses now.
			results := slices.DeleteFunc(p.Evidence().Results, func(r *result.Result) bool { return r.Outcome == result.Skipped && !r.SelfSkipped })
			if !shuffled && !yield(results) {
				return
			}
		}
	}
}

// speaksFor reports whether a recorded result may be evidence for a job. An untrusted one speaks only for its own branch.
func speaksFor(s api.Sample, job result.Origin) bool {
	ownBranch := s.Branch == job.Branch && !job.Trustworthy(false)
	return !s.Apart && (s.Trusted || ownBranch)
}
