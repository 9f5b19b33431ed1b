package recorder

import (
	"context"
	"net/http"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// briefly is how long a job waits for a server to answer a question.
const briefly = 5 * time.Second

// within limits the wait for a server. A local history is waited for, since it can only be busy.
func (h Connection) within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if !h.Client.Remote {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}

// Start tells the history that the job has started, and returns the manifest's snapshot with the stored rules added.
func (j *Recording) Start(ctx context.Context, lane result.Lane, manifest rule.Snapshot) rule.Snapshot {
	j.started = true
	go j.fingerprint()
	// If the job is killed, an earlier one's file must not stand for it.
	if err := j.writeOut(partfile.New(j.ID, &gate.RecordedPart{Part: result.Part{Lane: lane}, Origin: j.settle(), Unfinished: true})); err != nil {
		j.Notify(err.Error())
	}
	stored, err := j.start(ctx, lane, briefly)
	if status := api.StatusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return j.Rules(ctx, manifest) // which a token that cannot upload, or none, may still get
	}
	return j.merge(ctx, manifest, stored, err)
}

func (j *Recording) start(ctx context.Context, lane result.Lane, limit time.Duration) (model.Snapshot, error) {
	ctx, cancel := j.within(ctx, limit)
	defer cancel()
	stored, err := client.Call(ctx, j.Client, api.StartPart, api.StartIn{
		InSuite: api.InSuite{Suite: j.Origin.Suite}, Body: api.Start{ID: j.ID, Origin: j.settle(), Lane: lane},
	})
	j.startErr = err
	return stored.Model(), err
}

// Rules returns the manifest's snapshot with the stored rules added, and stores nothing.
func (j *Recording) Rules(ctx context.Context, manifest rule.Snapshot) rule.Snapshot {
	limited, cancel := j.within(ctx, briefly)
	defer cancel()
	stored, err := client.Call(limited, j.Client, api.GetSnapshot, api.NewSnapshotIn(j.Origin, !j.Client.Remote))
	if err == nil && j.Origin.Variant == "" && slices.ContainsFunc(stored.Model().Rules, model.Rule.OnEvidence) { // only guards need it, and it is slow to learn
		stored, err = client.Call(limited, j.Client, api.GetSnapshot, api.NewSnapshotIn(j.settle(), !j.Client.Remote))
	}
	if j.startErr == nil {
		j.startErr = err // so that the job does not wait for it needlessly
	}
	return j.merge(ctx, manifest, stored.Model(), err)
}

func (j *Recording) merge(ctx context.Context, manifest rule.Snapshot, stored model.Snapshot, err error) rule.Snapshot {
	switch {
	case err != nil:
		warning := "stored rules do not apply, and the verdict uses the manifest alone: " + err.Error()
		j.Notify(warning)
		manifest.Warnings = append(slices.Clip(manifest.Warnings), warning)
	case !manifest.Void():
		j.stored = j.withGrace(ctx, stored)
		manifest.Rules = slices.Concat(manifest.Rules, j.stored.Grants(manifest.Protection))
	}
	return manifest
}
