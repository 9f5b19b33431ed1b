package gate

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

// Runs sorts the parts of a CI run into its runs, one for each suite and variant, and keeps the parts that decide.
func Runs(parts []*RecordedPart) (runs [][]*RecordedPart) {
	positions := map[[2]string]int{}
	for _, e := range parts {
		key := [2]string{e.Origin.Suite, e.Origin.Variant}
		if _, seen := positions[key]; !seen {
			positions[key], runs = len(runs), append(runs, nil)
		}
		runs[positions[key]] = append(runs[positions[key]], e)
	}
	for i := range runs {
		runs[i] = Deciding(runs[i])
	}
	return runs
}

// JudgeRun returns the verdict on the deciding parts of one run. Each is judged by its own rules.
func JudgeRun(parts []*RecordedPart) Verdict { return JudgeRunOf(nil, parts) }

// JudgeRunOf does so for a run of a build, in all of whose variants a name must fit only one test.
func JudgeRunOf(build [][]*RecordedPart, parts []*RecordedPart) Verdict {
	whole := Verdict{Decision: Pass, Part: result.Part{Lane: parts[0].Lane}}
	for _, gap := range Gaps(parts) {
		whole.Block(KindIncomplete, "%s", gap)
	}
	allTests := sync.OnceValue(func() (all []*result.Result) {
		for _, e := range parts {
			all = append(all, e.Results...)
		}
		return append(all, testsOfOtherRuns(parts, build)...)
	})
	for _, e := range parts {
		if !e.Unfinished {
			share := judgeShare(e, allTests)
			whole.add(share, e.Name(), len(parts) > 1)
			if share.Decision == Pass {
				continue
			}
		}
		if why := whyNotReplaced(e, parts); why != "" && !slices.Contains(whole.Warnings, why) {
			whole.Warnings = append(whole.Warnings, why)
		}
	}
	whole.Results = distinct(whole.Results)
	whole.Counts = countExcused(whole)
	if ran := whole.Counts.Tests > whole.Counts.Skipped; !ran && whole.Decision == Pass && !slices.ContainsFunc(parts, spared) {
		whole.Block(KindNoTests, "no test ran in any shard of %s", cmp.Or(parts[0].Origin.Variant, "the run"))
	}
	return whole
}

// spared reports whether it was sickbay that left a part with nothing to run, or its runner's own word stands.
func spared(e *RecordedPart) bool {
	return e.Believed || e.Lane == result.LaneQuarantine || slices.ContainsFunc(e.Results, func(r *result.Result) bool { return r.Withheld })
}

// JudgeShare returns the verdict on one of a run's parts, as far as it can be had without the others.
func JudgeShare(e *RecordedPart) Verdict {
	return judgeShare(e, func() []*result.Result { return e.Results })
}

func judgeShare(e *RecordedPart, allTests func() []*result.Result) Verdict {
	part := e.Part
	// Only with the other shards in view can an empty one be told from an empty suite.
	part.MayBeEmpty = part.MayBeEmpty || e.Origin.Shard.Count > 0 && part.ExitCode != nil && *part.ExitCode == 0
	v := Judge(part, e.Snapshot)
	if len(v.Quarantined) > 0 && len(allTests()) > len(part.Results) { // a name may fit another part's test too
		v = judge(part, e.Snapshot, allTests())
	}
	return v
}

// Join returns the verdict on a CI run from those on its runs, which are keyed as Runs returns them.
func Join(runs [][]*RecordedPart, verdicts []Verdict) Verdict {
	whole := Verdict{Decision: Pass}
	for i, v := range verdicts {
		whole.add(v, runs[i][0].Origin.Variant, len(runs) > 1)
	}
	whole.RequireOneCommit(runs)
	whole.dropDeferred(slices.Concat(runs...))
	whole.Counts = countExcused(whole)
	if len(runs) == 0 {
		whole.Block(KindNoTests, "the run has no results").Advice = "Check its key and --suite-id, and that its jobs recorded to this history."
	} else if !slices.ContainsFunc(slices.Concat(runs...), func(e *RecordedPart) bool { return e.Lane != result.LaneQuarantine }) {
		whole.Block(KindIncomplete, "the run has no results outside the quarantine lane")
	}
	return whole
}

// dropDeferred forgets that a test was left out, if a quarantine lane has its result. That lane's job is usually another variant.
func (v *Verdict) dropDeferred(parts []*RecordedPart) {
	var ran result.Builder
	for _, e := range parts {
		for _, r := range e.Results {
			if e.Lane == result.LaneQuarantine && !r.Withheld {
				ran.Repeat(&result.Result{Test: r.Test, Project: r.Project})
			}
		}
	}
	deferred := func(r *result.Result) bool { return r.Withheld && ran.Find(r.Test, r.Project) != nil }
	v.Results = slices.DeleteFunc(v.Results, deferred)
	v.Quarantined = slices.DeleteFunc(v.Quarantined, func(q Quarantined) bool { return deferred(q.Result) })
}

// add takes in the verdict on a share. If named is set, its reasons say which.
func (v *Verdict) add(share Verdict, name string, named bool) {
	for _, r := range share.Reasons {
		if named && !strings.Contains(r.Message, name) {
			r.Message += " [" + name + "]"
		}
		v.Decision, v.Reasons = Block, append(v.Reasons, r)
	}
	if share.Excused() > 0 && (v.Excused() == 0 || share.Proof < v.Proof) {
		v.Proof = share.Proof // the weakest that a failure rests on
	}
	if share.Lane != v.Lane {
		v.Lane = ""
	}
	for _, warning := range share.Warnings {
		if !slices.Contains(v.Warnings, warning) {
			v.Warnings = append(v.Warnings, warning)
		}
	}
	v.Quarantined = append(v.Quarantined, share.Quarantined...)
	v.Results, v.Orderings = append(v.Results, share.Results...), append(v.Orderings, share.Orderings...)
}

// distinct returns one result for each test and project: the worst, as the two lanes both have a quarantined test.
func distinct(results []*result.Result) []*result.Result {
	var worst result.Builder
	for _, r := range slices.SortedStableFunc(slices.Values(results), func(a, b *result.Result) int { return cmp.Compare(a.Outcome, b.Outcome) }) {
		if worst.Find(r.Test, r.Project) == nil {
			worst.Repeat(r)
		}
	}
	return slices.DeleteFunc(results, func(r *result.Result) bool { return worst.Find(r.Test, r.Project) != r })
}

func countExcused(v Verdict) Counts {
	counts, excused := count(v.Results), map[*result.Result]bool{}
	for _, q := range v.Quarantined {
		excused[q.Result] = q.Result.Outcome == result.Failed
	}
	for _, r := range v.Results {
		if excused[r] {
			counts.Quarantined++
		}
	}
	return counts
}
