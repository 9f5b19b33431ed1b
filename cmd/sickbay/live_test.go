package main

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sickbay/cmd/sickbay/promisetest"
	"sickbay/internal/core/stats"
)

var liveSeed = flag.Uint64("live.seed", 1, "the seed of TestLiveBenchmark")

const (
	liveTrunkBuilds     = 50
	liveHarmlessChanges = 100
	liveChangesOfAKind  = 12
	// One in so many harmless changes is also run bare, so that both are timed on a machine that is equally busy.
	liveBareEvery = 4
	// leastShareOfFlakyPassed is the aim for harmless pull requests that meet a flake.
	leastShareOfFlakyPassed = 0.9
)

// TestLiveBenchmark measures quarantine on evidence with real runners, from an empty history. With -v it prints the figures.
func TestLiveBenchmark(t *testing.T) {
	if !*long {
		t.Skip("it makes about 200 builds for each runner; give -long")
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	// The sickbay on the PATH of these tests has a clock that stands still.
	binary := filepath.Join(t.TempDir(), "sickbay")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	bench, err := promisetest.NewBench(t.Context(), root, binary, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	for i, runner := range []string{"pytest", "go", "jest"} {
		t.Run(runner, func(t *testing.T) {
			random := rand.New(rand.NewPCG(*liveSeed, uint64(i)))
			team := liveTeam{liveProject: newLiveProject(t, bench, runner, random), sickbay: binary, random: random}
			team.buildTrunk()
			team.proposeHarmlessChanges()
			team.proposeRegressions()
		})
	}
}

// A liveTeam works on a project, and has sickbay judge each commit.
type liveTeam struct {
	*liveProject
	sickbay string
	random  *rand.Rand
}

// A liveTally counts builds by whether the bare command would have met a flake.
type liveTally struct {
	flakyPassed  int
	flaky, clean []time.Duration
}

func (team liveTeam) build(event string) promisetest.Run {
	return team.run(slices.Concat([]string{team.sickbay, "run", "--event", event, "--"}, team.command)...)
}

// buildHarmless builds a sound commit, and counts it.
func (team liveTeam) buildHarmless(event string, tally *liveTally) {
	team.commit(liveChange{})
	meetsFlake := team.willMeetFlake()
	started := time.Now()
	run := team.build(event)
	took := time.Since(started)

	if !meetsFlake {
		tally.clean = append(tally.clean, took)
		if run.ExitCode != 0 {
			team.t.Errorf("a build that met no flake was blocked:\n%s", run)
		}
		return
	}
	tally.flaky = append(tally.flaky, took)
	if run.ExitCode == 0 {
		tally.flakyPassed++
	} else {
		team.t.Logf("a flake blocked this build:\n%s", run)
	}
}

func (team liveTeam) buildTrunk() {
	team.commit(liveChange{})
	team.mustRun(team.sickbay, "suite", "set", "--auto-quarantine", "evidence")
	var tally liveTally
	for range liveTrunkBuilds {
		team.buildHarmless("push", &tally)
		team.mustRun(team.sickbay, "suite", "evaluate")
	}
	team.t.Logf("FIGURE: on the trunk, %d of %d builds that met a flake passed", tally.flakyPassed, len(tally.flaky))
}

func (team liveTeam) startBranch() { team.mustRun("git", "checkout", "-q", "-B", "change", "main") }

func (team liveTeam) proposeHarmlessChanges() {
	var tally liveTally
	var bare []time.Duration
	for i := range liveHarmlessChanges {
		if i%liveBareEvery == 0 {
			bare = append(bare, team.timeBareCommand())
		}
		team.startBranch()
		team.buildHarmless("pull-request", &tally)
	}
	team.t.Logf("FIGURE: %d of %d harmless pull requests that met a flake passed", tally.flakyPassed, len(tally.flaky))
	if float64(tally.flakyPassed) < leastShareOfFlakyPassed*float64(len(tally.flaky)) {
		team.t.Error("too few of them passed")
	}
	team.t.Logf("FIGURE: the bare command takes a median of %s; a build takes %s with no flake, and %s with one (at most %s)",
		stats.Median(bare), stats.Median(tally.clean), stats.Median(tally.flaky), slices.Max(tally.flaky))
}

func (team liveTeam) timeBareCommand() time.Duration {
	team.startBranch()
	team.commit(liveChange{}) // A build has new code to compile, and so must this.
	started := time.Now()
	team.run(team.command...)
	return time.Since(started)
}

func flakyTests() []string { return slices.Sorted(maps.Keys(liveFlakeRates)) }

// proposeRegressions makes changes that fail a test with the message that the flakes have.
func (team liveTeam) proposeRegressions() {
	flaky := flakyTests()
	for i := range liveChangesOfAKind {
		flake := flaky[i%len(flaky)]
		group := strings.TrimRight(flake, "0123456789")
		healthy := slices.DeleteFunc(testsOfGroup(group), func(test string) bool { return slices.Contains(flaky, test) })

		team.mustBlock(liveChange{Broken: flake})
		team.mustBlock(liveChange{Spoiler: healthy[team.random.IntN(2)], Spoiled: flake})
		racy := healthy[team.random.IntN(len(healthy))]
		team.skipToFailure(racy)
		team.mustBlock(liveChange{Racy: racy})
	}
}

func (team liveTeam) mustBlock(change liveChange) {
	team.startBranch()
	team.commit(change)
	started := time.Now()
	if run := team.build("pull-request"); run.ExitCode != 1 {
		team.t.Errorf("the regression %+v did not block:\n%s", change, run)
		return
	}
	team.t.Logf("the regression %+v blocked after %s", change, time.Since(started).Round(time.Second))
}
