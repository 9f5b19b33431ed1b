package history

import (
	"context"
	"slices"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/store"
)

// CompleteGuards completes a snapshot's guards for a job, from the default branch's trusted runs and the runs like its own.
// It reads only what had come when the snapshot was taken, so every shard of a run gets the same.
func (s Reader) CompleteGuards(ctx context.Context, name string, snapshot model.Snapshot, branch string, job JobKey) error {
	if !slices.ContainsFunc(snapshot.Rules, model.Rule.OnEvidence) {
		return nil
	}
	suite, _, err := s.store.Suite(ctx, name)
	if err != nil {
		return err
	}
	catalog, err := s.store.Catalog(ctx, name)
	if err != nil {
		return err
	}
	twins, guards := map[int]bool{}, map[int][]*rule.Evidence{}
	for _, q := range snapshot.Rules {
		if c := catalog.FirstIn(q.TestID, q.Project); c != nil && q.Facts != nil {
			twins[c.FirstInProject], guards[c.FirstInProject] = true, append(guards[c.FirstInProject], q.Facts)
		}
	}
	tests := NewTestSet(catalog, twins)
	q := store.Query{Suite: name, Since: snapshot.Taken.Add(-health.Window), ReceivedBy: snapshot.Taken, Headless: true}
	trunk, own := q, q
	trunk.Branch, trunk.Trusted = suite.Trunk(), true
	// Anyone can say that a run is of the default branch. So the two are weighed apart, and a job's own kind can only add objections.
	own.Branch, own.Branchless, own.Untrusted = branch, branch == "", branch == suite.Trunk()
	queries := []store.Query{trunk, own}
	if job.Trusted && own.Untrusted {
		queries = queries[:1]
	}
	for _, q := range queries {
		log, err := s.latest(ctx, q, tests, job)
		if err != nil {
			return err
		}
		for t, c := range tests.Tests {
			for _, guard := range guards[c.FirstInProject] {
				log.Weigh(guard, health.TestNumber(t), job.Variant, snapshot.Taken)
			}
		}
	}
	return nil
}

// executions counts them by test.
type executions struct{ all, inVariant []int }

func (e executions) add(run *health.Run, t health.TestNumber, outcome result.Outcome, inVariant bool) {
	if !run.Ran(t) {
		if e.all[t]++; inVariant {
			e.inVariant[t]++
		}
	}
	run.Add(t, &result.Result{Outcome: outcome})
}

// mostParts bounds each search for latest executions, which a test that no longer runs would take to the end.
const mostParts = 1000

// latest returns a log that has each test's last executions, and its last in a job's variant, before that job's own attempt.
func (s Reader) latest(ctx context.Context, q store.Query, tests TestSet, job JobKey) (*health.Log, error) {
	var runs []*health.Run
	type executionKey struct {
		run, variant string
		number       int
	}
	byExecution := map[executionKey]*health.Run{}
	index := s.AttemptIndex(q)
	seen := executions{make([]int, len(tests.Tests)), make([]int, len(tests.Tests))}
	// Reading one execution more than is needed takes in all the legs of the last that is.
	const inAll, inVariant = rule.LastExecutions + 1, 2
	read := func(counts []int, enough int) error {
		left, done := mostParts, func() bool { return !slices.ContainsFunc(counts, func(n int) bool { return n < enough }) }
		if done() {
			return nil
		}
		q.Expected = enough + 4 // it stops at the part after the last that it needs, and a few may lack a test
		for p, err := range s.store.Parts(ctx, q) {
			if left--; err != nil || left < 0 || done() {
				return err
			}
			q.Before = &p.Mark
			if job.has(p) {
				continue
			}
			number, err := index.NumberOf(ctx, p)
			if err != nil {
				return err
			}
			key := executionKey{p.Run, p.Variant, number}
			if byExecution[key] == nil {
				byExecution[key] = &health.Run{Variant: p.Variant, Started: p.Time()}
				runs = append(runs, byExecution[key])
			}
			run := byExecution[key]
			tests = tests.Only(func(t health.TestNumber) bool { return seen.all[t] < inAll || seen.inVariant[t] < inVariant })
			tests.Each(p, func(t health.TestNumber, span *store.Span, _ int) {
				if !span.Apart {
					seen.add(run, t, span.Outcome, p.Variant == job.Variant)
				}
			})
		}
		return nil
	}
	err := read(seen.all, inAll)
	if q.Variant = &job.Variant; err == nil {
		err = read(seen.inVariant, inVariant)
	}
	log := &health.Log{}
	for _, run := range slices.Backward(runs) {
		log.Add(run)
	}
	return log, err
}
