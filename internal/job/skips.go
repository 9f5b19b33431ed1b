package job

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/skips"
)

// skipReruns is how often tests are run again in the hope that the quarantined ones among them pass.
const skipReruns = 2

// resolveDoubts blocks a part on each doubtful skip that no other run clears. It asks the cheapest
// witnesses first: the runs that confirming has made, then the history, and then reruns of its own.
func (j *job) resolveDoubts(ctx context.Context, part *result.Part, doubts []skips.Doubt) error {
	if len(doubts) == 0 {
		return nil
	}
	// A test that is quarantined itself could not have blocked, had it run.
	matches := rule.Match(j.Snapshot.Rules, part.Results)
	doubts = slices.DeleteFunc(doubts, func(d skips.Doubt) bool { return matches.Covers(d.Skip) })
	if j.blocksAlready(*part) {
		j.doubtsForHistory = doubts // A later execution of the command may yet pass what blocks this one.
		return nil
	}

	inquiry := &skips.Inquiry{Open: doubts}
	for _, results := range j.confirmingRuns {
		inquiry.Learn(results)
	}
	j.askHistory(ctx, inquiry)
	err := j.rerunDoubted(ctx, inquiry, *part, matches)
	if j.history == nil {
		j.doubtsForHistory = inquiry.Open
		inquiry.Open = nil
	}
	part.Errors = append(part.Errors, inquiry.Errors()...)
	return err
}

// resolveHandedDoubts blocks a part on each doubt that one of its executions has left for the history, unless that clears it.
func (j *job) resolveHandedDoubts(ctx context.Context, part *result.Part, doubts []skips.Doubt) {
	if len(doubts) == 0 || j.blocksAlready(*part) {
		return
	}
	inquiry := &skips.Inquiry{Open: doubts}
	j.askHistory(ctx, inquiry)
	part.Errors = append(part.Errors, inquiry.Errors()...)
}

func (j *job) blocksAlready(part result.Part) bool {
	return gate.Judge(part, j.Snapshot).Decision != gate.Pass
}

func (j *job) askHistory(ctx context.Context, inquiry *skips.Inquiry) {
	if j.history == nil {
		return
	}
	for _, cause := range inquiry.FirstCauses() {
		inquiry.LearnFromHistory(cause, j.history.RunsThatPassed(ctx, cause))
	}
}

// rerunDoubted runs the open doubts' tests again, for as long as that could still let the part pass.
func (j *job) rerunDoubted(ctx context.Context, inquiry *skips.Inquiry, part result.Part, matches *rule.Matches) error {
	if !j.can.experiment() {
		return nil
	}
	for range skipReruns {
		blocksAnyway := inquiry.FoundDependent() || j.anyCauseMustNotRun(inquiry.Open, matches)
		if blocksAnyway {
			return nil
		}
		for seed, doubts := range groupBySeed(inquiry.Open, part.Orderings) {
			j.Notify(fmt.Sprintf("running %s again after the tests before it, to see whether it skips when they pass",
				doubts[0].Skip))
			run, err := j.runInOrder(ctx, skips.Company(doubts, part.Report), seed)
			if err != nil {
				return err
			}
			if len(run.Errors) == 0 {
				inquiry.Learn(run.Results)
			}
		}
	}
	return nil
}

// anyCauseMustNotRun reports whether a skip rule forbids running one of the causes of some doubts.
func (j *job) anyCauseMustNotRun(doubts []skips.Doubt, matches *rule.Matches) bool {
	if j.IncludeSkipped {
		return false
	}
	for _, doubt := range doubts {
		for _, cause := range doubt.Causes {
			applied, _ := matches.For(cause)
			if cause.Withheld && applied != nil && applied.Action == rule.Skip {
				return true
			}
		}
	}
	return false
}

// groupBySeed sorts doubts by the seed that shuffled their tests, since a rerun can have only one.
func groupBySeed(doubts []skips.Doubt, orderings []result.Ordering) map[string][]skips.Doubt {
	groups := map[string][]skips.Doubt{}
	for _, doubt := range doubts {
		seed := seedOf(doubt.Skip, orderings)
		groups[seed] = append(groups[seed], doubt)
	}
	return groups
}

// seedOf returns the seed that shuffled a test's file, or "".
func seedOf(test *result.Result, orderings []result.Ordering) string {
	inSameFile := func(r *result.Result) bool { return r.Scope == test.Scope }
	for _, ordering := range orderings {
		for _, order := range ordering.Order {
			if slices.ContainsFunc(order, inSameFile) {
				return ordering.Seed
			}
		}
	}
	return ""
}
