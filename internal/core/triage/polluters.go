package triage

import "slices"

// mostNamedPolluters bounds the size of a note, and the work of verifying a fix.
const mostNamedPolluters = 50

// findMorePolluters goes on until the subject passes after all the other tests. If time runs out first, the note says so.
func (r *runbook) findMorePolluters(first orderProof) {
	if r.leaksByLoading() {
		return // Any test of that file would do the same, and none of them is at fault.
	}
	r.note.MorePolluters = true
	timeIsUp := r.startShare(measuringShare)
	mustStop := func() bool { return timeIsUp() || r.surprised() || len(r.note.Findings) >= mostNamedPolluters }

	for !mustStop() {
		findingsBefore := len(r.note.Findings)
		if r.restIsHarmless(first, mustStop) {
			r.logOrder("Without that, it passed among the rest.")
			r.note.MorePolluters = !r.blameLoaders(mustStop) || r.suite.isSlow
			return
		}
		if len(r.note.Findings) == findingsBefore {
			return
		}
	}
}

// restIsHarmless runs the subject after all the tests that are not yet blamed, and reports whether they are shown to
// do it no harm. If they do some, it adds a finding for each polluter that it can name.
func (r *runbook) restIsHarmless(first orderProof, mustStop func() bool) bool {
	undo := r.leaksToUndo()
	orders := r.bothWays(r.unblamed())
	if len(undo) > 0 && len(orders) > 1 {
		orders = orders[:1] // With the leak undone after each test, none can hide what another did to it.
	}

	for _, order := range orders {
		c := after(order, "")
		c.Watch = true
		c.Undo = undo
		observed := r.firstFailureIn("after the rest", c, first.tally)
		if !observed.ran() || !r.blameChangers(first.class, observed.Changes, undo, mustStop) {
			return false
		}
		if observed.failed() {
			r.blameAnother(first, observed)
			return false
		}
	}
	// What no watcher sees may still be hidden by the tests around it, both ways.
	return len(undo) > 0 || r.blameSingly(first.class, r.unblamedNeighbours(), mustStop)
}

// blameLoaders tries the subject first, with each other file that changes a confirmed leak as it is loaded. In any other
// order a test may clean up after that. It reports whether it got through them all.
func (r *runbook) blameLoaders(mustStop func() bool) bool {
	var loaders refSet
	for _, change := range r.suite.changes {
		if !change.isByLoading() || !r.isConfirmedLeak(change.SharedState) || change.By.Scope == r.brief.Test.Scope {
			continue
		}
		unblamed := r.unblamed()
		i := slices.IndexFunc(unblamed, func(test Ref) bool { return test.Scope == change.By.Scope })
		if i < 0 || !loaders.add(change.By) {
			continue
		}
		if mustStop() {
			return false
		}
		first := Conditions{After: []Ref{unblamed[i]}, Workers: 1, Watch: true}
		if compared := r.tryFurther(first); compared.differs {
			r.addOrderFinding(OrderDependence, first, compared, first.After)
			r.nameLeaks(r.suite.proof)
		}
	}
	return true
}

// unblamed returns the other tests that no finding blames.
func (r *runbook) unblamed() []Ref {
	var blamed refSet
	for _, finding := range r.note.Findings {
		for _, culprit := range finding.Culprits {
			blamed.add(culprit)
		}
	}
	return slices.DeleteFunc(slices.Clone(r.suite.others), blamed.has)
}

// mostNeighbours is the size of the largest file or class whose tests are each tried as a further polluter.
const mostNeighbours = 30

// unblamedNeighbours returns the other tests of the first polluter's file or class, if those are few.
func (r *runbook) unblamedNeighbours() []Ref {
	scope := r.note.Findings[0].Culprits[0].Scope
	neighbours := slices.DeleteFunc(r.unblamed(), func(test Ref) bool { return test.Scope != scope })
	if len(neighbours) > mostNeighbours || len(neighbours) < 2 || r.hurried() {
		return nil
	}
	return neighbours
}

// firstFailureIn repeats some conditions as often as a polluter with a known tally would take to show.
// It returns the first trial that did not pass, or else the last.
func (r *runbook) firstFailureIn(stage string, c Conditions, known Tally) Observation {
	last := notRun
	r.trials.repeat(stage, c, &Tally{}, runsToShow(known), func(observed Observation) bool {
		last = observed
		return !observed.ran() || observed.failed()
	})
	return last
}

