package job

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/skips"
	"sickbay/internal/job/runner"
)

// skipReruns is how often tests are run again in the hope that the quarantined ones among them pass.
const skipReruns = 2

// An inquiry is the doubtful skips of a run, and what has been found out about each.
type inquiry struct {
	// open are those of which no run has shown anything.
	open      []skips.Doubt
	dependent []skips.Doubt
}

// hear settles the doubts that another run of the same code bears on.
func (q *inquiry) hear(results []*result.Result) {
	if len(q.open) == 0 {
		return
	}
	witness := skips.NewWitness(results)
	q.open = slices.DeleteFunc(q.open, func(d skips.Doubt) bool {
		finding := witness.Shows(d)
		if finding == skips.Dependent {
			q.dependent = append(q.dependent, d)
		}
		return finding != skips.Nothing
	})
}

// recall clears the doubts about one cause by its earlier runs, of which the newest that bears on a doubt decides.
// A test that ran then stays in doubt, since it may have a new reason to skip, such as a service that is down today.
func (q *inquiry) recall(cause *result.Result, runs iter.Seq[[]*result.Result]) {
	unanswered := slices.DeleteFunc(slices.Clone(q.open), func(d skips.Doubt) bool { return d.Causes[0] != cause })
	cleared := map[*result.Result]bool{}
	for results := range runs {
		witness := skips.NewWitness(results)
		unanswered = slices.DeleteFunc(unanswered, func(d skips.Doubt) bool {
			finding := witness.Shows(d)
			cleared[d.Skip] = finding == skips.Independent
			return finding != skips.Nothing
		})
		if len(unanswered) == 0 {
			break
		}
	}
	q.open = slices.DeleteFunc(q.open, func(d skips.Doubt) bool { return cleared[d.Skip] })
}

func (q *inquiry) errors() (all []result.Error) {
	for _, d := range q.dependent {
		all = append(all, d.Error(skips.Dependent))
	}
	for _, d := range q.open {
		all = append(all, d.Error(skips.Nothing))
	}
	return all
}

// settleSkips blocks a part on each doubtful skip that no other run clears. It asks the cheapest
// witnesses first: the runs that confirming has made, then the history, and then reruns of its own.
func (s *session) settleSkips(ctx context.Context, part *result.Part, doubts []skips.Doubt) error {
	if len(doubts) == 0 || gate.Judge(*part, s.Snapshot).Decision != gate.Pass {
		return nil
	}
	// A test that is quarantined itself could not have blocked, had it run.
	matches := rule.Match(s.Snapshot.Rules, part.Results)
	q := &inquiry{open: slices.DeleteFunc(doubts, func(d skips.Doubt) bool { return matches.Covers(d.Skip) })}
	defer func() { part.Errors = append(part.Errors, q.errors()...) }()

	for _, results := range s.confirmingRuns {
		q.hear(results)
	}
	asked := map[*result.Result]bool{}
	for _, d := range slices.Clone(q.open) {
		if cause := d.Causes[0]; !asked[cause] {
			asked[cause] = true
			q.recall(cause, s.Record.RunsThatPassed(ctx, cause))
		}
	}
	for range skipReruns {
		if len(q.dependent) > 0 {
			break
		}
		if err := s.rerunSkips(ctx, q, *part, matches); err != nil {
			return err
		}
	}
	return nil
}

// rerunSkips runs the open doubts' tests again, in their company, unless a skip rule forbids running one of their causes.
func (s *session) rerunSkips(ctx context.Context, q *inquiry, part result.Part, matches *rule.Matches) error {
	mustNotRun := func(r *result.Result) bool {
		applied, _ := matches.For(r)
		return r.Withheld && applied != nil && applied.Action == rule.Skip && !s.IncludeSkipped
	}
	bySeed := map[string][]skips.Doubt{}
	for _, d := range q.open {
		if slices.ContainsFunc(d.Causes, mustNotRun) {
			return nil // it blocks, whatever becomes of the others
		}
		seed := seedOf(d.Skip, part.Sessions)
		bySeed[seed] = append(bySeed[seed], d)
	}
	for seed, doubts := range bySeed {
		s.Notify(fmt.Sprintf("running %s again after the tests before it, to see whether it skips when they pass", doubts[0].Skip))
		spec := s.inLane("", s.IncludeSkipped)
		spec.Only = skips.Company(doubts, part.Report)
		spec.Trial = &runner.Trial{Seed: seed, Workers: 1}
		run, err := s.aside(ctx, spec)
		if err != nil {
			return err
		}
		if len(run.Errors) == 0 {
			q.hear(run.Results)
		}
	}
	return nil
}

// seedOf returns the seed that shuffled a test's file, or "".
func seedOf(test *result.Result, sessions []result.Session) string {
	for _, session := range sessions {
		for _, order := range session.Order {
			if slices.ContainsFunc(order, func(r *result.Result) bool { return r.Scope == test.Scope }) {
				return session.Seed
			}
		}
	}
	return ""
}
