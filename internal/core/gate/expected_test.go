package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
)

// jobs returns a part for each of some variants, which have commas between them. A "?" after one marks its quarantine lane.
func jobs(variants string) (parts []*gate.RecordedPart) {
	for variant := range strings.SplitSeq(variants, ",") {
		e := evidence("a")
		name, isLane := strings.CutSuffix(variant, "?")
		if isLane {
			e = evidence("lane=quarantine a")
		}
		e.Origin.Variant = name
		e.Origin.Definition = "own"
		parts = append(parts, e)
	}
	return parts
}

func TestRequireAsBefore(t *testing.T) {
	whole := func(definition, variants string) gate.EarlierBuild {
		return gate.EarlierBuild{Key: "k", Definition: definition, Slots: gate.Slots(jobs(variants))}
	}
	partial := func(definition, variants string) gate.EarlierBuild {
		build := whole(definition, variants)
		build.Partial = true
		return build
	}
	type builds = []gate.EarlierBuild
	const older, newer = "test linux/amd64 python3.12", "test linux/amd64 python3.13"
	for _, c := range []struct {
		story, has      string
		earlier         builds
		reason, warning string
	}{
		{"no earlier build", "a", nil, "", ""},
		{"a new job", "a,b", builds{whole("1", "a")}, "", ""},
		{"a lost job", "a", builds{whole("1", "a,b")}, "the variant b has no results", ""},
		{"a lost job, and a new one", "a,c", builds{whole("1", "a,b")}, "the variant b has no results", ""},
		{"a lost lane", "a,b?", builds{whole("1", "a,b,b?")}, "the variant b has no results", ""},
		{"a job that is lost again", "a", builds{whole("1", "a"), whole("1", "a,b")}, "the variant b has no results", ""},
		{"a job that was removed", "a", builds{whole("2", "a"), whole("1", "a,b")}, "", "the variant b is taken to be removed"},
		{"a job that was removed long ago", "a", builds{whole("2", "a"), whole("2", "a"), whole("1", "a,b")}, "", ""},
		{"a cancelled build removes none", "a", builds{partial("2", "a"), whole("1", "a,b")}, "the variant b has no results", ""},
		{"a branch from before a new job", "a", builds{whole("2", "a,b"), whole("own", "a")}, "", ""},
		{"an upgraded runtime", newer, builds{whole("1", older)}, "", ""},
		{"a lost runtime of a matrix", newer, builds{whole("1", older+","+newer)}, "python3.12 has no results", ""},
		{"another system", "test darwin/arm64 python3.12", builds{whole("1", older)}, "linux/amd64 python3.12 has no results", ""},
	} {
		v := gate.JudgeBuild(jobs(c.has), gate.Facts{EarlierBuilds: map[string]builds{"": c.earlier}})
		if (c.reason == "") != (v.Decision == gate.Pass) || !strings.Contains(fmt.Sprint(v.Reasons), c.reason) {
			t.Errorf("%s: got %+v, want %q", c.story, v.Reasons, c.reason)
		}
		if (c.warning == "") != (len(v.Warnings) == 0) || !strings.Contains(fmt.Sprint(v.Warnings), c.warning) {
			t.Errorf("%s: warned %q, want %q", c.story, v.Warnings, c.warning)
		}
	}
}

func TestJobsFlag(t *testing.T) {
	parts := jobs("db=pg,test linux/amd64 go1.26")
	for words, want := range map[string]gate.Decision{
		"success success":            gate.Pass,
		"success failure":            gate.Block,
		"":                           gate.Block,
		"db=pg=success test=success": gate.Pass,
		"success mac=success":        gate.Block,
		"test=skipped":               gate.Block,
	} {
		v := gate.JudgeBuild(parts, gate.Facts{Local: gate.LocalFacts{Jobs: &words}, NoHistory: true})
		if v.Decision != want {
			t.Errorf("%q: got %s %+v, want %s", words, v.Decision, v.Reasons, want)
		}
	}
}
