package triage

import "slices"

// mostPolluters bounds a set of culprits. Past it, the cause is a load that adds up, and no test in particular.
const mostPolluters = 4

const (
	// Among more than manySuspects, a search tries the likelyFew first ones before it starts to halve.
	manySuspects = 32
	likelyFew    = 8
)

// minimize finds a smallest set of suspects that reproduces an outcome. Suspects are numbered from 0 to count-1, the
// likeliest first. All of them together are known to reproduce the outcome, and the empty set is known not to.
// It returns nil if more than mostPolluters suspects are needed.
//
// Each round finds the shortest prefix of the suspects that reproduces the outcome, together with the culprits found
// so far. The last suspect of that prefix is a culprit, and any further culprit comes before it.
func minimize(count int, reproduces func(suspects []int) bool) []int {
	var culprits []int
	for len(culprits) < mostPolluters {
		length := shortestPrefix(count, func(length int) bool {
			return reproduces(withPrefix(culprits, length))
		})
		culprit := length - 1
		culprits = append(culprits, culprit)
		if culprit == 0 || reproduces(culprits) {
			return dropInnocent(culprits, reproduces)
		}
		count = culprit
	}
	return nil
}

// withPrefix returns the culprits, followed by the suspects from 0 to length-1.
func withPrefix(culprits []int, length int) []int {
	suspects := slices.Clone(culprits)
	for suspect := range length {
		suspects = append(suspects, suspect)
	}
	return suspects
}

// shortestPrefix returns the lowest length from 1 to longest that suffices, given that longest does. Short lengths
// are likelier, so it tries the first suspect, and then the first few, before it halves the rest.
func shortestPrefix(longest int, suffices func(length int) bool) int {
	tooShort := 0
	longEnough := longest
	for tooShort+1 < longEnough {
		var length int
		switch {
		case tooShort == 0:
			length = 1
		case tooShort == 1 && longEnough > manySuspects:
			length = likelyFew
		default:
			length = (tooShort + longEnough) / 2
		}

		if suffices(length) {
			longEnough = length
		} else {
			tooShort = length
		}
	}
	return longEnough
}

// dropInnocent removes each suspect without which the rest still reproduce the outcome.
// A lucky pass during the search can have let an innocent test in.
func dropInnocent(suspects []int, reproduces func(suspects []int) bool) []int {
	for i := range slices.Backward(suspects) {
		rest := slices.Delete(slices.Clone(suspects), i, i+1)
		if len(rest) > 0 && reproduces(rest) {
			suspects = rest
		}
	}
	return suspects
}
