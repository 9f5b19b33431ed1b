package gojson

import "sickbay/internal/core/result"

// markConcurrent marks the results of tests that ran in parallel with others.
//
// Two tests overlap only where they, or tests that they are part of, are parallel siblings. A skipped
// test is marked only if it overlapped a failure, since its place among the results is true of all the other failures.
func markConcurrent(tests []*test) {
	// For each parent, or nil for the top level: its parallel subtests that failed, or that have a failure in them.
	failedBelow := map[*test]map[*test]bool{}
	for _, t := range tests {
		for outer := t; outer != nil; outer = outer.parent {
			if !outer.parallel || t.result.Outcome == result.Skipped {
				continue
			}
			t.result.Concurrent = true
			if t.result.Outcome == result.Failed {
				if failedBelow[outer.parent] == nil {
					failedBelow[outer.parent] = map[*test]bool{}
				}
				failedBelow[outer.parent][outer] = true
			}
		}
	}
	for _, t := range tests {
		for outer := t; outer != nil && t.result.Outcome == result.Skipped; outer = outer.parent {
			failed := failedBelow[outer.parent]
			siblingFailed := len(failed) > 1 || len(failed) == 1 && !failed[outer]
			if outer.parallel && siblingFailed {
				t.result.Concurrent = true
			}
		}
	}
}
