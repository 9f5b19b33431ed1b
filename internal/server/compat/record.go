package compat

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/report"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat/alias"
)

// Settle completes an origin whose Branch is as a client gave it, which may be a ref.
//
// These clients do not say what started a build, and any other branch may be a pull request's. So
// only a commit of the default branch, or of the merge queue, counts as one that was pushed.
func (e Edge) Settle(ctx context.Context, o result.Origin) (result.Origin, error) {
	suite, err := e.Services.Suites.Suite(ctx, api.InSuite{Suite: o.Suite})
	o = settle(o, suite.Trunk())
	if job := access.From(ctx).Claimed; job != nil {
		o.Branch, o.Event = job.Branch, job.Event
	}
	return o, cmp.Or(err, partfile.CheckOrigin(o))
}

func settle(o result.Origin, trunk string) result.Origin {
	if rest, isPull := strings.CutPrefix(o.Branch, "refs/pull/"); isPull {
		o.PullRequest, _, _ = strings.Cut(rest, "/")
	}
	if o.Branch = strings.TrimPrefix(o.Branch, "refs/heads/"); strings.HasPrefix(o.Branch, "refs/") {
		o.Branch = ""
	}
	switch target := result.QueuedFor(o.Branch); {
	case o.PullRequest != "":
		if o.Event = result.EventPullRequest; o.Branch == trunk { // only a fork's can have that name
			o.Branch = "fork:" + trunk
		}
	case o.Commit == "":
	case target != "":
		o.Branch, o.Event = target, result.EventMergeQueue
	case o.Branch == trunk:
		o.Event = result.EventPush
	}
	return o
}

// ReadReport reads one of any known format.
func ReadReport(data []byte) (result.Report, error) {
	r, err := report.Read(bytes.NewReader(data))
	if err != nil {
		return r, refusal.Invalid("the report cannot be read: %v", err)
	}
	return r, nil
}

// Link gives results the identities that their tests have in a suite.
func (e Edge) Link(ctx context.Context, suite string, results []*result.Result) error {
	known, err := e.Services.Query.Cases(ctx, suite)
	alias.Index(known).Link(results)
	return err
}

// Rules returns the stored ones that are in force for a job. A manifest's live only in the parts of "sickbay run".
func (e Edge) Rules(ctx context.Context, o result.Origin) (rule.Snapshot, error) {
	stored, err := e.Services.Ingest.Snapshot(ctx, api.NewSnapshotIn(o, false))
	return rule.Snapshot{Rules: stored.Grants(nil)}, err
}

// PartID returns the same for the same upload, so that sending it again changes nothing.
func PartID(o result.Origin, content []byte) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q %q %v ", o.Run, o.Variant, o.Job, o.Commit, o.Shard)
	sum.Write(content)
	return fmt.Sprintf("p-%.12x", sum.Sum(nil))
}

// Record stores an upload as a part, on reports alone.
func (e Edge) Record(ctx context.Context, id string, o result.Origin, part result.Part) (api.Receipt, error) {
	rules, err := e.Rules(ctx, o)
	if err != nil {
		return api.Receipt{}, err
	}
	o.Started, part.Proof = e.Services.Now().UTC(), result.ReportsAlone
	body := partfile.New(id, &gate.RecordedPart{Part: part, Origin: o, Snapshot: rules})
	return e.Services.Ingest.Upload(ctx, api.UploadIn{InSuite: api.InSuite{Suite: o.Suite}, Body: body})
}
