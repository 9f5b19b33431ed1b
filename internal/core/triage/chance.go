package triage

import (
	"fmt"
	"maps"
	"slices"

	"sickbay/internal/core/result"
)

const (
	// fewSeeds is how many seeds of each source are tried early.
	fewSeeds = 4
	// A search goes on until so many seeds have failed, since verify sizes its runs by the share of seeds that do.
	failingSeedsWanted = 3
	// mostReplayedSeeds is how many failing seeds may fail to replay, before their source is cleared.
	mostReplayedSeeds = 2
	// runsToPin is how many runs a seed must fail, and another must pass, for a subject that also fails by itself.
	// Whatever its failure rate, chance does that less than once in 10,000 times.
	runsToPin = 7
)

// hiddenSources are the sources of chance that may be the same in every trial, however often it is repeated.
var hiddenSources = []Lever{IterationSeed, HashSeed}

// seeded returns the conditions that run the subject alone, with a seed for one source of chance.
func seeded(source Lever, seed int) Conditions {
	return Conditions{Workers: 1, Seeds: Seeds{source: seed}}
}

func (r *runbook) checkFewSeeds() { r.checkSeeds(fewSeeds) }

func (r *runbook) checkManySeeds() { r.checkSeeds(r.manySeeds()) }

// manySeeds returns the most seeds of a source to try with a process each.
func (r *runbook) manySeeds() int { return max(r.brief.Repeat, soloRuns) }

// checkSeeds tries the hidden sources of chance until each has had so many seeds.
func (r *runbook) checkSeeds(limit int) {
	// Go draws a new order for each range over a map, so repeats show all that seeds would, and need no slow build.
	if r.brief.Test.Style == result.StyleGo {
		return
	}
	for _, source := range hiddenSources {
		r.search(func() {
			r.trySeeds(source, limit, func(c Conditions, observed Observation) bool {
				if r.isSought(observed) {
					r.blameSeed(source, c, r.confirm("replaying a seed", c))
				}
				return !r.unexplained()
			})
		})
	}
}

// seedTally returns the count of the runs with one seed of a source after another.
func (r *runbook) seedTally(source Lever) *Tally {
	if r.seeds[source] == nil {
		r.seeds[source] = &Tally{}
	}
	return r.seeds[source]
}

// trySeeds runs the subject with the next seeds of a source, until it has had so many.
// It calls visit with each trial, and ends if that returns true.
func (r *runbook) trySeeds(source Lever, limit int, visit func(Conditions, Observation) bool) {
	if !r.trials.levers[source] {
		return
	}
	tally := r.seedTally(source)
	var series []Conditions
	for i := tally.Runs; i < limit; i++ {
		series = append(series, seeded(source, firstSeed+i))
	}
	r.sweep("seeds of "+source.describe(), series, tally, func(c Conditions, observed Observation) bool {
		return !observed.ran() || visit(c, observed)
	})
}

// replaySeeds tries seeds with which the subject is known to have failed.
func (r *runbook) replaySeeds(lead Conditions) {
	for _, source := range slices.Sorted(maps.Keys(lead.Seeds)) {
		if slices.Contains(hiddenSources, source) && r.unexplained() {
			c := seeded(source, lead.Seeds[source])
			r.blameSeed(source, c, r.compareWithAlone("replaying a seed", c, 1))
		}
	}
}

// blameSeed adds a finding if a comparison shows that a seed changes the subject's outcome.
func (r *runbook) blameSeed(source Lever, c Conditions, compared comparison) {
	if !compared.differs {
		return
	}
	finding := Finding{Class: Randomness, Source: source, Conditions: c, Baseline: compared.tally}
	finding.Summary = r.againstAlone(c, compared.tally)
	if r.seekingPass() {
		finding.Conditions = alone
		finding.Baseline = r.note.Alone
		if source == HashSeed {
			finding.Conditions = seeded(HashSeed, SteadyHashSeed)
		}
	}
	r.addFinding(finding, compared.example)

	r.note.Findings[len(r.note.Findings)-1].Spread = r.measureSpread(source)
}

