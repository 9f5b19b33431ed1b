package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sickbay/cmd/sickbay/promisetest"

	"al.essio.dev/pkg/shellescape"
)

var (
	promiseSeed   = flag.Uint64("promise.seed", 1, "the first seed of each runner, with -promise.count or -long")
	promiseCount  = flag.Int("promise.count", 0, "about how many projects TestPromise draws in all (default 2000 with -long)")
	promiseRunner = flag.String("promise.runner", "", "the one runner that TestPromise draws projects for")
	promiseFault  = flag.String("promise.fault", "", "words of a fault: TestPromise then takes only the seeds that plant it")
	promiseBinary = flag.String("promise.binary", "", "the absolute path of another sickbay for TestPromise to test")
	promiseKeep   = flag.String("promise.keep", "", "the absolute path of an empty folder to leave the projects in")
)

// longRunProjects is the size of the run under -long, and the sum of the runners' shares.
const longRunProjects = 2000

// quickSeeds are the projects of an ordinary run. They mix flakes that must be excused with faults that hide behind one.
// None has a time limit, which a busy machine could miss.
// A change to the grammar gives these seeds other projects, and -promise.fault finds new ones.
var quickSeeds = map[string][]uint64{
	"gradle":     {15},
	"maven":      {15},
	"playwright": {2, 50},
	"vitest":     {5, 8},
	"jest":       {3, 20},
	"node-test":  {19, 34, 36},
	"bun":        {7, 8, 233},
	"gotestsum":  {1},
	"go":         {2, 4, 23, 30, 66, 260},
	"mocha":      {8, 24, 33},
	"reports":    {3, 8, 63, 71, 76},
	"pytest":     {4, 8, 9, 22, 23},
	"unittest":   {4, 9, 10, 12, 18},
	"minitest":   {3, 6, 18},
	"rspec":      {1, 2, 5, 6, 8, 10, 14, 54},
	"cargo":      {1, 21},
	"nextest":    {3, 11},
}

// TestPromise draws projects from seeds, and holds sickbay's verdict while their flaky tests fail against the bare command's
// exit code while they pass. With -v it prints a tally.
func TestPromise(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	binary := "sickbay" // TestMain has put it on the PATH.
	if *promiseBinary != "" {
		binary = *promiseBinary
	}
	bench, err := promisetest.NewBench(t.Context(), root, binary, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	tally := &promisetest.Tally{}
	t.Cleanup(func() { t.Log("\n" + tally.String()) })

	for _, runner := range chosenRunners(t) {
		t.Run(runner.Name, func(t *testing.T) {
			t.Parallel()
			requireRunner(t, bench, runner)
			for _, seed := range seedsFor(runner) {
				t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
					t.Parallel()
					started := time.Now()
					outcome := tryProject(t, bench, runner, seed)
					tally.Add(runner, outcome, time.Since(started))
				})
			}
		})
	}
}

func chosenRunners(t *testing.T) []promisetest.Runner {
	t.Helper()
	if *promiseRunner == "" {
		return promisetest.Runners
	}
	i := slices.IndexFunc(promisetest.Runners, func(r promisetest.Runner) bool { return r.Name == *promiseRunner })
	if i < 0 {
		t.Fatalf("there is no runner %q; see promisetest.Runners", *promiseRunner)
	}
	return promisetest.Runners[i : i+1]
}

// requireRunner skips the test if a runner is missing, but never in CI.
func requireRunner(t *testing.T, bench *promisetest.Bench, runner promisetest.Runner) {
	t.Helper()
	missing := bench.Lacks(runner)
	if missing == "" && (runner.Name == "rspec" || runner.Name == "minitest") && !hasGems() {
		missing = "one of the gems that go with RSpec and Minitest"
	}
	if missing == "" {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", missing)
	}
	t.Skip(missing + " is missing; see scripts/tools")
}

// seedsFor returns the seeds to try. It gives up on a fault that a runner's projects never have.
func seedsFor(runner promisetest.Runner) []uint64 {
	if !*long && *promiseCount == 0 {
		return quickSeeds[runner.Name]
	}
	const mostSeedsPerProject = 1000
	wanted := projectsFor(runner)
	var seeds []uint64
	for i := 0; len(seeds) < wanted && i < wanted*mostSeedsPerProject; i++ {
		seed := *promiseSeed + uint64(i)
		if strings.Contains(promisetest.Draw(runner, seed).Fault, *promiseFault) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// projectsFor returns a runner's share of the projects, which is at least one.
func projectsFor(runner promisetest.Runner) int {
	if *promiseCount == 0 {
		return runner.Share
	}
	if *promiseRunner != "" {
		return *promiseCount
	}
	return (*promiseCount*runner.Share + longRunProjects - 1) / longRunProjects
}

// tryProject runs the project of one seed, and fails the test on a finding.
func tryProject(t *testing.T, bench *promisetest.Bench, runner promisetest.Runner, seed uint64) promisetest.Outcome {
	t.Helper()
	replay := replayCommand(runner, seed)
	check := func(err error) {
		if err != nil {
			t.Fatalf("%v\nTo replay it: %s", err, replay)
		}
	}
	project := promisetest.Draw(runner, seed)
	layout, err := runner.Write(project)
	check(err)
	folder := t.TempDir()
	if *promiseKeep != "" {
		folder = filepath.Join(*promiseKeep, fmt.Sprint(runner.Name, "-", seed))
	}
	site, err := bench.Install(layout, folder)
	check(err)

	sickbay, err := site.RunSickbay(t.Context(), project.Mode)
	check(err)
	// Only the long run saves time here. The others also show that the planted faults do make the bare command red.
	if *long && !promisetest.NeedsBareRun(project, sickbay) {
		return promisetest.Blocked
	}
	bare, err := site.RunBare(t.Context())
	check(err)

	outcome := promisetest.Judge(project, sickbay, bare)
	summary := fmt.Sprintf("%s: %s seed %d, with %s; fault: %q; doubts: %q",
		outcome, runner.Name, seed, project.Mode, project.Fault, project.Doubts)
	if outcome.IsFinding() {
		t.Errorf("%s\nTo replay it: %s\n\n%s\n%s\n\n%s", summary, replay, layout.Archive(), bare, sickbay)
	} else {
		t.Log(summary)
	}
	return outcome
}

func replayCommand(runner promisetest.Runner, seed uint64) string {
	command := fmt.Sprintf("go test ./cmd/sickbay -run TestPromise -promise.runner=%s -promise.seed=%d -promise.count=1",
		runner.Name, seed)
	if *promiseBinary != "" {
		command += " -promise.binary=" + shellescape.Quote(*promiseBinary)
	}
	return command
}
