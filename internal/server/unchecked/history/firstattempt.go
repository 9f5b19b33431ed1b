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
		queue := runQueue{waiting: map[runOfVariant][]*store.Part{}, yield: yield}
		for p, err := range r.store.Parts(ctx, query) {
			if err != nil {
				yield(datedPart{}, err)
				return
			}
			run := queue.add(p)
			if p.OpensRun && !queue.release(run, p.Time()) {
				return
			}
		}
		if err := r.releaseRest(ctx, query.Suite, &queue); err != nil {
			yield(datedPart{}, err)
		}
	}
}

// A runQueue holds parts back until the search reaches the first part of their run.
type runQueue struct {
	waiting map[runOfVariant][]*store.Part
	// met has the runs in the order in which the search met them.
	met   []runOfVariant
	yield func(datedPart, error) bool
}

// add holds a part back, and returns its run.
func (q *runQueue) add(p *store.Part) runOfVariant {
	run := runOfVariant{key: p.Run, variant: p.Variant}
	if len(q.waiting[run]) == 0 {
		q.met = append(q.met, run)
	}
	q.waiting[run] = append(q.waiting[run], p)
	return run
}

// release yields the parts of a run, and reports whether the reader wants more.
func (q *runQueue) release(run runOfVariant, started time.Time) bool {
	for _, p := range q.waiting[run] {
		if !q.yield(datedPart{part: p, runStarted: started}, nil) {
			return false
		}
	}
	delete(q.waiting, run)
	return true
}

// releaseRest releases the runs that started with a part which the search did not pick, such as an older one.
func (r Reader) releaseRest(ctx context.Context, suite string, queue *runQueue) error {
	for _, run := range queue.met {
		if len(queue.waiting[run]) == 0 {
			continue
		}
		parts, err := r.partsOf(ctx, suite, run.key, &run.variant)
		if err != nil {
			return err
		}
		if len(parts) > 0 && !queue.release(run, parts[0].Time()) {
			return nil
		}
	}
	return nil
}
