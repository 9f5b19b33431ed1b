package history

import (
	"context"
	"slices"

	"sickbay/internal/detect"
	"sickbay/internal/result"
	"sickbay/internal/rule"
	"sickbay/internal/store"
	"sickbay/internal/wire"
)

// giveProofs gives each rule that has a guard the proven flakes that its automation last saw.
func giveProofs(ctx context.Context, r store.Reader, suite wire.Suite, s *wire.Snapshot) error {
	if !slices.ContainsFunc(s.Rules, wire.Rule.OnEvidence) {
		return nil
	}
	watch, err := r.Watch(ctx, suite.ID)
	proofs := map[[3]string]detect.Proofs{}
	for _, a := range watch.Alarms {
		proofs[[3]string{a.Automation, a.ID, a.Project}] = a.Proofs
	}
	for i, q := range s.Rules {
		if a := suite.Automation(q.Automation); a != nil && q.OnEvidence() {
			s.Rules[i].Facts = a.Guard(proofs[[3]string{q.Automation, q.TestID, q.Project}], s.Taken)
		}
	}
	return err
}

// weigh completes a snapshot's guards for a job, from the default branch's trusted runs and its own branch's.
// It reads only what had come when the snapshot was taken, so every shard of a run gets the same.
func (s Service) weigh(ctx context.Context, name string, snapshot wire.Snapshot, branch, variant string) error {
	if !slices.ContainsFunc(snapshot.Rules, wire.Rule.OnEvidence) {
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
	q := store.Query{Suite: name, Since: snapshot.Taken.Add(-detect.Window), ReceivedBy: snapshot.Taken, Headless: true}
	for _, q.Branch = range slices.Compact([]string{suite.Trunk(), branch}) {
		// Anyone can say that a run is of the default branch. Another branch's runs can only add objections, to itself.
		q.Trusted, q.Branchless = q.Branch == suite.Trunk(), q.Branch == ""
		log, err := s.latest(ctx, q, tests, variant)
		if err != nil {
			return err
		}
		for t, c := range tests.Tests {
			for _, guard := range guards[c.Twin] {
				log.Weigh(guard, detect.Test(t), variant, snapshot.Taken)
			}
		}
	}
	return nil
}

// mostParts bounds each search for latest executions, which a test that no longer runs would take to the end.
const mostParts = 1000

// latest returns a log that has each test's last executions, and its last in a variant.
func (s Service) latest(ctx context.Context, q store.Query, tests roll, variant string) (*detect.Log, error) {
	var runs []*detect.Run
	seen, inVariant := make([]int, len(tests.Tests)), make([]int, len(tests.Tests))
	read := func(enough func() bool) error {
		for p, err := range s.Store.Parts(ctx, q) {
			if err != nil {
				return err
			}
			run := &detect.Run{Variant: p.Variant, Started: p.Time()}
			tests.each(p, func(t detect.Test, span *store.Span, _ int) {
				if span.Apart {
					return
				}
				if run.Add(t, &result.Result{Outcome: span.Outcome}); p.Variant == variant {
					inVariant[t]++
				}
				seen[t]++
			})
			if runs, q.Before = append(runs, run), &p.Mark; enough() || len(runs)%mostParts == 0 {
				break
			}
		}
		return nil
	}
	inEach := func() bool { return !slices.Contains(inVariant, 0) }
	err := read(func() bool { return !slices.ContainsFunc(seen, func(n int) bool { return n < rule.LastExecutions }) })
	if q.Variant = &variant; err == nil && !inEach() {
		err = read(inEach)
	}
	log := &detect.Log{}
	for _, run := range slices.Backward(runs) {
		log.Add(run)
	}
	return log, err
}
