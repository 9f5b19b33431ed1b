package recorder

import (
	"context"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// ReportTimes say when some reports were written.
type ReportTimes struct {
	Written []time.Time
	// Piped means that one came from standard input, so that its time is only that of reading it.
	Piped bool
}

// Record stores a part that was read from reports.
//
// Its ID comes from its content and its files' times. So storing the same files again changes nothing,
// while two legs that wrote the same bytes are two parts. Where nothing names the run, its key comes from those too.
func (j *Recording) Record(ctx context.Context, part result.Part, manifest rule.Snapshot, when ReportTimes) (api.Receipt, error) {
	o := j.settle()
	content := digestOfReports(part)
	stamp := slices.SortedFunc(slices.Values(when.Written), time.Time.Compare)
	if o.IsLocal() {
		j.Origin.Run = result.LocalRun + digest(6, content, stamp, o.Commit, o.Branch)
	}
	j.ID = "p-" + digest(12, content, j.Origin.Run, o.Variant, o.Shard, o.Attempt, o.Job, o.Commit)
	if !when.Piped {
		j.ID = "p-" + digest(12, j.ID, stamp)
		return j.Finish(ctx, part, j.Start(ctx, "", manifest))
	}
	receipt, err := j.Finish(ctx, part, j.Start(ctx, "", manifest))
	if err != nil || !receipt.Duplicate || o.Attempt > 0 {
		return receipt, err
	}
	isNew, err := j.recursAfterRerun(ctx, receipt.Head, stamp)
	if err != nil || !isNew {
		return receipt, err
	}
	j.ID = "p-" + digest(12, j.ID, stamp)
	return j.Finish(ctx, part, j.Start(ctx, "", manifest))
}

// digestOfReports leaves consent out, so that giving it later amends the stored part and does not make a second.
func digestOfReports(part result.Part) string {
	part.Proof = result.Unconsented
	return digest(32, partfile.New("", &gate.RecordedPart{Part: part}))
}

// recursAfterRerun reports whether reports were piped in anew since a part with the same content was stored, and
// a re-run has replaced that part. They are then of a later execution, which must not be lost with the earlier one.
func (j *Recording) recursAfterRerun(ctx context.Context, stored partfile.Head, written []time.Time) (bool, error) {
	if !slices.ContainsFunc(written, stored.Origin.Started.Before) {
		return false, nil
	}
	ctx, cancel := j.within(ctx, 3*briefly)
	defer cancel()
	runs, err := client.Call(ctx, j.Client, api.GetRun, api.RunIn{InSuite: api.InSuite{Suite: j.Origin.Suite}, Run: j.Origin.Run})
	if err != nil {
		return false, err
	}
	for _, run := range runs {
		if slices.ContainsFunc(run.Replaced, func(h partfile.Head) bool { return h.ID == stored.ID }) {
			return true, nil
		}
	}
	return false, nil
}
