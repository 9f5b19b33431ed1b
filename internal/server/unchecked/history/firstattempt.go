package history

import (
	"context"
	"iter"
	"time"

	"sickbay/internal/server/store"
)

// started returns when the run's first attempt did.
func (r *Run) started() time.Time {
	started := r.Deciding[0].Time()
	if len(r.Replaced) > 0 && r.Replaced[0].Time().Before(started) {
		return r.Replaced[0].Time()
	}
	return started
}

// A datedPart is a part, and when the first attempt of its run started.
type datedPart struct {
	part       *store.Part
	runStarted time.Time
}

// partsByFirstAttempt yields a query's parts run by run, from the run that started last.
// So a re-run of an old commit comes after the runs of newer commits.
func (r Reader) partsByFirstAttempt(ctx context.Context, query store.Query) iter.Seq2[datedPart, error] {
	query.MarkOpeners = true
	return func(yield func(datedPart, error) bool) {
		// A part waits until the search reaches the first part of its run.
		waiting := map[runOfVariant][]*store.Part{}
		var met []runOfVariant
		yieldRun := func(run runOfVariant, started time.Time) bool {
			for _, p := range waiting[run] {
				if !yield(datedPart{part: p, runStarted: started}, nil) {
					return false
				}
			}
			delete(waiting, run)
			return true
		}

		for p, err := range r.store.Parts(ctx, query) {
			if err != nil {
				yield(datedPart{}, err)
				return
			}
			run := runOfVariant{key: p.Run, variant: p.Variant}
			if len(waiting[run]) == 0 {
				met = append(met, run)
			}
			waiting[run] = append(waiting[run], p)
			if p.OpensRun && !yieldRun(run, p.Time()) {
				return
			}
		}

		// The runs that are left started with a part that the query does not pick, such as an older one.
		for _, run := range met {
			if len(waiting[run]) == 0 {
				continue
			}
			parts, err := r.partsOf(ctx, query.Suite, run.key, &run.variant)
			if err != nil {
				yield(datedPart{}, err)
				return
			}
			if len(parts) > 0 && !yieldRun(run, parts[0].Time()) {
				return
			}
		}
	}
}
