package gate_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
)

func TestMissingTests(t *testing.T) {
	// In a baseline, "b-" was skipped and "b+" is newer than the run's commit. The note, if any, is on the test b.
	for _, c := range []struct {
		story, baseline, ran string
		note                 *gate.SourceNote
		want                 string
	}{
		{"all ran", "flaky b", "flaky! b", nil, ""},
		{"a test is absent", "flaky b", "flaky!", nil, "b"},
		{"nothing was excused", "flaky b", "flaky", nil, ""},
		{"another suite's baseline", "x y", "flaky!", nil, ""},
		{"it was deleted", "flaky b", "flaky!", &gate.SourceNote{Gone: true}, ""},
		{"its file changed, and may have it still", "flaky b", "flaky!", &gate.SourceNote{Changed: true}, "b"},
		{"it is newer than the commit", "flaky b+", "flaky!", nil, ""},
		{"it is newer, but written here", "flaky b+", "flaky!", &gate.SourceNote{Present: true}, "b"},
		{"it was skipped before too", "flaky b-", "flaky! b-", nil, ""},
		{"it is skipped now, and there is no checkout", "flaky b", "flaky! b-", nil, "b"},
		{"it is skipped now, in the same source", "flaky b", "flaky! b-", &gate.SourceNote{Present: true}, "b"},
		{"it is skipped now, in a changed source", "flaky b", "flaky! b-", &gate.SourceNote{Changed: true}, ""},
		{"it is skipped in only one environment", "flaky b", "flaky! b b-", nil, ""},
		{"a parameter set is absent", "flaky p[1] p[2]", "flaky! p[1]", nil, "p[2]"},
		{"a parameter set has a new name", "flaky p[1] p[2]", "flaky! p[1] p[3]", nil, ""},
	} {
		job := evidence(c.ran)
		job.Proof = result.ReportsAlone
		for _, r := range job.Results {
			r.Path[0], r.Params = result.SplitParams(r.Path[0])
		}

		var baseline []gate.Expected
		for word := range strings.FieldsSeq(c.baseline) {
			title, params := result.SplitParams(strings.TrimRight(word, "+-"))
			baseline = append(baseline, gate.Expected{
				Case:    result.Case{Path: []string{title}, Params: params},
				Skipped: strings.HasSuffix(word, "-"),
				Newer:   strings.HasSuffix(word, "+"),
			})
		}
		facts := gate.Facts{Baselines: map[gate.BaselineKey][]gate.Expected{{}: baseline}}
		if c.note != nil {
			c.note.TestID = result.Test{Path: []string{"b"}}.ID()
			facts.Local.Checkout = []gate.SourceNote{*c.note}
		}

		verdict, _ := gate.JudgeJob(job, facts)
		if got := strings.Join(verdict.Missing, " "); got != c.want || (verdict.Decision == gate.Pass) != (c.want == "") {
			t.Errorf("%s: got %s, lacking %q; want it to lack %q", c.story, verdict.Decision, got, c.want)
		}
	}
}

func TestABaselineWhoseProjectsWereMachines(t *testing.T) {
	in := func(project, scope string, path ...string) result.Case {
		return result.Case{Scope: scope, Path: path, Project: project}
	}
	for _, c := range []struct {
		story         string
		baseline, ran []result.Case
		want          string
	}{
		{
			story:    "the same tests, from two machines",
			baseline: []result.Case{in("vm1", "a.ts", "x"), in("vm2", "a.ts", "x"), in("vm1", "inner > outer", "y")},
			ran:      []result.Case{in("", "a.ts", "x"), in("", "a.ts", "outer", "inner", "y")},
		},
		{
			story:    "a test is absent",
			baseline: []result.Case{in("vm", "a.ts", "x"), in("vm", "a.ts", "y")},
			ran:      []result.Case{in("", "a.ts", "x")},
			want:     "y (a.ts) in vm",
		},
		{
			story:    "a namesake in another file is absent",
			baseline: []result.Case{in("vm", "outer", "y"), {Scope: "outer", Path: []string{"y"}, Project: "vm", Ordinal: 1}},
			ran:      []result.Case{in("", "a.ts", "outer", "y")},
			want:     "y (outer) in vm",
		},
		{
			story:    "a real project lacks a test",
			baseline: []result.Case{in("webkit", "a.ts", "x"), in("webkit", "a.ts", "y")},
			ran:      []result.Case{in("webkit", "a.ts", "x"), in("", "a.ts", "y")},
			want:     "y (a.ts) in webkit",
		},
	} {
		job := evidence("flaky!")
		job.Proof = result.ReportsAlone
		for _, ran := range c.ran {
			job.Results = append(job.Results, ran.With(result.Passed))
		}
		var baseline []gate.Expected
		for _, expected := range c.baseline {
			baseline = append(baseline, gate.Expected{Case: expected})
		}

		verdict, _ := gate.JudgeJob(job, gate.Facts{Baselines: map[gate.BaselineKey][]gate.Expected{{}: baseline}})
		if got := strings.Join(verdict.Missing, " "); got != c.want || (verdict.Decision == gate.Pass) != (c.want == "") {
			t.Errorf("%s: got %s, lacking %q; want it to lack %q", c.story, verdict.Decision, got, c.want)
		}
	}
}

func TestAQuestionThatIsNotAnsweredBlocks(t *testing.T) {
	job := evidence("flaky!")
	job.Proof = result.ReportsAlone
	parts := []*gate.RecordedPart{job}

	noBaseline := gate.JudgeBuild(parts, gate.Facts{EarlierBuilds: map[string][]gate.EarlierBuild{"": nil}})
	if noBaseline.Decision != gate.Block || len(noBaseline.Needs.Baselines) != 1 {
		t.Errorf("with no baseline: got %s, and the needs %+v", noBaseline.Decision, noBaseline.Needs)
	}
	noBuilds := gate.JudgeBuild(parts, gate.Facts{Baselines: map[gate.BaselineKey][]gate.Expected{{}: nil}})
	if noBuilds.Decision != gate.Block || noBuilds.Runs[0].Decision != gate.Block {
		t.Errorf("with no earlier builds: got %s, and %s for its run", noBuilds.Decision, noBuilds.Runs[0].Decision)
	}
}
