// Package skips finds the tests that may have skipped themselves because a quarantined test did not pass,
// and says which other run would show that they did not. It does no I/O.
//
// A test that skips when it finds no order to refund leaves no failure behind. Had the quarantined test
// that makes the order passed, it would have run, and perhaps failed.
package skips

import (
	"cmp"
	"slices"

	"sickbay/internal/core/result"
)

// A Doubt is a test that skipped itself after others of its file had failed or been left out.
type Doubt struct {
	Skip *result.Result
	// Causes are those others. There is at least one.
	Causes []*result.Result
	// later are the file's failures that came after the skip, and so cannot explain it.
	later []*result.Result
}

// A file is the tests that are taken to share state: those of one source file, or under Go of one package.
type file struct{ name, project string }

func fileOf(r *result.Result) file {
	if r.Style == result.StyleGo {
		return file{r.Scope, r.Project}
	}
	return file{cmp.Or(r.File, result.Outermost(r.Scope)), r.Project}
}

// didNotPass reports whether a test may have left less behind than it would have by passing.
func didNotPass(r *result.Result) bool { return r.Outcome == result.Failed || r.Withheld }

// Doubts returns the doubtful skips among the results of a run, which are in the order in which they ran.
func Doubts(results []*result.Result) (doubts []Doubt) {
	suspects := map[file][]int{}
	for position, r := range results {
		if didNotPass(r) {
			suspects[fileOf(r)] = append(suspects[fileOf(r)], position)
		}
	}
	for position, r := range results {
		// A test that ran twice, as against two databases, may have passed once and skipped the other time.
		if !r.SelfSkipped || r.Withheld || r.Outcome == result.Failed {
			continue
		}
		doubt := Doubt{Skip: r}
		for _, at := range suspects[fileOf(r)] {
			suspect := results[at]
			overlapped := r.Concurrent && suspect.Concurrent
			if at < position || overlapped {
				doubt.Causes = append(doubt.Causes, suspect)
			} else {
				doubt.later = append(doubt.later, suspect)
			}
		}
		if len(doubt.Causes) > 0 {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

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
		w.results.Repeat(new(*r)) // a copy, since a builder joins results of one name
		if r.FailedAnAttempt() {
			w.failures[fileOf(r)] = append(w.failures[fileOf(r)], r)
		}
	}
	return w
}

// Shows returns what the witness shows of a doubt.
func (w *Witness) Shows(d Doubt) Conclusion {
	again := w.results.Find(d.Skip.Test, d.Skip.Project)
	if again == nil || again.Withheld {
		return Nothing
	}
	for _, cause := range d.Causes {
		then := w.results.Find(cause.Test, cause.Project)
		if then == nil || then.Outcome != result.Passed {
			return Nothing
		}
	}
	if again.Outcome != result.Skipped && !again.SelfSkipped {
		return Dependent
	}
	for _, failure := range w.failures[fileOf(d.Skip)] {
		cameLater := slices.ContainsFunc(d.later, func(r *result.Result) bool { return r.Equal(failure.Test) })
		if !cameLater {
			return Nothing // that failure may be why it skipped there
		}
	}
	return Independent
}

// Company returns the tests that a rerun needs in order to settle some doubts, in the order of the run.
// Those are each skip, and what ran before it in its file or its process: a test that is run alone may skip for that very reason.
func Company(doubts []Doubt, run result.Report) []*result.Result {
	wanted := map[*result.Result]bool{}
	for _, d := range doubts {
		wanted[d.Skip] = true
		for _, cause := range d.Causes {
			wanted[cause] = true
		}
	}
	files := map[file]bool{}
	for r := range wanted {
		files[fileOf(r)] = true
	}
	for _, session := range run.Orderings {
		for _, order := range session.Order {
			for _, r := range upToLastOf(files, order) {
				wanted[r] = true
			}
		}
	}
	// A skip that ran beside its causes may be reported before them. One worker would then run it first, to no purpose.
	var company, last []*result.Result
	for _, r := range run.Results {
		ranInFile := files[fileOf(r)] && r.Outcome != result.Skipped
		switch {
		case wanted[r] && r.SelfSkipped && r.Concurrent:
			last = append(last, r)
		case wanted[r] || ranInFile:
			company = append(company, r)
		}
	}
	return append(company, last...)
}

// upToLastOf returns a worker's tests up to the last that is in one of some files.
func upToLastOf(files map[file]bool, order []*result.Result) []*result.Result {
	for i, r := range slices.Backward(order) {
		if files[fileOf(r)] {
			return order[:i+1]
		}
	}
	return nil
}

// Error returns the reason for which a doubt blocks, given the most that was found out.
func (d Doubt) Error(finding Conclusion) result.Error {
	cause := d.Causes[len(d.Causes)-1]
	what := cause.Name() + " failed"
	if cause.Withheld {
		what = cause.Name() + " was left out"
	}
	e := result.Error{Scope: d.Skip.Scope, Message: d.Skip.Name() + " skipped itself after " + what + ", which may hide a failure of its own"}
	switch {
	case finding == Dependent:
		e.Detail = "It ran when that test passed, so it depends on it. Make it independent, or quarantine it too."
	case cause.Withheld:
		e.Detail = "No run shows that it also skips when that test passes.\n" +
			"Declare the skip beforehand, quarantine it too, or record such a run with --include-skipped."
	default:
		e.Detail = "No run shows that it also skips when that test passes.\n" +
			"Declare the skip beforehand, quarantine it too, or record such a run."
	}
	return e
}
