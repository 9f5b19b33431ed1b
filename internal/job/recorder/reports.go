package recorder

import (
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/taskcache"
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
	origin := j.originWithVariant()
	content := digestOfReports(part)
	written := slices.SortedFunc(slices.Values(when.Written), time.Time.Compare)
	if origin.IsLocal() {
		j.Origin.Run = result.LocalRun + digest(localRunBytes, content, written, origin.Commit, origin.Branch)
	}

	idByContent := partIDPrefix +
		digest(partIDBytes, content, j.Origin.Run, origin.Variant, origin.Shard, origin.Attempt, origin.Job, origin.Commit)
	idByTime := partIDPrefix + digest(partIDBytes, idByContent, written)
	recordAs := func(id string) (api.Receipt, error) {
		j.ID = id
		snapshot := j.Start(ctx, "", manifest)
		taskcache.KeepOut(&part, snapshot, j.Repo, j.Env)
		verdict := gate.Judge(part, snapshot)
		j.Blame(ctx, &verdict)
		return j.Finish(ctx, part, snapshot)
	}
	if !when.Piped {
		return recordAs(idByTime)
	}

	receipt, err := recordAs(idByContent)
	if err != nil {
		return receipt, err
	}
	if !receipt.Duplicate || origin.Attempt > 0 {
		return receipt, nil
	}

	isNew, err := j.recursAfterRerun(ctx, receipt.Head, written)
	if err != nil || !isNew {
		return receipt, err
	}
	return recordAs(idByTime)
}

// digestOfReports leaves consent out, so that giving it later amends the stored part and does not make a second.
func digestOfReports(part result.Part) string {
	part.Proof = result.Unconsented
	return digest(sha256.Size, partfile.New("", &gate.RecordedPart{Part: part}))
}

// recursAfterRerun reports whether reports were piped in anew since a part with the same content was stored, and
// a re-run has replaced that part. They are then of a later run of the tests, which must not be lost with the earlier one.
func (j *Recording) recursAfterRerun(ctx context.Context, stored partfile.Head, written []time.Time) (bool, error) {
	writtenSince := slices.ContainsFunc(written, stored.Origin.Started.Before)
	if !writtenSince {
		return false, nil
	}

	ctx, cancel := j.within(ctx, 3*briefly)
	defer cancel()
	runs, err := client.Call(ctx, j.Client, api.GetRun, api.RunIn{InSuite: api.InSuite{Suite: j.Origin.Suite}, Run: j.Origin.Run})
	if err != nil {
		return false, err
	}

	for _, run := range runs {
		if slices.ContainsFunc(run.Replaced, func(head partfile.Head) bool { return head.ID == stored.ID }) {
			return true, nil
		}
	}
	return false, nil
}
