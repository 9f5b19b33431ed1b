package triage

import (
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// mostUnconfirmedLeaks is how many of a polluter's changes a note lists, where no experiment could pick one out.
const mostUnconfirmedLeaks = 5

// mostNamedNeeds bounds the search for the states that one test needs from others.
const mostNamedNeeds = 8

// suspectsAmong returns those of some tests that were seen to change shared state, likeliest first. That is one whose
// change a failure speaks of, then one that is near the subject, and then one that ran late.
func (r *runbook) suspectsAmong(tests []Ref, failures []result.Failure) []Ref {
	text := textOf(failures)
	var changers, spokenOf refSet
	for _, change := range r.suite.changes {
		if change.isIdleImport(text) {
			continue
		}
		changers.add(change.By)
		if change.isNamedIn(text) {
			spokenOf.add(change.By)
		}
	}

	suspects := r.nearestLast(slices.DeleteFunc(slices.Clone(tests), func(test Ref) bool { return !changers.has(test) }))
	slices.Reverse(suspects)
	return withFirst(suspects, spokenOf.has)
}

// withFirst returns a list with the items that fit moved to its start. All else keeps its order.
func withFirst[T any](items []T, fits func(T) bool) []T {
	var first, rest []T
	for _, item := range items {
		if fits(item) {
			first = append(first, item)
		} else {
			rest = append(rest, item)
		}
	}
	return append(first, rest...)
}

// isNamedIn reports whether a text has the last part of a state's name.
func (s SharedState) isNamedIn(text string) bool {
	const shortestTellingName = 3
	name := path.Base(s.Name)
	if s.Kind != File {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return len(name) >= shortestTellingName && strings.Contains(text, name)
}

// isIdleImport reports whether a state is the import of a module that a failure's text does not quote, in full or by
// its last part. Tests import modules all the time, and a traceback names many, so only a quoted name is telling.
func (s SharedState) isIdleImport(text string) bool {
	isQuoted := func(name string) bool { return strings.Contains(text, "'"+name+"'") }
	return s.Kind == Import && !isQuoted(s.Name) && !isQuoted(s.Name[strings.LastIndex(s.Name, ".")+1:])
}

// nameLeaks finds the state by which some culprits change the subject's outcome, and adds it to the note.
func (r *runbook) nameLeaks(proof orderProof) {
	changes := r.changesBehind(proof)
	states := statesOf(changes)

	// A further polluter that changes a known leak needs no experiment of its own.
	known := slices.DeleteFunc(slices.Clone(states), func(s SharedState) bool { return !r.isConfirmedLeak(s) })
	if len(known) > 0 {
		r.addLeaks(known, changes, true)
		return
	}
	if needed := r.statesToUndo(proof, states); len(needed) > 0 {
		r.addLeaks(needed, changes, true)
		r.nameFurtherNeeds(proof, changes)
		return
	}
	if files := r.filesThatLast(proof); len(files) > 0 {
		r.addFileLeaks(proof, files, changes)
		return
	}

	// Putting all of these back has not helped, so only the failure's own words can still speak for one.
	if r.trials.levers[UndoChanges] && !r.trials.stopped() {
		text := r.failureText(proof)
		states = slices.DeleteFunc(states, func(s SharedState) bool { return !s.isNamedIn(text) })
	}
	r.addLeaks(states[:min(len(states), mostUnconfirmedLeaks)], changes, false)
}

// nameFurtherNeeds adds the other states that a subject needs. It fails without any one of them, so an experiment finds one.
func (r *runbook) nameFurtherNeeds(proof orderProof, changes []SharedStateChange) {
	for r.seekingPass() && len(r.note.Leaks) < mostNamedNeeds {
		needed := r.statesToUndo(proof, slices.DeleteFunc(statesOf(changes), r.isConfirmedLeak))
		if len(needed) == 0 {
			return
		}
		r.addLeaks(needed, changes, true)
	}
}

// changesBehind returns what the culprits, or the loading of their files, changed in a proof's watched trial.
// What the subject's failure speaks of comes first.
func (r *runbook) changesBehind(proof orderProof) []SharedStateChange {
	culprits := r.culpritsOf(proof.conditions)
	var changes []SharedStateChange
	for _, change := range proof.example.Changes {
		madeIt := func(culprit Ref) bool {
			if change.isByLoading() {
				return change.By.Scope == culprit.Scope && culprit.Scope != r.brief.Test.Scope
			}
			return change.By.Result().Within(culprit.Result().Test) || culprit.Result().Within(change.By.Result().Test)
		}
		if slices.ContainsFunc(culprits, madeIt) {
			changes = append(changes, change)
		}
	}

	text := r.failureText(proof)
	changes = slices.DeleteFunc(changes, func(change SharedStateChange) bool { return change.isIdleImport(text) })
	return withFirst(changes, func(change SharedStateChange) bool { return change.isNamedIn(text) })
}

// failureText returns the words of the subject's failure. If the proof is of a pass, those are the note's.
func (r *runbook) failureText(proof orderProof) string {
	return textOf(proof.example.Failures) + r.note.Failure.Message
}

// culpritsOf returns the tests that some conditions put in the subject's way. On a second run, that is the subject.
func (r *runbook) culpritsOf(c Conditions) []Ref {
	if c.Twice {
		return []Ref{r.brief.Test}
	}
	return c.others()
}

func statesOf(changes []SharedStateChange) []SharedState {
	var states []SharedState
	for _, change := range changes {
		if !slices.Contains(states, change.SharedState) {
			states = append(states, change.SharedState)
		}
	}
	return states
}

// statesToUndo returns a smallest set of states that, put back after each test, takes the culprits' effect away.
func (r *runbook) statesToUndo(proof orderProof, states []SharedState) []SharedState {
	if len(states) == 0 || !r.trials.levers[UndoChanges] {
		return nil
	}
	pick := func(ranks []int) (picked []SharedState) {
		for _, rank := range ranks {
			picked = append(picked, states[rank])
		}
		return picked
	}
	helps := func(ranks []int) bool {
		c := proof.conditions
		c.Watch = true
		c.Undo = pick(ranks)
		var tally Tally
		runs := runsToShow(r.countSought(proof.tally))
		r.trials.repeat("undoing what it changes", c, &tally, runs, r.isSought)
		return tally.Runs == runs && r.countSought(tally).Failed == 0
	}

	if !helps(withPrefix(nil, len(states))) {
		return nil
	}
	needed := pick(minimize(len(states), helps))
	if r.trials.stopped() && len(states) > 1 {
		return nil
	}
	return needed
}

// filesThatLast returns what the culprits leave on disk, if that is enough to change the outcome of a later process.
func (r *runbook) filesThatLast(proof orderProof) []string {
	if len(proof.conditions.After) > 0 {
		return nil
	}
	c := after(r.culpritsOf(proof.conditions), proof.conditions.Seed)
	c.Apart = true
	var files []string
	r.trials.repeat("in a later process", c, &Tally{}, runsToShow(r.countSought(proof.tally)), func(observed Observation) bool {
		if r.isSought(observed) {
			files = observed.Left
		}
		return len(files) > 0 || len(observed.Left) == 0
	})
	return files
}

// addFileLeaks adds the files that are likeliest to matter, among some that matter together.
func (r *runbook) addFileLeaks(proof orderProof, files []string, changes []SharedStateChange) {
	var states []SharedState
	for _, file := range files {
		state := SharedState{Kind: File, Name: file}
		states = append(states, state)
		if !slices.ContainsFunc(changes, func(change SharedStateChange) bool { return change.SharedState == state }) {
			changes = append(changes, changeWithin(state, changes, r.culpritsOf(proof.conditions)[0]))
		}
	}
	isSole := len(states) == 1

	text := r.failureText(proof)
	states = preferring(states, func(s SharedState) bool { return s.isNamedIn(text) })
	states = preferring(states, func(s SharedState) bool { return !slices.Contains(r.alone.left, s.Name) })
	r.addLeaks(states[:min(len(states), mostUnconfirmedLeaks)], changes, isSole)
}

// changeWithin returns a culprit's change of a file or folder, with the line of any watched change inside it.
func changeWithin(state SharedState, changes []SharedStateChange, culprit Ref) SharedStateChange {
	for _, change := range changes {
		if change.Kind == File && strings.HasPrefix(change.Name, strings.TrimSuffix(state.Name, "/")+"/") {
			change.SharedState = state
			return change
		}
	}
	return SharedStateChange{SharedState: state, By: culprit}
}

// preferring returns the states that fit, or all of them if none does.
func preferring(states []SharedState, fits func(SharedState) bool) []SharedState {
	if !slices.ContainsFunc(states, fits) {
		return states
	}
	return slices.DeleteFunc(states, func(s SharedState) bool { return !fits(s) })
}

// addLeaks adds some states to the note, each with the places at which it was changed.
func (r *runbook) addLeaks(states []SharedState, changes []SharedStateChange, confirmed bool) {
	for _, state := range states {
		i := slices.IndexFunc(r.note.Leaks, func(leak Leak) bool { return leak.SharedState == state })
		if i < 0 {
			i = len(r.note.Leaks)
			r.note.Leaks = append(r.note.Leaks, Leak{SharedState: state})
		}
		leak := &r.note.Leaks[i]
		leak.Confirmed = leak.Confirmed || confirmed

		for _, change := range changes {
			site := LeakSite{Polluter: change.By.name(), Loading: change.isByLoading(), File: change.File, Line: change.Line}
			isKnown := slices.ContainsFunc(leak.Sites, func(known LeakSite) bool { return known.Polluter == site.Polluter })
			if change.SharedState == state && !isKnown {
				leak.Sites = append(leak.Sites, site)
			}
		}
	}
}

func (r *runbook) isConfirmedLeak(state SharedState) bool {
	return slices.ContainsFunc(r.note.Leaks, func(leak Leak) bool { return leak.Confirmed && leak.SharedState == state })
}

// leaksToUndo returns the confirmed leaks that the runner's watcher sees, and can put back.
func (r *runbook) leaksToUndo() []SharedState {
	var states []SharedState
	for _, leak := range r.note.Leaks {
		if leak.Confirmed && leak.Kind != File {
			states = append(states, leak.SharedState)
		}
	}
	return states
}

// leaksByLoading reports whether the harm is shown to be done by the loading of a file, before any of its tests runs.
func (r *runbook) leaksByLoading() bool {
	return slices.ContainsFunc(r.note.Leaks, func(leak Leak) bool { return leak.Confirmed && leak.Sites[0].Loading })
}
