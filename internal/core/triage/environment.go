package triage

import (
	"cmp"
	"fmt"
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

// checkEnvironment tries the settings that set failing runs apart, then the usual suspects, and then pressure.
// If none of them is the cause, it may still blame a difference that no trial can set.
func (r *runbook) checkEnvironment() {
	differences := r.rankDifferences()
	r.note.Differences = differences[:min(len(differences), mostDifferencesShown)]

	if r.trySettings(r.settingsToTry(differences), r.suiteRuns()) {
		return
	}
	if r.trySettings(usualSuspects, usualSuspectRuns) {
		return
	}
	if !r.seekingPass() && r.tryPressure() {
		return
	}
	if !r.trials.stopped() {
		r.blameUnsettable()
	}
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

// trySettings runs the subject with each setting in turn, until one changes its outcome. It reports whether one did.
func (r *runbook) trySettings(settings []setting, runsEach int) (found bool) {
	var harmless []string
	for _, s := range settings {
		c, possible := s.conditions()
		if !possible || !r.changesThisMachine(s, c) {
			continue
		}

		compared := r.compareWithAlone("4/5, "+c.String(), c, runsEach)
		if compared.differs {
			asHere, _ := setting{key: s.key, value: r.brief.Here[s.key]}.conditions()
			r.addEnvironmentFinding(c, compared.tally, asHere)
			found = true
			break
		}
		if !r.trials.stopped() {
			harmless = append(harmless, strings.TrimPrefix(c.String(), "alone, "))
		}
	}

	if len(harmless) > 0 {
		r.logEnvironment("These changed nothing: " + strings.Join(harmless, "; ") + ".")
	}
	return found
}

// changesThisMachine reports whether a setting's conditions differ from what the subject has had all along.
// A trial can take CPUs away, but cannot add any.
func (r *runbook) changesThisMachine(s setting, c Conditions) bool {
	if s.value == r.brief.Here[s.key] {
		return false
	}
	return c.CPUs == 0 || c.CPUs < leadingNumber(r.brief.Here["cpus"])
}

// tryPressure repeats the subject as a small, busy machine would run it: first alone, and then in its suite.
// It reports whether that made the subject fail.
func (r *runbook) tryPressure() bool {
	pressured := Conditions{Workers: 1, CPUs: 1, MiB: r.pressureMiB(), Load: true}
	if r.tryUnderPressure(pressured, r.suiteRuns()) {
		return true
	}

	pressured.Suite = true
	pressured.Workers = r.brief.Workers
	return r.tryUnderPressure(pressured, pressuredSuiteRuns)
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

// tryUnderPressure reports whether one kind of pressure makes the subject fail, and notes the result either way.
func (r *runbook) tryUnderPressure(c Conditions, runs int) bool {
	compared := r.compareWithAlone("4/5, "+c.String(), c, runs)
	if compared.differs {
		r.addEnvironmentFinding(c, compared.tally, c)
		return true
	}
	if !r.trials.stopped() {
		r.logEnvironment(fmt.Sprintf("Under pressure (%s) it failed %d of %d.", c, compared.tally.Failed, compared.tally.Runs))
	}
	return false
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
			})
			return
		}
	}
}

// addEnvironmentFinding adds the finding that the tried conditions change the subject's outcome, as a tally shows.
// A finding holds the conditions under which the subject fails. For a subject that always fails on this machine,
// those are asHere, which pin the setting to the value that this machine has.
func (r *runbook) addEnvironmentFinding(tried Conditions, tally Tally, asHere Conditions) {
	summary := fmt.Sprintf("It failed %d of %d runs %s, and %d of %d without that.",
		tally.Failed, tally.Runs, tried, r.note.Alone.Failed, r.note.Alone.Runs)

	finding := Finding{Class: Environment, Conditions: tried, Baseline: tally, Summary: summary}
	if r.seekingPass() {
		finding.Conditions = asHere
		finding.Baseline = r.note.Alone
	}
	r.addFinding(finding)
	r.logEnvironment(summary)
}

// logEnvironment adds a sentence to the note's account of the checks of the environment.
func (r *runbook) logEnvironment(sentence string) {
	r.note.Environment = append(r.note.Environment, sentence)
}
