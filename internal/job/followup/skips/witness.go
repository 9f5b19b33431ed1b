package skips

import (
	"slices"

	"sickbay/internal/core/result"
)

// A Conclusion is what another run shows of a doubt.
type Conclusion uint8

const (
	// Nothing is shown by a run that lacks the test, or in which a test before it did not pass.
	Nothing Conclusion = iota
	// Independent means that it skipped although all its causes passed.
	Independent
	// Dependent means that it ran once they had passed.
	Dependent
)

// A Witness is another run of some of the same tests.
type Witness struct {
	results  result.Builder
	failures map[file][]*result.Result
}

// NewWitness returns the witness that a run's results make.
func NewWitness(results []*result.Result) *Witness {
	w := &Witness{failures: map[file][]*result.Result{}}
	for _, r := range results {
		w.results.Repeat(new(*r)) // It is a copy, since a builder joins results of one name.
		if r.FailedAnAttempt() {
			w.failures[fileOf(r)] = append(w.failures[fileOf(r)], r)
		}
	}
	return w
}

// Shows returns what the witness shows of a doubt.
func (w *Witness) Shows(d Doubt) Conclusion {
	again := w.results.FindLike(d.Skip)
	if again == nil || again.Withheld {
		return Nothing
	}
	for _, cause := range d.Causes {
		then := w.results.FindLike(cause)
		if then == nil || then.Outcome != result.Passed {
			return Nothing
		}
	}

	ranThisTime := again.Outcome != result.Skipped && !again.SelfSkipped
	if ranThisTime {
		return Dependent
	}
	for _, failure := range w.failures[fileOf(d.Skip)] {
		cameLater := slices.ContainsFunc(d.Later, func(r *result.Result) bool { return r.Equal(failure.Test) })
		if !cameLater {
			return Nothing // That failure may be why it skipped there.
		}
	}
	return Independent
}
