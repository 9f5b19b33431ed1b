package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout/source"
)

// Finish writes the job's part, which has been redacted, to its file and stores it.
// If it cannot be stored, it is kept for a later command to send.
func (j *Recording) Finish(ctx context.Context, part result.Part, snapshot rule.Snapshot) (api.Receipt, error) {
	ctx = context.WithoutCancel(ctx) // an interrupted run is worth recording too
	origin := j.settle()
	if part.Believed && (part.MayBeEmpty || len(part.Results) == 0 || len(part.Unrecorded) > 0) {
		origin.Subset = true // so that later runs are not compared with it
	}
	p := partfile.New(j.ID, &gate.RecordedPart{Part: part, Origin: origin, Snapshot: snapshot})
	p.Owners, p.Fingerprint = source.New(j.Repo).Owners(ctx, part.Results), j.fingerprint()
	p.Refutes = j.refuted(ctx, part.Results)
	for _, s := range part.Orderings {
		maps.Copy(p.Fingerprint, s.Versions)
	}
	outErr := j.writeOut(p)

	var receipt api.Receipt
	err := j.startErr
	if err != nil && mayPass(err) { // it may be back; a small request tells sooner than an upload
		_, err = j.start(ctx, part.Lane, briefly/2)
	}
	if err == nil {
		receipt, err = j.Upload(ctx, api.UploadIn{Body: p})
	}
	if err != nil {
		return receipt, errors.Join(j.keep(p, err), outErr)
	}
	j.SendKept(ctx)
	return receipt, outErr
}

// Abandon tells the history that the job has no results to give, so that its run does not pass without it.
func (j *Recording) Abandon(ctx context.Context, lane result.Lane) {
	if !j.started && (!strings.HasPrefix(j.Origin.Run, result.LocalRun) || j.Out != "") {
		j.Start(ctx, lane, rule.Snapshot{})
	}
}

// mayPass reports whether an error is of the kind that goes away by itself.
func mayPass(err error) bool {
	status := api.StatusOf(err)
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// Upload stores a part, and tries again after a fault that may pass.
func (h Connection) Upload(ctx context.Context, in api.UploadIn) (receipt api.Receipt, _ error) {
	p := in.Body
	in.Suite = p.Origin.Suite
	ctx, cancel := h.within(ctx, 15*time.Second+time.Duration(len(p.Results))*200*time.Microsecond)
	defer cancel()
	err := h.persist(ctx, func() (err error) {
		if receipt, err = client.Call(ctx, h.Client, api.UploadPart, in); err == nil && receipt.ID != p.ID {
			err = fmt.Errorf("%s gave no receipt; check SICKBAY_URL", h.Client.Where)
		}
		return err
	})
	return receipt, err
}

// persist makes a call, and a few more while a server's fault may pass.
func (h Connection) persist(ctx context.Context, call func() error) error {
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		err := call()
		if err == nil || !mayPass(err) || !h.Client.Remote || pause > time.Second {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

func (j *Recording) writeOut(p *partfile.Part) error {
	if j.Out == "" {
		return nil
	}
	data, err := jsoncodec.Marshal(p)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(j.Out), 0o777)); err == nil {
		err = os.WriteFile(j.Out, append(data, '\n'), 0o666)
	}
	if err != nil {
		return fmt.Errorf("the part could not be written for --out: %w", err)
	}
	return nil
}
