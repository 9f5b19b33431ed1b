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

// giveProofs gives each rule that has a guard the proven flakes that its automation last saw.
func giveProofs(ctx context.Context, r store.Reader, suite model.Suite, s *model.Snapshot) error {
	if !slices.ContainsFunc(s.Rules, model.Rule.OnEvidence) {
		return nil
	}
	alarms, err := r.Alarms(ctx, suite.ID)
	proofs := make(map[[3]string]health.Proofs, len(s.Rules))
	for i := range alarms {
		if a := &alarms[i]; a.Proofs.Signatures != nil || a.Proofs.Spotless {
			proofs[[3]string{a.Automation, a.ID, a.Project}] = a.Proofs
		}
	}
	for i, q := range s.Rules {
		if a := suite.Automation(q.Automation); a != nil && q.OnEvidence() {
			m := a.Monitor
			if m.Kind != health.ByEvidence { // the settings have changed, and the rule holds until they are evaluated
				m = health.Monitor{Kind: health.ByEvidence}.WithDefaults()
			}
			s.Rules[i].Facts = m.Guard(proofs[[3]string{q.Automation, q.TestID, q.Project}], s.Taken)
		}
	}
	return err
}

// weigh completes a snapshot's guards for a job, from the default branch's trusted runs and the runs like its own.
// It reads only what had come when the snapshot was taken, so every shard of a run gets the same.
func (s Service) weigh(ctx context.Context, name string, snapshot model.Snapshot, branch string, job attemptKey) error {
	if !slices.ContainsFunc(snapshot.Rules, model.Rule.OnEvidence) {
		return nil
	}
	suite, _, err := s.Store.Suite(ctx, name)
	if err != nil {
		return err
	}
	catalog, err := s.Store.Catalog(ctx, name)
	if err != nil {
		return err
	}
	twins, guards := map[int]bool{}, map[int][]*rule.Evidence{}
	for _, q := range snapshot.Rules {
		if c := catalog.In(q.TestID, q.Project); c != nil && q.Facts != nil {
			twins[c.Twin], guards[c.Twin] = true, append(guards[c.Twin], q.Facts)
		}
	}
	tests := newRoll(catalog, twins)
	q := store.Query{Suite: name, Since: snapshot.Taken.Add(-health.Window), ReceivedBy: snapshot.Taken, Headless: true}
	trunk, own := q, q
	trunk.Branch, trunk.Trusted = suite.Trunk(), true
	// Anyone can say that a run is of the default branch. So the two are weighed apart, and a job's own kind can only add objections.
	own.Branch, own.Branchless, own.Untrusted = branch, branch == "", branch == suite.Trunk()
	queries := []store.Query{trunk, own}
	if job.trusted && own.Untrusted {
		queries = queries[:1]
	}
	for _, q := range queries {
		log, err := s.latest(ctx, q, tests, job)
		if err != nil {
			return err
		}
		for t, c := range tests.Tests {
			for _, guard := range guards[c.Twin] {
				log.Weigh(guard, health.TestNumber(t), job.variant, snapshot.Taken)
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
func (s Service) latest(ctx context.Context, q store.Query, tests roll, job attemptKey) (*health.Log, error) {
	var runs []*health.Run
	type executionKey struct {
		run, variant string
		number       int
	}
	byExecution := map[executionKey]*health.Run{}
	index := executionIndex{store: s.Store, query: q, numbers: map[int64]int{}}
	seen := executions{make([]int, len(tests.Tests)), make([]int, len(tests.Tests))}
	// Reading one execution more than is needed takes in all the legs of the last that is.
	const inAll, inVariant = rule.LastExecutions + 1, 2
	read := func(counts []int, enough int) error {
		left, done := mostParts, func() bool { return !slices.ContainsFunc(counts, func(n int) bool { return n < enough }) }
		if done() {
			return nil
		}
		q.Expected = enough + 4 // it stops at the part after the last that it needs, and a few may lack a test
		for p, err := range s.Store.Parts(ctx, q) {
			if left--; err != nil || left < 0 || done() {
				return err
			}
			q.Before = &p.Mark
			if job.has(p) {
				continue
			}
			number, err := index.numberOf(ctx, p)
			if err != nil {
				return err
			}
			key := executionKey{p.Run, p.Variant, number}
			if byExecution[key] == nil {
				byExecution[key] = &health.Run{Variant: p.Variant, Started: p.Time()}
				runs = append(runs, byExecution[key])
			}
			run := byExecution[key]
			tests = tests.only(func(t health.TestNumber) bool { return seen.all[t] < inAll || seen.inVariant[t] < inVariant })
			tests.each(p, func(t health.TestNumber, span *store.Span, _ int) {
				if !span.Apart {
					seen.add(run, t, span.Outcome, p.Variant == job.variant)
				}
			})
		}
		return nil
	}
	err := read(seen.all, inAll)
	if q.Variant = &job.variant; err == nil {
		err = read(seen.inVariant, inVariant)
	}
	log := &health.Log{}
	for _, run := range slices.Backward(runs) {
		log.Add(run)
	}
	return log, err
}
