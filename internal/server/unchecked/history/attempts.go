package history

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// An JobKey names one attempt of a variant.
type JobKey struct {
	Run, Variant string
	Attempt      int
	Trusted      bool
}

// has reports whether a part is of this attempt.
func (k JobKey) has(p *store.Part) bool {
	return p.Run == k.Run && p.Variant == k.Variant && max(p.Attempt, 1) == max(k.Attempt, 1)
}

// attempts sorts parts, which are newest first, into the times that their tests were executed, oldest first.
// The gate says which parts are re-runs, so that one leg's pass never answers another's failure.
func attempts(parts []*store.Part) (all [][]*store.Part) {
	type runKey struct {
		run, variant, branch, commit string
		trusted                      bool
	}
	commitsOfBuild := map[string][]string{}
	for _, p := range parts {
		if commit := p.Head.Origin.Commit; !slices.Contains(commitsOfBuild[p.Run], commit) {
			commitsOfBuild[p.Run] = append(commitsOfBuild[p.Run], commit)
		}
	}
	runs := map[runKey][]*store.Part{}
	for _, p := range slices.Backward(parts) {
		p.Head.Origin.Commit = result.FullCommit(p.Head.Origin.Commit, slices.Values(commitsOfBuild[p.Run]))
		key := runKey{p.Run, p.Variant, p.Head.Origin.Branch, p.Head.Origin.Commit, p.Head.Trusted}
		runs[key] = append(runs[key], p)
	}
	for _, run := range runs {
		all = append(all, executionsOf(run)...)
	}
	slices.SortFunc(all, func(a, b []*store.Part) int {
		return cmp.Or(cmp.Compare(a[0].Started, b[0].Started), cmp.Compare(a[0].Seq, b[0].Seq))
	})
	return all
}

// executionsOf does so for the parts of one run, which are oldest first. It leaves out those that have no results yet.
func executionsOf(run []*store.Part) (executions [][]*store.Part) {
	if len(run) == 1 && !run[0].Head.Unfinished { // as in most of the thousands of runs behind a page
		return [][]*store.Part{run}
	}
	evidence := evidenceOf(run)
	stored := make(map[*gate.RecordedPart]*store.Part, len(run))
	for i, e := range evidence {
		stored[e] = run[i]
	}
	failed := func(e *gate.RecordedPart) bool { return stored[e].Head.Counts.Failed > 0 }
	for _, execution := range gate.Executions(evidence, failed) {
		var finished []*store.Part
		for _, e := range execution {
			if !e.Unfinished {
				finished = append(finished, stored[e])
			}
		}
		if len(finished) > 0 {
			executions = append(executions, finished)
		}
	}
	return executions
}

// An ExecutionIndex says which execution of its run a part is of, for a reader that meets parts newest first and without their heads.
type ExecutionIndex struct {
	store *store.Store
	// query picks the parts that the reader sees.
	query store.Query
	// numbers holds, by sequence number, the parts of the runs that have had a re-run. All others are of their first execution.
	numbers map[int64]int
}

func (x ExecutionIndex) NumberOf(ctx context.Context, p *store.Part) (int, error) {
	if number, known := x.numbers[p.Seq]; known || p.Attempt <= 1 {
		return number, nil
	}
	query := x.query
	query.Run, query.Variant, query.Headless = p.Run, &p.Variant, false
	var run []*store.Part
	for sibling, err := range x.store.Parts(ctx, query) {
		if err != nil {
			return 0, err
		}
		run = append(run, sibling)
	}
	slices.Reverse(run)
	for number, execution := range executionsOf(run) {
		for _, sibling := range execution {
			x.numbers[sibling.Seq] = number
		}
	}
	return x.numbers[p.Seq], nil
}

// attemptsCutShort returns the attempts in which a job never ended, or ended on something other than its tests.
func attemptsCutShort(parts []*store.Part) map[JobKey]bool {
	showsDeath := func(kind gate.ReasonKind) bool {
		return kind == gate.KindInterrupted || kind == gate.KindOutside || kind == gate.KindExitCode || kind == gate.KindNoTests
	}
	cutShort := map[JobKey]bool{}
	for _, p := range parts {
		if p.Head.Unfinished || slices.ContainsFunc(p.Head.Reasons, showsDeath) {
			cutShort[attemptOf(p)] = true
		}
	}
	return cutShort
}

func attemptOf(p *store.Part) JobKey {
	return JobKey{Run: p.Run, Variant: p.Variant, Attempt: p.Attempt}
}

// add takes in the parts of one attempt.
func (t *Timeline) add(parts []*store.Part, trunk string, cutShort map[JobKey]bool) {
	head := parts[0].Head
	own, apart := health.NewRun(head.Origin, trunk), health.NewRun(head.Origin, trunk)
	var whole census
	for _, p := range parts {
		own.CutShort = own.CutShort || cutShort[attemptOf(p)]
		c := takeCensus(p)
		t.addPart(p, c, own, apart)
		whole.ran, whole.failed = whole.ran+c.ran, whole.failed+c.failed
		// A job that is cancelled fails the tests that it cuts short.
		own.Outage = own.Outage || health.IsOutage(c.failed, c.ran) || slices.Contains(p.Head.Reasons, gate.KindInterrupted)
	}
	if own.Outage = own.Outage || health.IsOutage(whole.failed, whole.ran); head.Trusted {
		if t.Runs = append(t.Runs, own); apart.Apart {
			t.Runs = append(t.Runs, apart)
		}
	}
}

func (t *Timeline) addPart(p *store.Part, counts census, own, apart *health.Run) {
	t.Each(p, func(test health.TestNumber, s *store.Span, position int) {
		run := own
		if s.Apart {
			run, apart.Apart = apart, true
		}
		if run.Ran(test) {
			run.AddLeg(test)
		}
		if s.Outcome == result.Passed {
			run.Pass(test)
			return
		}
		f := p.FailureAt(position)
		if f.BySubtests { // which are the evidence
			return
		}
		run.Fail(health.FailedTest{Test: test, Signatures: f.Signatures, Hard: s.Outcome == result.Failed})
		if !t.lossesSince.IsZero() && !run.Started.Before(t.lossesSince) {
			t.Losses[test] = append(t.Losses[test], counts.loss(p, s, f))
		}
	})
}

// A census counts a part's results, without those that are muted outright, and the Go tests that only failed with their subtests.
type census struct{ ran, failed, blocking int }

func takeCensus(p *store.Part) (c census) {
	for i := range p.Spans {
		s := &p.Spans[i]
		if s.Outcome == result.Passed && s.Rule == "" {
			c.ran += s.To - s.From
		}
		for position := s.Position; s.Outcome < result.Passed && position < s.Position+s.To-s.From; position++ {
			if f := p.FailureAt(position); !f.BySubtests && (s.Rule == "" || f.OnEvidence) {
				if c.ran, c.failed = c.ran+1, c.failed+1; blocks(s) {
					c.blocking++
				}
			}
		}
	}
	return c
}

func blocks(s *store.Span) bool { return s.Outcome == result.Failed && s.Rule == "" }

func (c census) loss(p *store.Part, s *store.Span, f store.FailureDigest) Loss {
	if blocks(s) {
		return Loss{f.Signatures[0], p.Run, p.Head.Micros / int64(max(c.blocking, 1))}
	}
	return Loss{Signature: f.Signatures[0], Micros: f.Micros}
}

// Executions returns an index for a reader of the parts that a query picks.
func (s Reader) Executions(q store.Query) ExecutionIndex {
	return ExecutionIndex{store: s.store, query: q, numbers: map[int64]int{}}
}
