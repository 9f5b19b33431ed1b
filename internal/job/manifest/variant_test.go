package manifest_test

import (
	"strings"
	"testing"

	"sickbay/internal/job/manifest"
)

func TestAChangeOfVariantNeedsTheLabel(t *testing.T) {
	parse := func(fields string) *manifest.Manifest {
		return manifest.Parse("m.json", []byte(policy(`"label": "quarantine", "labelFor": "changes"`, fields)))
	}
	const asItWas = `"test": "a", "variant": "*windows*"`
	proposal := manifest.Proposal{
		Base:   parse(asItWas),
		Fork:   func() *manifest.Manifest { return nil },
		Labels: func() ([]string, string) { return nil, "" },
	}
	for fields, wantGranted := range map[string]bool{asItWas: true, `"test": "a", "variant": "*win*"`: false, `"test": "a"`: false} {
		s := parse(fields).Approved(proposal, "", monday).InVariant("windows")
		if granted := len(s.Rules) == 1 && len(s.Faults) == 0; granted != wantGranted {
			t.Errorf("%s: got the rules %v and the faults %v", fields, s.Rules, s.Faults)
		}
	}
}

func TestFaultsOfVariants(t *testing.T) {
	const windows = `"test": "a", "variant": "*windows*"`
	for fields, want := range map[string]string{
		`"test": "a", "variant": ""`:              "not blank",
		`"test": "a", "variant": ["a"]`:           "must be text",
		`"test": "a", "variant": "linux "`:        "ends with a space",
		`"test": "a", "variant": "a\nb"`:          "one line",
		windows + ", " + terms + "}, {" + windows: "duplicates",
	} {
		if faults := snapshot(entry(fields), monday).Faults; len(faults) != 1 || !strings.Contains(faults[0].Message, want) {
			t.Errorf("%s: got %v, want %q", fields, faults, want)
		}
	}

	twoPatterns := entry(windows + ", " + terms + `}, {"test": "a", "variant": "*mac*"`)
	if s := snapshot(twoPatterns, monday); len(s.Rules) != 2 {
		t.Errorf("an entry for each of two patterns has the faults %v", s.Faults)
	}
}
