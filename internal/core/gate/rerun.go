package gate

import (
	"maps"
	"slices"

	"sickbay/internal/core/result"
)

// This file is the one home of the decision whether a part replaces another.
//
// That takes proof of a re-run: a higher attempt, from CI's counter or from --attempt, of the same job.
// Without it both parts count, because the later one may be another leg of a matrix.

func attemptOf(e *RecordedPart) int { return e.Origin.AttemptNumber() }
func stepOf(e *RecordedPart) string { return e.Origin.Step }

// Deciding returns those of one run's parts that no re-run has replaced.
func Deciding(parts []*RecordedPart) (deciding []*RecordedPart) {
	replacedIn := replacements(parts)
	for _, e := range parts {
		if _, replaced := replacedIn[e]; !replaced {
			deciding = append(deciding, e)
		}
	}
	return deciding
}

// ComparesTests reports whether Deciding and Executions need the results of a run's parts, and not only their origins.
func ComparesTests(parts []*RecordedPart) bool {
	return spansAttempts(parts) && len(groupBy(parts, stepOf)) > 1
}

// Executions sorts the parts of one run into the times that its tests were executed, oldest first.
//
// The shards, steps and legs of an attempt are one execution. A re-run starts the next only if it leaves
// no failed part standing beside it. Otherwise its pass would seem to answer the failure of another leg.
func Executions(parts []*RecordedPart, failed func(*RecordedPart) bool) (executions [][]*RecordedPart) {
	if !spansAttempts(parts) {
		return [][]*RecordedPart{parts}
	}
	replacedIn := replacements(parts)
	// An execution is known by the attempt that started it. The first has 0, whatever attempts its shards name.
	startedIn := map[*RecordedPart]int{}
	for _, neighbours := range groupBy(parts, (*RecordedPart).place) {
		current := 0
		byAttempt := groupBy(neighbours, attemptOf)
		for _, attempt := range slices.Sorted(maps.Keys(byAttempt)) {
			replacesSome := slices.ContainsFunc(neighbours, func(e *RecordedPart) bool { return replacedIn[e] == attempt })
			leavesFailure := slices.ContainsFunc(neighbours, func(e *RecordedPart) bool {
				when, replaced := replacedIn[e]
				return attemptOf(e) < attempt && failed(e) && (!replaced || when > attempt)
			})
			if replacesSome && !leavesFailure {
				current = attempt
			}
			for _, e := range byAttempt[attempt] {
				startedIn[e] = current
			}
		}
	}
	byStart := groupBy(parts, func(e *RecordedPart) int { return startedIn[e] })
	for _, attempt := range slices.Sorted(maps.Keys(byStart)) {
		executions = append(executions, byStart[attempt])
	}
	return executions
}

func spansAttempts(parts []*RecordedPart) bool {
	return slices.ContainsFunc(parts, func(e *RecordedPart) bool { return attemptOf(e) != attemptOf(parts[0]) })
}

// replacements returns, for each part of a run that was replaced, the first attempt that did so.
func replacements(parts []*RecordedPart) map[*RecordedPart]int {
	if !spansAttempts(parts) { // as in most of the thousands of runs behind a page
		return nil
	}
	replacedIn := map[*RecordedPart]int{}
	for _, alike := range lookalikes(parts) {
		byAttempt := groupBy(alike, attemptOf)
		for _, attempt := range slices.Sorted(maps.Keys(byAttempt)) {
			reruns := possibleReruns(alike, byAttempt[attempt])
			for e := range reruns {
				if _, already := replacedIn[e]; !already && len(reruns[e]) >= countRivals(e, reruns) {
					replacedIn[e] = attempt
				}
			}
		}
	}
	return replacedIn
}

// lookalikes sorts the parts of a run into groups, such that a re-run is in the group of the part that it repeats.
func lookalikes(parts []*RecordedPart) [][]*RecordedPart {
	type key struct {
		place
		run, code, job string
	}
	byJob := groupBy(parts, func(e *RecordedPart) string { return e.Origin.Job })
	codeOf := codeAmong(parts)
	groups := groupBy(parts, func(e *RecordedPart) key {
		k := key{place: e.place(), run: e.Origin.Run, code: codeOf(e)}
		// Most platforms give a re-run a new ID. One that is kept, as in bktec's rounds, tells its job from all others.
		if spansAttempts(byJob[e.Origin.Job]) {
			k.job = e.Origin.Job
		}
		return k
	})
	return slices.Collect(maps.Values(groups))
}

