package gojson

import "sickbay/internal/core/result"

// markConcurrent marks the results of tests that ran in parallel with others.
//
// Two tests overlap only where they, or tests that they are part of, are parallel siblings. A skipped test
// is marked only if it overlapped a failure, since its place among the results is true of all the other failures.
func markConcurrent(tests []*test) {
	failures := parallelFailures{}
	for _, t := range tests {
		if t.result.Outcome == result.Skipped {
			continue
		}
		for outer := t; outer != nil; outer = outer.parent {
			if !outer.parallel {
				continue
			}
			t.result.Concurrent = true
			if t.result.Outcome == result.Failed {
				failures.add(outer)
			}
		}
	}

	for _, t := range tests {
		if t.result.Outcome == result.Skipped && failures.overlap(t) {
			t.result.Concurrent = true
		}
	}
}

// parallelFailures holds the parallel tests that failed, or that have a failure in them, by their parent.
// The parent of a top-level test is nil.
type parallelFailures map[*test]map[*test]bool

func (f parallelFailures) add(t *test) {
	if f[t.parent] == nil {
		f[t.parent] = map[*test]bool{}
	}
	f[t.parent][t] = true
}

// overlap reports whether t, or a test that it is part of, ran in parallel with a sibling that has a failure.
func (f parallelFailures) overlap(t *test) bool {
	for outer := t; outer != nil; outer = outer.parent {
		failedSiblings := len(f[outer.parent])
		if f[outer.parent][outer] {
			failedSiblings--
		}
		if outer.parallel && failedSiblings > 0 {
			return true
		}
	}
	return false
}
