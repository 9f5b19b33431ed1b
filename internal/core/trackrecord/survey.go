package trackrecord

import (
	"fmt"
	"slices"

	"sickbay/internal/core/rule"
)

// A Subject is a quarantine whose tests are to be looked up.
type Subject struct {
	Selector rule.Selector
	// Suite is the one suite that the quarantine is for, or "" for all.
	Suite string
}

// A Survey looks up the records of quarantined tests, each over the window that a policy asks of it.
type Survey struct {
	Requirements Requirements
	Protected    rule.Protection
	Suites       []string
	// Ask returns, for each selector, the records of the tests that it picks in a suite.
	Ask func(suite string, days int, selectors []rule.Selector) ([][]TrackRecord, error)
}

// Records returns the records of each subject's tests, in the order of the subjects.
func (s Survey) Records(subjects []Subject) ([][]Record, error) {
	records, err := s.overDays(subjects, s.Requirements.Days)
	if err != nil {
		return nil, err
	}

	// Only its tests show whether a subject is protected, so the longer window takes a second question.
	isProtected := func(r Record) bool { return s.Protected.Covers(r.Result()) }
	var protected []Subject
	var positions []int
	for i, subject := range subjects {
		if slices.ContainsFunc(records[i], isProtected) {
			protected = append(protected, subject)
			positions = append(positions, i)
		}
	}
	longer, err := s.overDays(protected, s.Requirements.ProtectedDays)
	if err != nil {
		return nil, err
	}
	for i, position := range positions {
		records[position] = longer[i]
	}
	return records, nil
}

// mostAtOnce is how many selectors one question has, which keeps a request within its limits.
const mostAtOnce = 500

// overDays returns the records of each subject's tests, in all its suites, over one window.
func (s Survey) overDays(subjects []Subject, days int) ([][]Record, error) {
	records := make([][]Record, len(subjects))
	for _, suite := range s.Suites {
		for positions := range slices.Chunk(positionsIn(suite, subjects), mostAtOnce) {
			selectors := make([]rule.Selector, len(positions))
			for i, position := range positions {
				selectors[i] = subjects[position].Selector
			}

			picked, err := s.askChecked(suite, days, selectors)
			if err != nil {
				return nil, fmt.Errorf("reading the history of the suite %s: %w", suite, err)
			}

			for i, position := range positions {
				for _, found := range picked[i] {
					records[position] = append(records[position], Record{TrackRecord: found, Suite: suite, Days: days})
				}
			}
		}
	}
	return records, nil
}

// askChecked calls Ask, and refuses an answer that does not have one element for each selector.
func (s Survey) askChecked(suite string, days int, selectors []rule.Selector) ([][]TrackRecord, error) {
	picked, err := s.Ask(suite, days, selectors)
	if err != nil {
		return nil, err
	}
	if len(picked) != len(selectors) {
		return nil, fmt.Errorf("it answered for %d entries of %d", len(picked), len(selectors))
	}
	return picked, nil
}

// positionsIn returns the positions of the subjects that hold in a suite.
func positionsIn(suite string, subjects []Subject) (positions []int) {
	for i, subject := range subjects {
		if subject.Suite == "" || subject.Suite == suite {
			positions = append(positions, i)
		}
	}
	return positions
}
