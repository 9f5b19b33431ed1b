package recorder

import (
	"context"
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/core/result"
	"sickbay/internal/job/ci"
)

// This file finds a job's base commit and its ancestors. It fetches only once the history shows that it is worth it.

// A foundBase is the commit that a job's change is based on, as far as it is known with no fetch.
type foundBase struct {
	commit string
	isSure bool
}

// originWithBase returns the job's whole origin, with as much of its base commit as is known with no fetch.
func (j *Recording) originWithBase() result.Origin {
	if j.Origin.Base == "" && j.baseAtHand != nil {
		j.Origin.Base = j.baseAtHand().commit
	}
	return j.originWithVariant()
}

// settleBase makes sure of the job's base commit, which may take a fetch. It reports whether that gave another one.
func (j *Recording) settleBase(ctx context.Context) (changed bool) {
	before := j.originWithBase().Base
	if j.FindBase == nil || j.baseAtHand().isSure {
		return false
	}
	if found := j.FindBase(ctx); found != "" {
		j.Origin.Base = found
	}
	j.FindBase = nil
	return j.Origin.Base != before
}

// Base returns the commit that the job's change is based on, or "". In CI it fetches that commit if the clone lacks it.
func (j *Recording) Base(ctx context.Context) string {
	j.settleBase(ctx)
	base := j.Origin.Base
	if base == "" || j.Repo.Commit(ctx, base) != "" {
		return base
	}
	if !j.mayFetch() {
		return ""
	}
	return j.Repo.Fetch(ctx, base)
}

// mayFetch reports whether the clone is CI's. A person's is not fetched into unasked.
func (c Connection) mayFetch() bool { return ci.Platform(c.Env) != "" }

// askAtBase puts a question about a job's base commit with the ancestors that the clone has. If the answer wants more of
// them, and the clone is shallow, it fetches more and asks again.
func (c Connection) askAtBase(ctx context.Context, job result.Origin, ask func(api.AtBase) (wantsMore bool, _ error)) error {
	if !result.IsCommit(job.Base) {
		_, err := ask(api.AtBase{Origin: job})
		return err
	}

	lineage, isCutShort := c.Repo.Lineage(ctx, job.Base, api.MaxLineage)
	wantsMore, err := ask(api.AtBase{Origin: job, Lineage: lineage})
	if err != nil || !wantsMore || !isCutShort || !c.mayFetch() {
		return err
	}

	const depth = 200
	if len(lineage) >= depth || !c.Repo.Deepen(ctx, fmt.Sprint("--depth=", depth), job.Base) {
		return nil
	}
	lineage, _ = c.Repo.Lineage(ctx, job.Base, api.MaxLineage)
	_, err = ask(api.AtBase{Origin: job, Lineage: lineage})
	return err
}
