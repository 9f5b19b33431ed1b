package skips

import (
	"slices"

	"sickbay/internal/core/result"
)

// Company returns the tests that a rerun needs in order to answer some doubts, in the order of the run.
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
	for _, ordering := range run.Orderings {
		for _, order := range ordering.Order {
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
