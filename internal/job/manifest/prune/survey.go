package prune

import (
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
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

// Findings returns a proposal for each entry, in the manifest's order.
func (s Survey) Findings() ([]Proposal, error) {
	var entries []manifest.Entry
	var subjects []trackrecord.Subject
	for _, entry := range s.Manifest.Entries {
		if s.Only == "" || entry.Suite == "" || entry.Suite == s.Only {
			entries = append(entries, entry)
			subjects = append(subjects, trackrecord.Subject{Selector: entry.Selector, Suite: entry.Suite})
		}
	}

	policy := s.Manifest.Policy
	survey := trackrecord.Survey{Policy: policy.Prune, Protected: policy.Protected, Suites: s.Suites, Ask: s.ask}
	records, err := survey.Records(subjects)
	if err != nil {
		return nil, err
	}

	var proposals []Proposal
	for i, entry := range entries {
		proposals = append(proposals, Propose(entry, records[i], policy.Prune, s.Now))
	}
	return proposals, nil
}

func (s Survey) ask(suite string, days int, selectors []rule.Selector) ([][]trackrecord.TrackRecord, error) {
	query := api.TrackQuery{Days: days, Selectors: selectors}
	answer, err := s.Ask(api.TrackRecordsIn{InSuite: api.InSuite{Suite: suite}, Body: query})
	return answer.Picked, err
}
