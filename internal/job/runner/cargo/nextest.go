package cargo

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/report/scan"
)

const (
	// oldestNextest has all that sickbay asks of it, of which binary_id() in a filterset came last.
	oldestNextest = "0.9.64"
	// nextestFailed is nextest's exit code for failed tests.
	nextestFailed = 100
	partitionFlag = "--partition"
)

// ShardFlags are the ways in which nextest divides a suite by itself.
var ShardFlags = []runner.ShardFlags{{Divide: partitionFlag, Fraction: true}}

// nextest is the tool "cargo nextest run".
type nextest struct{}

func (nextest) parse(all []string) (command, bool) {
	c, isCargo := parseCommand(all)
	if len(all) > 1 && runner.Program(all[0]) == "cargo-nextest" {
		c, isCargo = commandWithVerbAt(all, 1), true
	}
	if !isCargo || c.verb[0] != "nextest" {
		return command{}, false
	}

	// Flags may come before "run". They mean the same after it.
	valued := []string{
		"--color", "--manifest-path", "--config-file", "--user-config-file", "--tool-config-file", "--profile", "-P",
	}
	for i, word := range c.options {
		if isValue := i > 0 && slices.Contains(valued, c.options[i-1]); isValue || strings.HasPrefix(word, "-") {
			continue
		}
		c.verb = []string{"nextest", "run"}
		c.options = slices.Concat(c.options[:i], c.options[i+1:])
		return c, word == "run" || word == "r"
	}
	return command{}, false
}

func (nextest) armShim(a *arming.Arming, handOver string) {
	line := `case " $* " in *" nextest "*) ` + handOver + ` ;; esac`
	a.Shim("cargo", line)
	a.Shim("cargo-nextest", line)
}

func (nextest) failureCode() int { return nextestFailed }

// A nextestRun is one task for nextest.
type nextestRun struct {
	task
	version string
	ran     runner.CommandResult
	// narrowed means that sickbay has added a filter, which may leave a partition with no tests.
	narrowed bool
}

func (nextest) execute(ctx context.Context, t task) (runner.CommandResult, error) {
	version, err := t.requireVersion(ctx, words(t.command.toolchain()).with("nextest"), oldestNextest)
	if err != nil {
		return t.runUnrecorded(ctx, err)
	}
	n := &nextestRun{task: t, version: version}
	reports, err := findReports(ctx, t, n.priorities())
	if err != nil {
		return t.runUnrecorded(ctx, err)
	}

	n.adaptOptions()
	if n.needsNames() || n.split != nil {
		if anyToRun, err := n.choose(ctx); err != nil || !anyToRun {
			return n.ran, err
		}
	}
	err = n.run(ctx, reports)
	return n.ran, err
}

// adaptOptions changes the flags that would get in the task's way.
func (n *nextestRun) adaptOptions() {
	options := n.command.options
	if n.aside {
		options = options.withoutValued(partitionFlag, "--retries", "--stress-count", "--stress-duration").with("--retries=0")
	}
	if n.workers > 0 {
		options = withWorkers(options, n.workers)
	}
	if n.mayExcuse() {
		options = options.without("--fail-fast", "--ff", "--no-fail-fast", "--nff").withoutValued("--max-fail")
		options = options.with("--no-fail-fast")
	}
	n.command.options = options

	n.ran.Sharded = options.value(partitionFlag) != ""
	if n.ran.Sharded && n.split != nil {
		n.split = nil
		n.ran.Warnings = []string{runner.ShardsItself}
	}
}

func withWorkers(options words, workers int) words {
	options = options.without("--no-capture", "--nocapture").withoutValued("-j", "--test-threads", "--jobs")
	return options.with("--test-threads=" + strconv.Itoa(workers))
}

// mayExcuse reports whether a failure of this run could be excused, or retried. Then none may stop the run.
func (n *nextestRun) mayExcuse() bool {
	return n.Others == runner.Hold || slices.ContainsFunc(n.Rules, func(q *rule.Rule) bool { return q.Action != rule.Skip })
}

// choose lists the suite, keeps the command to the tests that are to run, and reports whether to start it.
// The listing has no partition, so that every partition gets the same filter, and they still make up the suite.
func (n *nextestRun) choose(ctx context.Context) (bool, error) {
	whole := n.command
	whole.options = whole.options.withoutValued(partitionFlag)
	tests, exitCode, err := n.list(ctx, whole, n.Stderr)
	if err != nil {
		return false, err
	}
	if exitCode != 0 {
		n.ran.ExitCode = &exitCode
		n.block(fmt.Sprintf("nextest exited with code %d while it built and listed the tests", exitCode), "")
		return false, nil
	}

	n.decide(tests)
	if n.listing {
		n.ran.Results = asListed(tests)
		return false, nil
	}
	if n.split != nil {
		n.keepToShard(tests)
	}
	wanted, unwanted := divide(tests)
	n.ran.Results = withheldAmong(unwanted)
	if len(unwanted) > 0 {
		n.command.options = withFilterset(n.command.options, filtersetFor(wanted, unwanted))
		n.narrowed = true
	}
	return len(wanted) > 0 || len(tests) == 0, nil
}

