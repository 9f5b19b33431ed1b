package triage

// commandFailureChance is how sure a note's command should be to fail, where the subject fails only at a rate.
const commandFailureChance = 0.99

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

	command := r.trials.lab.Command(c)
	if command != nil && r.commandFails(command, c, tries) {
		finding.Command = command
		finding.Tries = tries
	}
}

// commandFails reports whether a command can be trusted to give some conditions. Where other tests or seeds take
// part, it might run them otherwise than a trial does, so it has to be seen to fail.
func (r *runbook) commandFails(command []string, c Conditions, tries int) bool {
	_, setsHashSeed := c.Seeds[HashSeed]
	if !c.listsOthers() && (len(c.Seeds) == 0 || setsHashSeed) {
		return true
	}
	c.Typed = command
	c.Fresh = true
	var tally Tally
	r.trials.repeat("checking the command", c, &tally, min(tries, soloRuns), Observation.failed)
	return tally.Failed > 0
}
