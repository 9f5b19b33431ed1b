package triage

import (
	"slices"
	"strconv"
)

// commandFailureChance is how sure a note's command should be to fail, where the subject fails only at a rate.
const commandFailureChance = 0.99

// mostShufflesForCommand is how many seeds are tried for a command that has to run tests against their usual order.
const mostShufflesForCommand = 8

// findCommand gives a finding the runner's own command for its conditions, and says how often to run that.
func (r *runbook) findCommand(finding *Finding) {
	if finding.Baseline.Failed == 0 {
		return
	}
	c := finding.Conditions
	tries := 1
	if !finding.Baseline.isCertain() {
		tries = runsToSee(finding.Baseline.Low, commandFailureChance)
	}

	// Rounds in one process are far quicker than as many starts, where the runner has a flag for them.
	if c.Rounds > 0 {
		c.Rounds = min(max(tries, c.Rounds), mostRounds)
		if finding.Command = r.trials.lab.Command(c); finding.Command != nil || r.note.Alone.Failed == 0 {
			return
		}
		c.Rounds = 0
	}

	for _, candidate := range withShuffles(c, finding.Baseline) {
		command := r.trials.lab.Command(candidate)
		if command == nil {
			return
		}
		if r.commandFails(command, candidate, tries) {
			finding.Command = command
			finding.Tries = tries
			return
		}
	}
}

// withShuffles returns some conditions, and then the same with each of a few seeds, if an order always makes them fail.
// Many runners have no flag for an order, but one of their shuffles of so few tests is likely to give it.
func withShuffles(c Conditions, baseline Tally) []Conditions {
	candidates := []Conditions{c}
	if len(c.Before) == 0 || c.Seed != "" || !baseline.isCertain() {
		return candidates
	}
	for seed := 1; seed <= mostShufflesForCommand; seed++ {
		c.Seed = strconv.Itoa(seed)
		candidates = append(candidates, c)
	}
	return candidates
}

// commandFails reports whether a command can be trusted to give some conditions. Where other tests, a second run
// or seeds take part, it might run them otherwise than a trial does, so it has to be seen to fail.
func (r *runbook) commandFails(command []string, c Conditions, tries int) bool {
	_, setsHashSeed := c.Seeds[HashSeed]
	runsOnlyTheSubject := !c.listsOthers() && !c.Twice
	if runsOnlyTheSubject && (len(c.Seeds) == 0 || setsHashSeed) {
		return true
	}
	if r.isUsualPair(c) {
		return true
	}
	c.Typed = command
	c.Fresh = true
	c.Within = r.share(measuringShare)
	var tally Tally
	r.trials.repeat("checking the command", c, &tally, min(tries, soloRuns), Observation.failed)
	return tally.Failed > 0
}

// isUsualPair reports whether some conditions only put before the subject one test of its own file or class, which
// usually runs before it. A runner that is told to pick those two gives that order by itself.
func (r *runbook) isUsualPair(c Conditions) bool {
	onlyPicksTests := len(c.After) == 0 && c.Seed == "" && len(c.Seeds) == 0 && c.Workers <= 1 && !c.Twice
	if !onlyPicksTests || len(c.Before) != 1 {
		return false
	}
	polluter := c.Before[0]
	return polluter.Scope == r.brief.Test.Scope && slices.ContainsFunc(r.suite.usual.Earlier, polluter.Is)
}
