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
func (r Reader) CompleteGuards(ctx context.Context, name string, snapshot model.Snapshot, branch string, job JobKey) error {
	if !slices.ContainsFunc(snapshot.Rules, model.Rule.OnEvidence) {
		return nil
	}
	suite, _, err := r.store.Suite(ctx, name)
	if err != nil {
		return err
	}

	// The guards are changed only once all is read, since the reading may have to start again.
	var guarded guardedTests
	var logs []*health.Log
	err = store.UntilConsistent(ctx, func(ctx context.Context) error {
		catalog, err := r.store.Catalog(ctx, name)
		if err != nil {
			return err
		}
		guarded = findGuarded(catalog, snapshot.Rules)
		logs = nil
		for _, query := range guardQueries(suite, snapshot, branch, job) {
			log, err := r.latestExecutions(ctx, query, guarded.tests, job)
			if err != nil {
				return err
			}
			logs = append(logs, log)
		}
		return nil
	})
	if err != nil {
		return err
	}

	for _, log := range logs {
		for test, first := range guarded.tests.Tests {
			for _, guard := range guarded.guards[first.FirstInProject] {
				log.CompleteGuard(guard, health.TestNumber(test), job.Variant, snapshot.Taken)
			}
		}
	}
	return nil
}

// guardedTests are the tests whose rules have guards, and those guards by FirstInProject.
type guardedTests struct {
	tests  TestSet
	guards map[int][]*rule.Evidence
}

func findGuarded(catalog store.Catalog, rules []model.Rule) guardedTests {
	picked := map[int]bool{}
	guards := map[int][]*rule.Evidence{}
	for _, r := range rules {
		if first := catalog.FirstIn(r.TestID, r.Project); first != nil && r.Facts != nil {
			picked[first.FirstInProject] = true
			guards[first.FirstInProject] = append(guards[first.FirstInProject], r.Facts)
		}
	}
	return guardedTests{tests: NewTestSet(catalog, picked), guards: guards}
}

// guardQueries picks the trunk's trusted parts, and the parts like a job's own.
// Anyone can say that a run is of the default branch. So the two are weighed apart, and a job's own kind can only add objections.
func guardQueries(suite model.Suite, snapshot model.Snapshot, branch string, job JobKey) []store.Query {
	recent := store.Query{Suite: suite.ID, Since: snapshot.Taken.Add(-health.Window), ReceivedBy: snapshot.Taken, Headless: true}

	trunk := recent
	trunk.Branch = suite.Trunk()
	trunk.Trusted = true
	claimsTrunk := branch == suite.Trunk()
	if claimsTrunk && job.Trusted {
		return []store.Query{trunk}
	}

	own := recent
	own.Branch = branch
	own.Branchless = branch == ""
	own.Untrusted = claimsTrunk
	return []store.Query{trunk, own}
}

// mostParts bounds each search for latest executions, which a test that no longer runs would take to the end.
const mostParts = 1000

// A search reads one execution more than a guard needs, which takes in all the legs of the last that it does need.
const (
	wantedInAll     = rule.LastExecutions + 1
	wantedInVariant = 2
)

// latestExecutions returns a log of each test's last executions, and its last in a job's variant, before the job's own attempt.
func (r Reader) latestExecutions(ctx context.Context, query store.Query, tests TestSet, job JobKey) (*health.Log, error) {
	search := executionSearch{
		store:         r.store,
		query:         query,
		index:         r.AttemptIndex(query),
		job:           job,
		tests:         tests,
		seenInAll:     make([]int, len(tests.Tests)),
		seenInVariant: make([]int, len(tests.Tests)),
		byAttempt:     map[numberedAttempt]*health.Run{},
	}
	if err := search.readUntil(ctx, search.seenInAll, wantedInAll); err != nil {
		return nil, err
	}
	search.query.Variant = &job.Variant
	if err := search.readUntil(ctx, search.seenInVariant, wantedInVariant); err != nil {
		return nil, err
	}

	log := &health.Log{}
	for _, run := range slices.Backward(search.runs) {
		log.Add(run)
	}
	return log, nil
}

// An executionSearch reads parts, newest first, until it has enough executions of some tests.
type executionSearch struct {
	store *store.Store
	// query moves past each part that is read.
	query store.Query
	index AttemptIndex
	job   JobKey
	// tests are those that still need more executions.
	tests TestSet
	// seenInAll and seenInVariant count executions by test.
	seenInAll, seenInVariant []int

	// runs has one for each attempt, newest first.
	runs      []*health.Run
	byAttempt map[numberedAttempt]*health.Run
}

type numberedAttempt struct {
	run, variant string
	number       int
}

// readUntil reads on until each of some counts has reached a number.
func (s *executionSearch) readUntil(ctx context.Context, counts []int, enough int) error {
	isShort := func(count int) bool { return count < enough }
	if !slices.ContainsFunc(counts, isShort) {
		return nil
	}

	const spareParts = 4 // It stops at the part after the last that it needs, and a few may lack a test.
	s.query.Expected = enough + spareParts
	read := 0
	for p, err := range s.store.Parts(ctx, s.query) {
		if err != nil {
			return err
		}
		if read == mostParts || !slices.ContainsFunc(counts, isShort) {
			break
		}
		read++
		s.query.Before = &p.Mark
		if s.job.has(p) {
			continue
		}
		if err := s.add(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// add takes in a part's executions of the tests that need more. One that ran apart from its suite does not count.
func (s *executionSearch) add(ctx context.Context, p *store.Part) error {
	number, err := s.index.NumberOf(ctx, p)
	if err != nil {
		return err
	}
	attempt := numberedAttempt{run: p.Run, variant: p.Variant, number: number}
	run := s.byAttempt[attempt]
	if run == nil {
		run = &health.Run{Variant: p.Variant, Started: p.Time()}
		s.byAttempt[attempt] = run
		s.runs = append(s.runs, run)
	}

	s.tests = s.tests.Only(func(test health.TestNumber) bool {
		return s.seenInAll[test] < wantedInAll || s.seenInVariant[test] < wantedInVariant
	})
	inVariant := p.Variant == s.job.Variant
	s.tests.Each(p, func(test health.TestNumber, span *store.Span, _ int) {
		if span.Apart {
			return
		}
		if !run.Ran(test) {
			s.seenInAll[test]++
			if inVariant {
				s.seenInVariant[test]++
			}
		}
		run.Add(test, &result.Result{Outcome: span.Outcome})
	})
	return nil
}
