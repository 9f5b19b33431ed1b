package buildkite

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
)

// afterEarlierRounds returns a report and its attempt. bktec uploads each round of retries by itself, and does not say that it is one.
func (e edge) afterEarlierRounds(ctx context.Context, report result.Report, o result.Origin) (_ result.Report, attempt int, _ error) {
	runs, err := e.Services.Query.Run(ctx, api.RunIn{InSuite: api.InSuite{Suite: o.Suite}, Run: o.Run})
	if err != nil || o.Job == "" {
		return report, 1, err
	}
	trusted := access.From(ctx).Trusted && o.Trustworthy(false)
	var last *partfile.Head
	for _, run := range runs {
		for _, h := range run.Parts {
			same := h.Origin.Job == o.Job && h.Origin.Variant == o.Variant && h.Origin.Shard == o.Shard && h.Origin.Commit == o.Commit
			if same && h.Trusted == trusted && (last == nil || !h.Received.Before(last.Received)) {
				last = &h
			}
		}
	}
	if last == nil || last.Counts.Failed == 0 {
		return report, 1, nil
	}
	earlier, err := e.Services.Query.Part(ctx, api.PartIn{InSuite: api.InSuite{Suite: o.Suite}, ID: last.ID})
	if err != nil {
		return report, 1, err
	}
	if whole, isRetry := retried(earlier.Evidence().Report, report); isRetry {
		return whole, last.Origin.Attempt + 1, nil
	}
	return report, 1, nil
}

// retried returns a job's results after a round of retries, if again is one: it ran a test that had failed, and none that is new.
// The tests that it left out are carried over as cached, so that it can stand for the job, and they count only once.
func retried(earlier, again result.Report) (_ result.Report, isRetry bool) {
	var before, whole result.Builder
	for _, r := range earlier.Results {
		before.Repeat(r)
	}
	ran := slices.DeleteFunc(slices.Clone(again.Results), func(r *result.Result) bool { return r.Outcome == result.Skipped })
	for _, r := range ran {
		was := before.Find(r.Test, r.Project)
		if was == nil {
			return again, false
		}
		isRetry = isRetry || was.Fails()
	}
	if !isRetry {
		return again, false
	}
	for _, r := range ran {
		r.Apart = len(ran) < len(earlier.Results)
		whole.Repeat(r)
	}
	for _, r := range earlier.Results {
		if whole.Find(r.Test, r.Project) == nil {
			r.Cached = true
			whole.Repeat(r)
		}
	}
	whole.Errors = slices.Concat(earlier.Errors, again.Errors)
	return whole.Report, true
}
