package prune

import (
	"fmt"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest"
)

// A Survey holds a manifest against a history.
type Survey struct {
	Manifest *manifest.Manifest
	// Suites are all of the repository's. An entry that names none is of each.
	Suites []string
	// Only, if set, leaves out the entries that name another suite.
	Only string
	Now  time.Time
	Ask  func(api.TrackRecordsIn) (api.TrackRecords, error)
}

// Findings returns one for each entry, in the manifest's order.
func (s Survey) Findings() (findings []Proposal, _ error) {
	for _, e := range s.Manifest.Entries {
		if s.Only == "" || e.Suite == "" || e.Suite == s.Only {
			findings = append(findings, Proposal{Entry: e})
		}
	}
	policy := s.Manifest.Policy
	if err := s.gather(findings, policy.Prune.Days, func(Proposal) bool { return true }); err != nil {
		return nil, err
	}
	// Only its tests show whether an entry is protected.
	err := s.gather(findings, policy.Prune.ProtectedDays, func(f Proposal) bool {
		return slices.ContainsFunc(f.Tests, func(t Record) bool { return policy.Protected.Covers(t.Result()) })
	})
	for i, f := range findings {
		findings[i] = Judge(f.Entry, f.Tests, policy.Prune, s.Now)
	}
	return findings, err
}

// gather replaces the tests of the findings that are wanted with those of a window.
func (s Survey) gather(findings []Proposal, days int, wanted func(Proposal) bool) error {
	bySuite := map[string][]*Proposal{}
	for i, f := range findings {
		if !wanted(f) {
			continue
		}
		findings[i].Tests = nil
		for _, suite := range s.Suites {
			if f.Entry.Suite == "" || f.Entry.Suite == suite {
				bySuite[suite] = append(bySuite[suite], &findings[i])
			}
		}
	}
	for _, suite := range s.Suites {
		const mostAtOnce = 500 // which keeps a request within its limits
		for some := range slices.Chunk(bySuite[suite], mostAtOnce) {
			if err := s.ask(suite, some, days); err != nil {
				return fmt.Errorf("reading the history of the suite %s: %w", suite, err)
			}
		}
	}
	return nil
}

func (s Survey) ask(suite string, findings []*Proposal, days int) error {
	selectors := make([]rule.Selector, len(findings))
	for i, f := range findings {
		selectors[i] = f.Entry.Selector
	}
	records, err := s.Ask(api.TrackRecordsIn{InSuite: api.InSuite{Suite: suite}, Body: api.TrackQuery{Days: days, Selectors: selectors}})
	if err != nil {
		return err
	} else if len(records.Picked) != len(findings) {
		return fmt.Errorf("it answered for %d entries of %d", len(records.Picked), len(findings))
	}
	for i, picked := range records.Picked {
		for _, r := range picked {
			findings[i].Tests = append(findings[i].Tests, Record{TrackRecord: r, Suite: suite, Days: days})
		}
	}
	return nil
}
