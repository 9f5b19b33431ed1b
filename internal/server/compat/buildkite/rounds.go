package buildkite

import (
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
)

// afterEarlierRounds returns a report and its attempt.
// bktec uploads each round of retries by itself and does not say that it is one, so the gate is asked.
func (e edge) afterEarlierRounds(
	ctx context.Context, report result.Report, o result.Origin,
) (_ result.Report, attempt int, _ error) {
	const firstAttempt = 1

	last, err := e.lastUploadOfJob(ctx, o)
	if err != nil || last == nil || last.Counts.Failed == 0 {
		return report, firstAttempt, err
	}
	stored, err := e.Services.Query.Part(ctx, api.PartIn{InSuite: api.InSuite{Suite: o.Suite}, ID: last.ID})
	if err != nil {
		return report, firstAttempt, err
	}

	earlier := stored.Evidence().Report
	if !gate.IsRoundOfRetries(report.Results, earlier.Results) {
		return report, firstAttempt, nil
	}
	return afterRound(earlier, report), last.Origin.Attempt + 1, nil
}

// lastUploadOfJob returns the head of the part that stands for a job so far, or nil.
func (e edge) lastUploadOfJob(ctx context.Context, o result.Origin) (*partfile.Head, error) {
	heads, err := e.Services.Query.DecidingHeads(ctx, api.RunIn{InSuite: api.InSuite{Suite: o.Suite}, Run: o.Run}, o.Variant)
	if err != nil {
		return nil, err
	}

	upload := &gate.RecordedPart{Origin: o, Trusted: access.From(ctx).Trusted && o.Trustworthy(false)}
	var last *partfile.Head
	for _, head := range heads {
		isLatest := last == nil || !head.Received.Before(last.Received)
		if isLatest && gate.SameJob(upload, head.Evidence()) {
			last = &head
		}
	}
	return last, nil
}

// afterRound returns a job's results after a round of retries.
// The tests that the round left out are carried over as cached, so that it can stand for the job, and they count only once.
func afterRound(earlier, round result.Report) result.Report {
	retried := slices.DeleteFunc(slices.Clone(round.Results), func(r *result.Result) bool { return r.Outcome == result.Skipped })

	var whole result.Builder
	for _, r := range retried {
		r.Apart = len(retried) < len(earlier.Results)
		whole.Repeat(r)
	}
	for _, r := range earlier.Results {
		if whole.Find(r.Test, r.Project) == nil {
			r.Cached = true
			whole.Repeat(r)
		}
	}

	whole.Errors = slices.Concat(earlier.Errors, round.Errors)
	return whole.Report
}
