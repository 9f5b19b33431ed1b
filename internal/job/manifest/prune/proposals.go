package prune

import (
	"time"

	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/manifest"
)

// A proposal says what to do with one entry, and why.
type proposal struct {
	entry manifest.Entry
	// tests are the records of all the tests that the entry picks.
	tests    []trackrecord.Record
	action   trackrecord.Advice
	why      string
	expiring bool
}

func (p proposal) removes() bool { return p.action == trackrecord.Remove }

// keep overrules a proposal to remove the entry.
func (p *proposal) keep(why string) {
	p.action = trackrecord.Keep
	p.why = why
}

// entriesOf returns the entries that hold in a suite, or with "" all entries.
func entriesOf(m *manifest.Manifest, suite string) []manifest.Entry {
	var entries []manifest.Entry
	for _, e := range m.Entries {
		if suite == "" || e.Suite == "" || e.Suite == suite {
			entries = append(entries, e)
		}
	}
	return entries
}

// proposeFor returns a proposal for each entry, in their order, from the track records that a survey finds.
func proposeFor(entries []manifest.Entry, survey trackrecord.Survey, now time.Time) ([]proposal, error) {
	var subjects []trackrecord.Subject
	for _, e := range entries {
		subjects = append(subjects, trackrecord.Subject{Selector: e.Selector, Suite: e.Suite})
	}
	records, err := survey.Records(subjects)
	if err != nil {
		return nil, err
	}

	var proposals []proposal
	for i, e := range entries {
		action, why := trackrecord.Judge(records[i], survey.Requirements)
		proposals = append(proposals, proposal{entry: e, tests: records[i], action: action, why: why, expiring: e.Expiring(now)})
	}
	return proposals, nil
}

// removedEntries returns the entries that are to go.
func removedEntries(proposals []proposal) []manifest.Entry {
	var entries []manifest.Entry
	for _, p := range proposals {
		if p.removes() {
			entries = append(entries, p.entry)
		}
	}
	return entries
}
