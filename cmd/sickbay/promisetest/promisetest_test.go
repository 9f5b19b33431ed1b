package promisetest

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func write(t *testing.T, runner Runner, seed uint64) Layout {
	t.Helper()
	layout, err := runner.Write(Draw(runner, seed))
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestASeedAlwaysGivesTheSameProject(t *testing.T) {
	for _, runner := range Runners {
		for seed := range uint64(runner.Share) {
			if diff := cmp.Diff(write(t, runner, seed), write(t, runner, seed)); diff != "" {
				t.Fatalf("%s seed %d:\n%s", runner.Name, seed, diff)
			}
		}
	}
}

// A project that is red for a slip of the generator would hide the fault that it was meant to have.
func TestGoProjectsParse(t *testing.T) {
	for seed := range uint64(goTest.Share) {
		for name, text := range write(t, goTest, seed).Files {
			if !strings.HasSuffix(name, ".go") {
				continue
			}
			if _, err := parser.ParseFile(token.NewFileSet(), name, text, 0); err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, text)
			}
		}
	}
}

func TestTheLongRunCoversTheGrammar(t *testing.T) {
	var total, mustPass int
	planted := map[string]int{}
	modes := map[Mode]int{}
	for _, runner := range Runners {
		for seed := range uint64(runner.Share) {
			project := Draw(runner, seed+1)
			total++
			planted[project.Fault]++
			modes[project.Mode]++
			if project.Fault == "" && project.Mode == muted && project.mustPass() {
				mustPass++
			}
		}
	}
	if total != 2000 {
		t.Errorf("the runners' shares add up to %d, want 2000", total)
	}
	for _, f := range faults {
		if planted[f.name] < 5 {
			t.Errorf("only %d projects have the fault %q", planted[f.name], f.name)
		}
	}
	for _, mode := range []Mode{muted, mutedWithRetries, onlyRetries, skipped, requiredLane, flakesPass, emptyManifest} {
		if modes[mode] < 50 {
			t.Errorf("only %d projects use %s", modes[mode], mode)
		}
	}
	if mustPass < 100 {
		t.Errorf("only %d projects require that a failure be excused", mustPass)
	}
}

func TestJudge(t *testing.T) {
	healthy := Project{Mode: muted}
	doubtful := Project{Mode: muted, Doubts: []string{"a flaky test crashes"}}
	untouched := Project{Mode: emptyManifest, Doubts: doubtful.Doubts}
	idle := Project{Mode: emptyManifest, SelectsNothing: true}
	faulty := Project{Mode: muted, Fault: "a test fails"}
	pass, excuse, block := Run{}, Run{Excused: 1}, Run{ExitCode: 1}

	tests := []struct {
		name    string
		project Project
		sickbay Run
		bare    int
		want    Outcome
	}{
		{"a hidden fault", faulty, excuse, 1, FalseGreen},
		{"a hidden crash", faulty, pass, -1, FalseGreen},
		{"a fault that blocks", faulty, block, 2, BothRed},
		{"a fault that exits with 0", faulty, block, 0, FaultUnseen},
		{"an error of sickbay's", faulty, Run{ExitCode: 2}, 1, NoVerdict},
		{"an honest flake", healthy, excuse, 0, Excused},
		{"an honest flake that blocks", healthy, block, 0, FalseRed},
		{"a doubtful flake that blocks", doubtful, block, 0, NeedlessBlock},
		{"a run that was not changed", untouched, pass, 0, BothGreen},
		{"a run that was not changed and blocks", untouched, block, 0, FalseRed},
		{"nothing to run, which the runner refuses", idle, block, 5, BothRed},
		{"a slip of the generator", healthy, block, 1, BadProject},
	}
	for _, test := range tests {
		if got := Judge(&test.project, test.sickbay, Run{ExitCode: test.bare}); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