// blameChangers tries each test that changed a leaking state. It reports whether it got through them all.
func (r *runbook) blameChangers(class Class, changes []SharedStateChange, leaking []SharedState, mustStop func() bool) bool {
	var changers refSet
	for _, change := range changes {
		if slices.Contains(leaking, change.SharedState) {
			changers.add(change.By)
		}
	}
	suspects := slices.DeleteFunc(r.unblamed(), func(test Ref) bool { return !changers.has(test) })
	return r.blameSingly(class, suspects, mustStop)
}

// blameSingly adds a finding for each of some tests that makes the subject fail by itself.
// It reports whether it got through them all.
func (r *runbook) blameSingly(class Class, suspects []Ref, mustStop func() bool) bool {
	for _, suspect := range suspects {
		if mustStop() {
			return false
		}
		pair := after([]Ref{suspect}, "")
		pair.Watch = true
		if compared := r.tryFurther(pair); compared.differs {
			r.addOrderFinding(class, pair, compared, pair.Before)
			r.nameLeaks(r.suite.proof)
		}
	}
	return !r.trials.stopped()
}

// furtherRuns is how often a test must make the subject fail by a leak that is confirmed already.
const furtherRuns = 2

// tryFurther finds out whether one more test makes the subject fail. That takes less proof if it is seen to change
// state that is known to decide the outcome, and if the subject never fails alone.
func (r *runbook) tryFurther(pair Conditions) comparison {
	const stage = "further polluters"
	compared := comparison{}
	compared.example = r.trials.once(stage, pair, &compared.tally)
	if !compared.example.failed() {
		return compared
	}

	changes := r.changesBehind(orderProof{conditions: pair, comparison: compared})
	if slices.ContainsFunc(statesOf(changes), r.isConfirmedLeak) && r.note.Alone.Failed == 0 {
		r.trials.repeat(stage, pair.withoutInstruments(), &compared.tally, furtherRuns, func(Observation) bool { return false })
		compared.differs = compared.tally.Failed == furtherRuns
	}
	if compared.differs {
		return compared
	}
	return r.compareFrom(compared.tally, stage, pair, replayRuns)
}

// blameAnother looks for one more set of culprits among the unblamed tests that ran before a failure.
func (r *runbook) blameAnother(first orderProof, observed Observation) {
	var unblamed refSet
	for _, test := range r.unblamed() {
		unblamed.add(test)
	}
	suspects := slices.DeleteFunc(slices.Clone(observed.Earlier), func(test Ref) bool { return !unblamed.has(test) })
	if len(suspects) == 0 {
		return
	}
	r.suite.learn(observed)
	ranked := rankSuspects(after(suspects, ""), r.suspectsAmong(suspects, observed.Failures))
	if r.bisect(first.class, ranked, first.tally) {
		r.nameLeaks(r.suite.proof)
	}
}

// victimRuns is how often other tests must fail after the polluters, and pass without them, to count as victims.
const victimRuns = 2

// findVictims names the other tests that the first culprits make fail.
func (r *runbook) findVictims(first orderProof) {
	// Where the culprits come early and nothing else has failed, the suite has shown already that there are none.
	noneCanRemain := first.class == StateLeakage && !r.suite.othersFail
	if len(r.note.Leaks) == 0 || noneCanRemain || len(first.conditions.After) > 0 {
		return
	}

	victims := r.unblamed()
	for range victimRuns {
		polluted := r.runOthers(slices.Concat(first.conditions.Before, victims))
		victims = slices.DeleteFunc(victims, func(test Ref) bool { return !slices.ContainsFunc(polluted.OthersFailed, test.Is) })
		if len(victims) == 0 {
			return
		}
		clean := r.runOthers(victims)
		if !clean.ran() {
			return
		}
		victims = slices.DeleteFunc(victims, func(test Ref) bool { return slices.ContainsFunc(clean.OthersFailed, test.Is) })
	}

	for i, leak := range r.note.Leaks {
		if slices.Contains(names(first.conditions.Before), leak.Sites[0].Polluter) {
			r.note.Leaks[i].Victims = names(victims)
		}
	}
}

// runOthers runs some tests before the subject, for the sake of their own outcomes.
func (r *runbook) runOthers(tests []Ref) Observation {
	c := after(tests, "")
	c.Within = r.share(searchingShare)
	return r.trials.look("other victims", c)
}
