package prune

import (
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/manifest"
)

var expiry = time.Date(2027, 1, 20, 0, 0, 0, 0, time.UTC)

func entryFor(s rule.Selector) manifest.Entry {
	return manifest.Entry{Rule: rule.Rule{Selector: s, Owner: "@shop/cart", Issue: "SHOP-412", Reason: "Races", Expires: expiry}}
}

func tagged(tag string) manifest.Entry { return entryFor(rule.Selector{Tag: tag}) }
func named(test string) manifest.Entry { return entryFor(rule.Selector{Test: test}) }

// recordOf returns an empty record of a test, which is in the file that its scope names.
func recordOf(file, title string, tags ...string) trackrecord.Record {
	record := trackrecord.Record{Suite: "shop", Days: trackrecord.DefaultDays}
	record.Case = result.Case{Scope: file, Path: []string{title}, Tags: tags}
	record.Commit = "4f1c09b"
	return record
}

func scopeAsFile(r *result.Result) []string { return []string{r.Scope} }

// fared returns a record with a track. If that has a failure, it is the track of one failing variant too.
func fared(record trackrecord.Record, track trackrecord.Track) trackrecord.Record {
	record.Track = track
	if track.Failed+track.Flaky > 0 {
		record.FailingIn = []trackrecord.VariantTrack{{Variant: "linux", Track: track}}
	}
	return record
}

func removing(e manifest.Entry, tests ...trackrecord.Record) proposal {
	return proposal{entry: e, tests: tests, action: trackrecord.Remove, why: "it is well"}
}

func keeping(e manifest.Entry, tests ...trackrecord.Record) proposal {
	return proposal{entry: e, tests: tests, action: trackrecord.Keep, why: "it is not well"}
}

// manifestOf returns a manifest that has the proposals' entries, and protects the tag @critical.
func manifestOf(proposals ...proposal) *manifest.Manifest {
	m := &manifest.Manifest{}
	m.Policy.Prune = trackrecord.DefaultRequirements()
	m.Policy.Protected.Tags = []string{"@critical"}
	for _, p := range proposals {
		m.Entries = append(m.Entries, p.entry)
	}
	return m
}
