package triage

import "slices"

// An overlap says whether trials of the subject may run at the same time.
type overlap int

const (
	overlapUntried overlap = iota
	overlapIsSafe
	overlapIsUnsafe
)

const (
	// fewestToOverlap is the length of the shortest series that repays setting up a second bench.
	fewestToOverlap = 16
	// shareOfSetUp is how many times the set-up of a second bench must fit into a search, to be repaid there.
	shareOfSetUp = 4
	// overlapProbes is how often trials must run together undisturbed, before a series may.
	overlapProbes = 2
)

// sweep runs the subject alone under each of a series of conditions, until visit returns true or the share of a
// search is used up. A long series uses idle cores. So what it shows is only a lead, to be confirmed by itself.
func (r *runbook) sweep(stage string, series []Conditions, tally *Tally, visit func(Conditions, Observation) bool) {
	timeIsUp := r.startShare(searchingShare)
	width := 1
	if len(series) >= fewestToOverlap {
		width = r.safeWidth()
	}

	for batch := range slices.Chunk(series, width) {
		for i, observed := range r.trials.together(batch) {
			tally.count(batch[i], observed)
			r.brief.Report(Progress{Stage: stage, Tally: *tally})
			if visit(batch[i], observed) {
				return
			}
		}
		if timeIsUp() {
			return
		}
	}
}

// safeWidth returns how many trials may run at once. Each has files of its own, but they share ports and databases.
// So the subject must first be seen to give its usual outcome beside itself.
func (r *runbook) safeWidth() int {
	lab, isWide := r.trials.lab.(WideLab)
	repaysSetUp := r.brief.SetUp*shareOfSetUp <= r.share(searchingShare)
	if !isWide || lab.Width() < 2 || r.seekingPass() || r.hurried() || !repaysSetUp {
		return 1
	}

	for probe := 0; probe < overlapProbes && r.overlap == overlapUntried; probe++ {
		for _, observed := range r.trials.together(slices.Repeat([]Conditions{alone}, lab.Width())) {
			if !observed.ran() || observed.failed() {
				r.overlap = overlapIsUnsafe
			}
		}
	}
	if r.overlap == overlapIsUnsafe {
		return 1
	}
	r.overlap = overlapIsSafe
	return lab.Width()
}

// together makes some trials at the same time, or one by itself. If the trials have stopped, it returns nothing.
func (t *trialRunner) together(batch []Conditions) []Observation {
	lab, isWide := t.lab.(WideLab)
	if !isWide || len(batch) == 1 {
		return []Observation{t.try(batch[0])}
	}
	if t.check(nil); t.stopped() {
		return nil
	}
	all, err := lab.TryTogether(t.ctx, batch)
	if t.check(err); t.stopped() {
		return nil
	}
	for i := range all {
		all[i] = t.record(batch[i], all[i])
	}
	return all
}
