package triage

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// mostDifferencesShown is the most differences between failing and passing runs that a note lists.
	mostDifferencesShown = 5
	// strongScore is the lowest score at which a difference is blamed without a trial.
	strongScore = 0.8
	// usualSuspectRuns is how often to try a setting that nothing points to.
	usualSuspectRuns = 1
	// pressuredSuiteRuns is how often to run the whole suite under pressure, which is the slowest trial of all.
	pressuredSuiteRuns = 2

	// Under pressure, memory is limited to a number of MiB between these two.
	leastPressureMiB = 512
	mostPressureMiB  = 2048
)

// checkDifferences tries the settings that set the history's failing runs apart.
func (r *runbook) checkDifferences() {
	differences := r.rankDifferences()
	r.note.Differences = differences[:min(len(differences), mostDifferencesShown)]
	r.trySettings(r.settingsToTry(r.note.Differences), replayRuns)
}

// checkUsualSettings tries the settings that tests most often depend on.
func (r *runbook) checkUsualSettings() {
	r.trySettings(usualSuspects, usualSuspectRuns)
}

// rankDifferences compares the history's failing and passing runs. This machine counts as one more run: a failing one
// if the subject always fails here, and otherwise a passing one.
func (r *runbook) rankDifferences() []Difference {
	here := []map[string]string{r.brief.Here}
	if r.seekingPass() {
		return Rank(slices.Concat(r.brief.Failing, here), r.brief.Passing)
	}
	return Rank(r.brief.Failing, slices.Concat(r.brief.Passing, here))
}

// settingsToTry returns, for each difference, the value that goes with the outcome sought.
func (r *runbook) settingsToTry(differences []Difference) []setting {
	var settings []setting
	for _, difference := range differences {
		value := difference.Failing
		if r.seekingPass() {
			value = difference.Passing
		}
		settings = append(settings, setting{key: difference.Key, value: value})
	}
	return settings
}

// trySettings runs the subject with each setting in turn, until one changes its outcome.
func (r *runbook) trySettings(settings []setting, runsEach int) {
	var harmless []string
	timeIsUp := r.startShare(measuringShare)
	for _, s := range settings {
		c, possible := s.conditions()
		if !possible || !r.changesThisMachine(s, c) || !r.unexplained() || timeIsUp() {
			continue
		}

		asHere, _ := setting{key: s.key, value: r.brief.Here[s.key]}.conditions()
		compared := r.compareWithAlone("settings: "+c.String(), c, runsEach)
		r.blameSetting(c, asHere, compared)
		if r.countSought(compared.tally).Failed == 0 && compared.tally.Runs > 0 {
			harmless = append(harmless, strings.TrimPrefix(c.String(), "alone, "))
		}
	}

	if len(harmless) > 0 {
		r.logEnvironment("These changed nothing: %s.", strings.Join(harmless, "; "))
	}
}

// changesThisMachine reports whether a setting's conditions differ from what the subject has had all along.
// A trial can take CPUs away, but cannot add any.
func (r *runbook) changesThisMachine(s setting, c Conditions) bool {
	if s.value == r.brief.Here[s.key] {
		return false
	}
	return c.CPUs == 0 || c.CPUs < leadingNumber(r.brief.Here["cpus"])
}

// checkPressure repeats the subject as a small, busy machine would run it: first alone, and then in its suite.
func (r *runbook) checkPressure() {
	if r.seekingPass() {
		return
	}
	small := Conditions{Workers: 1, MiB: r.pressureMiB()}
	busySuite := Conditions{Suite: true, Workers: r.brief.Workers, CPUs: 1, MiB: small.MiB, Load: true}
	busySuite.Within = r.share(measuringShare)

	r.search(r.checkLoad, func() { r.tryUnderPressure(small, usualSuspectRuns) })
	if !r.suite.isSlow {
		r.search(func() { r.tryUnderPressure(busySuite, pressuredSuiteRuns) })
	}
}

// pressureMiB returns the memory limit for trials under pressure: what the latest failing run had, within bounds.
func (r *runbook) pressureMiB() int {
	if len(r.brief.Failing) == 0 {
		return mostPressureMiB
	}
	latest := r.brief.Failing[0]
	memory := cmp.Or(leadingNumber(latest["memoryLimit"]), leadingNumber(latest["memory"]), mostPressureMiB)
	return max(min(memory, mostPressureMiB), leastPressureMiB)
}

// tryUnderPressure finds out whether one kind of pressure makes the subject fail, and notes the result either way.
func (r *runbook) tryUnderPressure(c Conditions, runs int) {
	compared := r.compareWithAlone(c.String(), c, runs)
	r.blameSetting(c, c, compared)
	if !compared.differs && compared.tally.Runs > 0 {
		r.logEnvironment("Under pressure (%s) it failed %d of %d.", c, compared.tally.Failed, compared.tally.Runs)
	}
}

// blameUnsettable blames the first difference that no trial can set, such as the operating system, if the history
// points to it strongly and the runs on this machine agree. The finding says that it is not confirmed.
func (r *runbook) blameUnsettable() {
	for _, difference := range r.note.Differences {
		_, settable := setting{key: difference.Key, value: difference.Failing}.conditions()
		strong := difference.Score >= strongScore && difference.With.exceeds(difference.Without)
		hasFailingValue := r.brief.Here[difference.Key] == difference.Failing
		failsHere := r.seekingPass()

		if !settable && strong && hasFailingValue == failsHere {
			r.addFinding(Finding{
				Class:      Environment,
				Conditions: alone,
				Summary:    difference.String() + ". That cannot be set here, so it is not confirmed.",
			}, notRun)
			return
		}
	}
}

// blameSetting adds a finding if a comparison shows that the tried conditions change the subject's outcome.
// A finding holds the conditions under which the subject fails. For a subject that always fails on this machine,
// those are asHere, which pin the setting to the value that this machine has.
func (r *runbook) blameSetting(tried, asHere Conditions, compared comparison) {
	if !compared.differs {
		return
	}
	finding := Finding{Class: Environment, Conditions: tried, Baseline: compared.tally}
	finding.Summary = r.againstAlone(tried, compared.tally)
	if _, isSeed := tried.Env[HashSeedVariable]; isSeed {
		finding.Class = Randomness
		finding.Source = HashSeed
	}
	if r.seekingPass() {
		finding.Conditions = asHere
		finding.Baseline = r.note.Alone
	}
	r.addFinding(finding, compared.example)
	r.logEnvironment("%s", finding.Summary)
}