// possibleReruns returns, for each of some lookalikes, the parts of one later attempt that could be its re-run.
func possibleReruns(alike, attempt []*RecordedPart) map[*RecordedPart][]*RecordedPart {
	reruns := map[*RecordedPart][]*RecordedPart{}
	for _, earlier := range alike {
		for _, later := range attempt {
			if mayReplace(later, earlier) && doesTheWorkOf(later, earlier, alike) {
				reruns[earlier] = append(reruns[earlier], later)
			}
		}
	}
	return reruns
}

// countRivals returns how many jobs, with a part's own, compete for the re-runs that could be that part's.
//
// Matrix legs that differ in nothing that sickbay can see are rivals. A re-run of one could be of any,
// so none is replaced until there are as many re-runs as any one attempt had legs.
func countRivals(e *RecordedPart, reruns map[*RecordedPart][]*RecordedPart) int {
	var rivals []*RecordedPart
	for other, ofOther := range reruns {
		hasOneOfItsOwn := slices.ContainsFunc(ofOther, func(rerun *RecordedPart) bool { return !slices.Contains(reruns[e], rerun) })
		if !hasOneOfItsOwn {
			rivals = append(rivals, other)
		}
	}
	return sizeOfLargest(groupBy(rivals, attemptOf))
}

// mayReplace reports whether one part is proven to be later than another, and has the right to stand for it.
func mayReplace(later, earlier *RecordedPart) bool {
	if earlier.Trusted && !later.Trusted {
		return false
	}
	// A part that names no attempt is taken for the first, but not if it came after the re-run.
	if earlier.Origin.Attempt == 0 && later.Origin.Started.Before(earlier.Origin.Started) {
		return false
	}
	return attemptOf(later) > attemptOf(earlier)
}

// doesTheWorkOf reports whether a later part is of the same step as an earlier one.
// A command line may hold the number of its attempt, so where the commands differ, the tests have to show it.
func doesTheWorkOf(later, earlier *RecordedPart, alike []*RecordedPart) bool {
	if stepOf(later) == stepOf(earlier) {
		return true
	}
	if len(earlier.Results) == 0 || ranSideBySide(stepOf(later), stepOf(earlier), alike) {
		return false
	}
	return repeats(later, earlier)
}

// ranSideBySide reports whether some attempt has both of two commands, which shows that they are different steps.
func ranSideBySide(step, otherStep string, parts []*RecordedPart) bool {
	hasStep := map[int]bool{}
	for _, e := range parts {
		if stepOf(e) == step {
			hasStep[attemptOf(e)] = true
		}
	}
	return slices.ContainsFunc(parts, func(e *RecordedPart) bool { return stepOf(e) == otherStep && hasStep[attemptOf(e)] })
}

// repeats reports whether a later part ran all of an earlier one's tests again. Only a rule may skip one that failed.
func repeats(later, earlier *RecordedPart) bool {
	var ran result.Builder
	for _, r := range later.Results {
		ran.Repeat(&result.Result{Test: r.Test, Project: r.Project, Outcome: r.Outcome, Withheld: r.Withheld})
	}
	for _, r := range earlier.Results {
		again := ran.Find(r.Test, r.Project)
		if again == nil {
			return false
		}
		if r.Outcome == result.Failed && again.Outcome == result.Skipped && !again.Withheld {
			return false
		}
	}
	return true
}

// whyNotReplaced says why a part still decides beside what a person may take for its re-run, or returns "".
func whyNotReplaced(e *RecordedPart, deciding []*RecordedPart) string {
	codeOf := codeAmong(deciding)
	for _, other := range deciding {
		if other == e || other.place() != e.place() {
			continue
		}
		sameStep := stepOf(other) == stepOf(e)
		sameTests := len(e.Results) > 0 && repeats(other, e)
		isLater := attemptOf(other) > attemptOf(e)
		switch {
		case !isLater && (sameStep || sameTests):
			return "several parts have the same variant, and nothing proves that one is a re-run of another, so all count; " +
				"give a re-run a higher --attempt, and each matrix leg its own --variant"
		case !isLater, codeOf(other) != codeOf(e):
			continue
		case e.Trusted && !other.Trusted:
			return "a later part is untrusted, so it replaced no trusted one"
		case sameStep || sameTests:
			return "a re-run could be of several jobs with the same variant, so it replaced none; " +
				"re-run them all, or give each matrix leg its own --variant"
		default:
			return "a later attempt has another command line, and does not show all the same tests, so it replaced nothing"
		}
	}
	return ""
}
