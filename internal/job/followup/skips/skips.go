// Package skips finds the tests that may have skipped themselves because a quarantined test did not pass,
// and says which other run would show that they did not. It does no I/O.
//
// A test that skips when it finds no order to refund leaves no failure behind. Had the quarantined test
// that makes the order passed, it would have run, and perhaps failed.
package skips

import (
	"cmp"

	"sickbay/internal/core/result"
)

// A Doubt is a test that skipped itself after others of its file had failed or been left out.
type Doubt struct {
	Skip *result.Result
	// Causes are those others. There is at least one.
	Causes []*result.Result
	// Later are the file's failures that came after the skip, and so cannot explain it.
	Later []*result.Result
}

// A file is the tests that are taken to share state: those of one source file, or under Go of one package.
type file struct{ name, project, label string }

func fileOf(r *result.Result) file {
	if r.Style == result.StyleGo {
		return file{name: r.Scope, project: r.Project, label: r.Label}
	}
	return file{name: cmp.Or(r.File, result.Outermost(r.Scope)), project: r.Project, label: r.Label}
}

// didNotPass reports whether a test may have left less behind than it would have by passing.
func didNotPass(r *result.Result) bool { return r.Outcome == result.Failed || r.Withheld }

// Doubts returns the doubtful skips among the results of a run, which are in the order in which they ran.
func Doubts(results []*result.Result) (doubts []Doubt) {
	suspects := map[file][]int{} // These are positions in results.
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
				doubt.Later = append(doubt.Later, suspect)
			}
		}
		if len(doubt.Causes) > 0 {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

// Error returns the reason for which a doubt blocks, given the most that was found out.
func (d Doubt) Error(conclusion Conclusion) result.Error {
	cause := d.Causes[len(d.Causes)-1]
	what := cause.Name() + " failed"
	if cause.Withheld {
		what = cause.Name() + " was left out"
	}
	e := result.Error{
		Scope:   d.Skip.Scope,
		Message: d.Skip.Name() + " skipped itself after " + what + ", which may hide a failure of its own",
	}

	switch {
	case conclusion == Dependent:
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