// measureSpread tries further seeds of a source until a few have failed, and returns the tally of them all.
func (r *runbook) measureSpread(source Lever) Tally {
	tally := r.seedTally(source)
	isMeasured := func(Conditions, Observation) bool { return tally.Failed >= failingSeedsWanted }
	if tally.Failed < failingSeedsWanted && !r.hurried() {
		r.trySeeds(source, r.manySeeds(), isMeasured)
	}
	return *tally
}

// pinChance finds out whether a seed decides the outcome of a subject that fails at a rate, and adds a finding if so.
// The rate was measured with so many rounds in each process, which is 0 if it took a process for each run.
func (r *runbook) pinChance(natural Tally, rounds int) bool {
	for _, source := range []Lever{RandomSeed, IterationSeed} {
		if !r.trials.levers[source] {
			continue
		}
		failing, passing := r.sortSeeds(source, natural, rounds)
		if len(passing) == 0 {
			continue
		}
		for _, seed := range failing[:min(len(failing), mostReplayedSeeds)] {
			if r.pinSeed(source, seed, passing[0]) {
				return true
			}
		}
		if len(failing) > 0 {
			r.logOrder("No seed of %s decides the outcome: one that failed did not do so every time.", source.describe())
		}
		delete(r.seeds, source)
	}
	return false
}

// sortSeeds runs the subject with as many seeds of a source as its rate calls for, and returns those that failed and passed.
func (r *runbook) sortSeeds(source Lever, natural Tally, rounds int) (failing, passing []int) {
	tally := &Tally{}
	r.seeds[source] = tally
	// The rarer outcome is the one to wait for.
	limit := max(RunsFor(natural.Low), RunsFor(natural.inverted().Low), fewSeeds)
	timeIsUp := r.startShare(searchingShare)

	for tally.Runs < limit && (len(failing) < mostReplayedSeeds || len(passing) == 0) && !timeIsUp() {
		first := firstSeed + tally.Runs
		c := seeded(source, first)
		c.Rounds = rounds
		c.Within = r.share(measuringShare)
		observed := r.trials.once("seeds of "+source.describe(), c, tally)
		if !observed.ran() {
			break
		}
		for round, failed := range observed.outcomes(c) {
			if failed {
				failing = append(failing, first+round)
			} else {
				passing = append(passing, first+round)
			}
		}
	}
	return failing, passing
}

// pinSeed adds a finding if one seed makes the subject fail every time, and another makes it pass every time.
func (r *runbook) pinSeed(source Lever, failingSeed, passingSeed int) bool {
	failing, passing := seeded(source, failingSeed), seeded(source, passingSeed)
	var failed, passed Tally
	example := notRun
	for _, turn := range r.dice.Perm(2 * runsToPin) {
		if turn < runsToPin {
			example = r.trials.once("replaying a seed", failing, &failed)
		} else {
			r.trials.once("replaying a seed", passing, &passed)
		}
		if failed.passed() > 0 || passed.Failed > 0 {
			return false
		}
	}
	if failed.Runs < runsToPin || passed.Runs < runsToPin {
		return false
	}

	summary := fmt.Sprintf("It failed all %d runs %s, and passed all %d with the seed %d.",
		failed.Runs, failing, passed.Runs, passingSeed)
	r.addFinding(Finding{
		Class:      Randomness,
		Source:     source,
		Conditions: failing,
		Baseline:   failed,
		Spread:     *r.seeds[source],
		Summary:    summary,
	}, example)
	return true
}

// logSeeds says in the note how the subject did with the seeds that were tried.
func (r *runbook) logSeeds() {
	for _, source := range sourcesOfChance {
		if tally := r.seeds[source]; tally != nil && tally.Runs > 0 {
			sentence := fmt.Sprintf("It failed with %d of %d seeds of %s.", tally.Failed, tally.Runs, source.describe())
			r.note.SeedReplay = append(r.note.SeedReplay, sentence)
		}
	}
}
