package skips

import (
	"iter"
	"slices"

	"sickbay/internal/core/result"
)

// An Inquiry is the doubtful skips of a run, and what has been found out about each.
type Inquiry struct {
	// Open are the doubts of which no run has shown anything.
	Open []Doubt
	// dependent are the doubts whose tests ran once their causes had passed.
	dependent []Doubt
}

// Learn closes the doubts that another run of the same code bears on.
func (q *Inquiry) Learn(results []*result.Result) {
	if len(q.Open) == 0 {
		return
	}
	witness := NewWitness(results)
	var stillOpen []Doubt
	for _, doubt := range q.Open {
		conclusion := witness.Shows(doubt)
		if conclusion == Nothing {
			stillOpen = append(stillOpen, doubt)
		}
		if conclusion == Dependent {
			q.dependent = append(q.dependent, doubt)
		}
	}
	q.Open = stillOpen
}

// FirstCauses returns the first cause of each open doubt, once each. The history is searched by those tests.
func (q *Inquiry) FirstCauses() []*result.Result {
	var causes []*result.Result
	seen := map[*result.Result]bool{}
	for _, doubt := range q.Open {
		if cause := doubt.Causes[0]; !seen[cause] {
			seen[cause] = true
			causes = append(causes, cause)
		}
	}
	return causes
}

// LearnFromHistory clears the doubts about one first cause by its earlier runs. The newest run that bears on a doubt
// decides. A test that ran then stays in doubt, since it may have a new reason to skip, such as a service that is down.
func (q *Inquiry) LearnFromHistory(cause *result.Result, newestFirst iter.Seq[[]*result.Result]) {
	unanswered := slices.DeleteFunc(slices.Clone(q.Open), func(d Doubt) bool { return d.Causes[0] != cause })
	cleared := map[*result.Result]bool{}
	for results := range newestFirst {
		witness := NewWitness(results)
		unanswered = slices.DeleteFunc(unanswered, func(d Doubt) bool {
			conclusion := witness.Shows(d)
			cleared[d.Skip] = conclusion == Independent
			return conclusion != Nothing
		})
		if len(unanswered) == 0 {
			break
		}
	}
	q.Open = slices.DeleteFunc(q.Open, func(d Doubt) bool { return cleared[d.Skip] })
}

// FoundDependent reports whether a skip is known to depend on its causes, so that the run blocks whatever else is found.
func (q *Inquiry) FoundDependent() bool { return len(q.dependent) > 0 }

// Errors returns a reason to block for each doubt that has not been cleared.
func (q *Inquiry) Errors() []result.Error {
	var all []result.Error
	for _, doubt := range q.dependent {
		all = append(all, doubt.Error(Dependent))
	}
	for _, doubt := range q.Open {
		all = append(all, doubt.Error(Nothing))
	}
	return all
}