// keepToShard omits the tests of other shards' binaries.
func (n *nextestRun) keepToShard(tests []*test) {
	var scopes, identities []string
	for _, one := range tests {
		scopes = append(scopes, one.Scope)
		identities = append(identities, one.ID())
	}
	scopes = slices.Compact(scopes)
	mine := n.split.Mine(scopes)
	for _, one := range tests {
		if !slices.Contains(mine, one.Scope) {
			one.fate = omitted
		}
	}
	n.ran.Split = n.split.Digest(identities)
	n.ran.Sharded = true
}

// run runs the tests, and reads their results.
func (n *nextestRun) run(ctx context.Context, reports reportPlaces) error {
	c := n.command
	c.options = c.options.with("--tool-config-file", "sickbay:"+reports.configFile)
	if n.narrowed {
		c.options = c.options.withoutValued("--no-tests")
		n.Env = n.Env.With("NEXTEST_NO_TESTS=pass")
	}

	watch, err := reports.watch(n.aside)
	if err != nil {
		return runner.NotStarted(err)
	}
	defer watch.restore()
	exitCode, err := process.Run(ctx, n.Launch(c.words()...))
	if err != nil {
		return runner.NotStarted(err)
	}
	n.ran.ExitCode = &exitCode
	format := cmp.Or(c.options.value("--message-format"), n.variables().Get("NEXTEST_MESSAGE_FORMAT"))
	n.ran.DataOnStdout = strings.Contains(format, "json")

	report, err := watch.read()
	switch {
	case exitCode != 0 && exitCode != nextestFailed:
		message := fmt.Sprintf("nextest exited with code %d for something besides tests, such as the build", exitCode)
		report.Errors = append(report.Errors, result.Error{Message: message})
	case err != nil:
		report.Unrecorded = append(report.Unrecorded, result.Error{Message: "nextest's report was not read: " + err.Error()})
	}
	report.Orderings = []result.Ordering{n.orderingOf(report.Results)}
	report.Results = slices.Concat(report.Results, n.ran.Results)
	n.ran.Report = report
	return n.prove(ctx)
}

func (n *nextestRun) orderingOf(results []*result.Result) result.Ordering {
	asked := cmp.Or(n.command.options.value("-j", "--test-threads", "--jobs"), n.variables().Get("NEXTEST_TEST_THREADS"))
	workers, _ := strconv.Atoi(asked) // It may also be a word for the number of processors.
	if workers <= 0 {
		workers = runtime.NumCPU()
	}
	for _, r := range results {
		r.Concurrent = workers > 1
	}
	return result.Ordering{
		Name:     "nextest",
		Workers:  workers,
		Versions: map[string]string{"nextest": n.version},
		Order:    map[string][]*result.Result{"": results},
	}
}

// prove shows that the failures of a run hid nothing: each had a process of its own, and every listed test has a result.
// A run that a signal or a time limit has cut short has the exit code of failed tests too, and only lacks results.
func (n *nextestRun) prove(ctx context.Context) error {
	if *n.ran.ExitCode == 0 {
		n.ran.Proof = result.Confirmed
		return nil
	}
	n.ran.Unproven = "nextest may have stopped before it had run every test."
	if !n.mayExcuse() || len(n.ran.Errors) > 0 || len(n.ran.Unrecorded) > 0 {
		return nil
	}

	var complaint scan.SharedText
	planned, exitCode, err := n.list(ctx, n.command, &complaint)
	if err != nil {
		return err
	}
	if exitCode != 0 {
		n.block("nextest could not list the tests that it was to run", complaint.String())
		return nil
	}
	if missing := withoutResult(planned, n.ran.Results); len(missing) > 0 {
		message := fmt.Sprintf("%d of the tests that nextest listed never ran", len(missing))
		n.block(message, scan.Clip(strings.Join(namesOf(missing), "\n")))
		return nil
	}
	n.ran.Proof = result.Confirmed
	n.ran.Unproven = ""
	return nil
}

// block records an error outside tests.
func (n *nextestRun) block(message, detail string) {
	n.ran.Errors = append(n.ran.Errors, result.Error{Message: message, Detail: detail})
}

func withoutResult(planned []*test, results []*result.Result) []*test {
	reported := map[string]bool{}
	for _, r := range results {
		reported[r.ID()] = true
	}
	return slices.DeleteFunc(planned, func(one *test) bool { return reported[one.ID()] })
}

func (nextest) reproduce(c command, trial runner.Trial) []string {
	var tests []*test
	for _, r := range trial.Only {
		tests = append(tests, &test{Result: r, name: r.Name()})
	}
	c.options = c.options.withoutValued(partitionFlag, "--retries").withoutValued(filtersetFlags...)
	if trial.Workers > 0 {
		c.options = withWorkers(c.options, trial.Workers)
	}
	c.options = c.options.with("--retries=0", "--no-fail-fast", "-E", filtersetOf(tests, nil))
	return c.words()
}
