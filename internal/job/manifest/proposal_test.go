package manifest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sickbay/internal/job/manifest"
)

// withEntries returns a manifest with a policy, and an entry on a line of its own for each of some tests.
func withEntries(policy, tests string) *manifest.Manifest {
	var entries []string
	for test := range strings.FieldsSeq(tests) {
		const entry = `{"test": %q, "owner": "o", "issue": "i", "reason": "r", "expiresOn": "2027-02-01"}`
		entries = append(entries, fmt.Sprintf(entry, test))
	}
	text := fmt.Sprintf(`{"policy": {%s}, "entries": [%s]}`, policy, strings.Join(entries, ",\n"))
	return manifest.Parse(manifest.FileName, []byte(text))
}

func TestApproved(t *testing.T) {
	const (
		forAll     = `"label": "quarantine"`
		forChanges = `"label": "quarantine", "labelFor": "changes"`
	)
	type counts struct{ granted, dormant, faults int }
	for _, c := range []struct {
		name       string
		base, fork *manifest.Manifest
		noBase     string
		labels     []string
		want       counts
	}{
		{name: "no label is asked for", base: withEntries("", "old"), want: counts{granted: 2}},
		{name: "the change cannot drop the label", base: withEntries(forAll, "old"), want: counts{dormant: 2}},
		{name: "labelled, in any case", base: withEntries(forAll, ""), labels: []string{"Quarantine"}, want: counts{granted: 2}},
		{name: "only a new entry waits", base: withEntries(forChanges, "old"), want: counts{granted: 1, dormant: 1, faults: 1}},
		{
			name: "the base has since removed an entry",
			base: withEntries(forChanges, "old"), fork: withEntries(forChanges, "new"),
			want: counts{granted: 2},
		},
		{name: "a faulty base", base: withEntries(forChanges+`, "typo": 1`, "old new"), want: counts{dormant: 2}},
		{name: "the base's limit on expiry holds", base: withEntries(`"maxExpiryDays": 3`, ""), want: counts{faults: 2}},
		{name: "the base is not JSON", base: manifest.Parse(manifest.FileName, []byte("{")), want: counts{dormant: 2}},
		{name: "the base cannot be read", noBase: "it was not fetched", want: counts{dormant: 2}},
		{name: "the first manifest", want: counts{granted: 2}},
	} {
		proposal := manifest.Proposal{
			Base:   c.base,
			NoBase: c.noBase,
			Fork:   func() *manifest.Manifest { return c.fork },
			Labels: func() ([]string, string) { return c.labels, "" },
		}
		s := withEntries("", "old new").Approved(proposal, "", time.Date(2027, 1, 10, 12, 0, 0, 0, time.UTC))
		if got := (counts{granted: len(s.Rules), dormant: len(s.Dormant), faults: len(s.Faults)}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}
