package record

import (
	"context"
	"strings"
	"time"

	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/rule"
	"sickbay/internal/wire"
)

// Record stores a part that was read from reports. Its ID comes from its content, so storing it again changes nothing.
//
// Where nothing names the run, its key comes from its content and the stamp, which says when the reports were written.
func (j *Job) Record(ctx context.Context, part result.Part, manifest rule.Snapshot, stamp []time.Time) (wire.Receipt, error) {
	o, content := j.settle(), digest(32, wire.NewPart("", &gate.Evidence{Part: part}))
	if strings.HasPrefix(o.Run, result.LocalRun) {
		j.Origin.Run = result.LocalRun + digest(6, content, stamp, o.Commit, o.Branch)
	}
	j.ID = "p-" + digest(12, content, j.Origin.Run, o.Variant, o.Shard, o.Attempt, o.Job, o.Commit)
	return j.Finish(ctx, part, j.Start(ctx, "", manifest))
}
