package cargo

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A harnessRun is the session's work on one target: a test binary, or a crate's doctests.
type harnessRun struct {
	*session
	call   call
	target target
	// arguments are those that the harness is given.
	arguments words
	// chosen holds the tests that will run, if they were listed beforehand.
	chosen []*test
	// shuffledBy is the seed that sickbay has given the harness, if any.
	shuffledBy string
}

// serve answers one start of the wrapper.
func (s *session) serve(ctx context.Context, c call) error {
	exitCode, err := s.runTarget(ctx, c)
	if err != nil {
		return err
	}
	s.toldOfFailure = s.toldOfFailure || exitCode != 0
	return s.wrapper.exit(exitCode)
}

// runTarget does with a call's tests what the task asks, and returns the exit code that Cargo is to see.
func (s *session) runTarget(ctx context.Context, c call) (int, error) {
	h := &harnessRun{session: s, call: c, arguments: c.harness}
	var err error
	if h.target, err = s.catalogue.find(ctx, c); err != nil {
		return h.runUnknown(err)
	}

	switch {
	case !s.takes(h.target):
		return 0, nil
	case h.target.ownHarness:
		return h.runAsOneTest()
	case !s.needsNames():
		return h.runLibtest()
	}

	names, err := h.list()
	if err != nil {
		return 0, fmt.Errorf("listing the tests of %s: %w", h.target.scope(), err)
	}
	if !h.choose(h.testsNamed(names)) {
		return 0, nil
	}
	return h.runLibtest()
}

// takes reports whether a target is this shard's, and may have tests that the task is about.
func (s *session) takes(t target) bool {
	if s.only != nil {
		return len(s.only[t.scope()]) > 0
	}
	if s.split == nil {
		return true
	}
	if !slices.Contains(s.divided, t.workspace) {
		s.divided = append(s.divided, t.workspace)
	}
	return slices.Contains(s.split.Mine(*t.workspace), t.scope())
}

// runUnknown runs a binary whose tests cannot be named, unless some tests must not run.
func (h *harnessRun) runUnknown(why error) (int, error) {
	name := filepath.Base(cmp.Or(h.call.binary, "rustdoc"))
	if h.needsNames() || h.split != nil {
		return 0, fmt.Errorf("choosing the tests of %s: %w", name, why)
	}
	h.noteUnrecorded("", "sickbay cannot name the tests of "+name, why.Error())
	_, exitCode, _, err := h.start()
	return exitCode, err
}

// start runs the harness in the user's sight.
func (h *harnessRun) start() (output string, exitCode int, took time.Duration, err error) {
	began := time.Now()
	output, exitCode, err = h.wrapper.show(h.call.command(h.arguments))
	return output, exitCode, time.Since(began), err
}

// list returns the names of the tests that the harness's arguments pick, with some more flags.
func (h *harnessRun) list(flags ...string) ([]string, error) {
	arguments := h.arguments.withoutValued("--logfile", "--format").with("--list").with(flags...)
	output, err := h.wrapper.ask(h.call.command(arguments))
	return readListing(output), err
}

// testsNamed returns the target's tests of some names, with their fates decided.
func (h *harnessRun) testsNamed(names []string) []*test {
	var tests []*test
	if h.target.kind == doctestKind {
		tests = newDoctests(h.target.scope(), names)
	} else {
		tests = newTests(h.target.scope(), names)
	}
	for _, one := range tests {
		if one.File != "" {
			one.File = h.Repo.Locate(absIn(h.call.dir, one.File))
		}
	}
	h.decide(tests)
	return tests
}

// choose keeps the harness to those of its tests that are to run, records the others, and reports whether to start it.
func (h *harnessRun) choose(tests []*test) bool {
	if h.listing {
		h.record(asListed(tests))
		return false
	}

	wanted, unwanted := divide(tests)
	leftOut := unwanted
	switch {
	case len(wanted) == 0 || len(unwanted) == 0 || h.target.ownHarness:
	case h.target.kind == doctestKind:
		h.arguments, leftOut = skippingDoctests(h.arguments, wanted, unwanted)
	default:
		h.arguments = exactly(h.arguments, wanted, unwanted)
	}
	h.record(withheldAmong(leftOut))

	isLeftOut := map[*test]bool{}
	for _, one := range leftOut {
		isLeftOut[one] = true
	}
	h.chosen = slices.DeleteFunc(slices.Clone(tests), func(one *test) bool { return isLeftOut[one] })
	for _, one := range h.chosen {
		if one.fate == withheld {
			h.warnings = append(h.warnings, fmt.Sprintf("%s ran muted, since rustdoc cannot leave it out by itself", one.Result))
		}
	}
	return len(wanted) > 0 || len(tests) == 0
}

func (h *harnessRun) record(results []*result.Result) {
	for _, r := range results {
		h.found.Repeat(r)
	}
}

// runAsOneTest runs a binary with a harness of its own. Nothing is known of that but its exit code, so it is one test.
func (h *harnessRun) runAsOneTest() (int, error) {
	tests := h.testsNamed([]string{h.target.name})
	if !h.choose(tests) {
		return 0, nil
	}
	output, exitCode, took, err := h.start()
	if err != nil {
		return 0, err
	}

	attempt := result.Attempt{Outcome: result.Passed, Duration: took}
	if exitCode != 0 {
		failure := result.Failure{Message: fmt.Sprint("it exited with code ", exitCode), Detail: scan.Clip(result.Plain(output))}
		attempt.Outcome = result.Failed
		attempt.Failures = []result.Failure{failure}
	}
	tests[0].setAttempt(attempt)
	h.recordRun(tests)
	if signal, crashed := signalOf(exitCode); crashed {
		h.found.Fail(h.target.scope(), fmt.Sprint("its process was ended by signal ", signal), "")
		return exitCode, nil
	}
	if tests[0].fate == runsMuted {
		return 0, nil
	}
	return exitCode, nil
}

// runLibtest runs the harness and records its tests. It returns 0 if the harness has accounted for them all, and only
// muted ones have failed. libtest goes on after a failure, and has no shared set-up or teardown, so those hid nothing.
func (h *harnessRun) runLibtest() (int, error) {
	h.arrange()
	output, exitCode, took, err := h.start()
	if err != nil {
		return 0, err
	}
	scope := h.target.scope()
	said := readTranscript(output, h.target.kind == doctestKind)
	if !said.started {
		h.noteSilence(output, exitCode)
		return exitCode, nil
	}
	if said.cutShort {
		h.recordCutShort(said, exitCode)
		return exitCode, nil
	}

	tests, ignored, accounted := h.identify(said)
	if !accounted {
		h.noteUnrecorded(scope, "the names of its tests do not add up to its summary", scan.Clip(result.Plain(output)))
		return exitCode, nil
	}
	setOutcomes(tests, ignored, said, took)
	h.recordRun(h.inOrderOfRunning(tests, said))

	if onlyTestsFailed := exitCode == testsFailed && said.failed > 0; exitCode != 0 && !onlyTestsFailed {
		h.found.Fail(scope, fmt.Sprintf("it exited with code %d after its tests had ended", exitCode), "")
		return exitCode, nil
	}
	if slices.ContainsFunc(tests, func(one *test) bool { return one.Fails() && one.fate == runs }) {
		return exitCode, nil
	}
	return 0, nil
}

// noteSilence accounts for a harness that has announced no tests.
func (h *harnessRun) noteSilence(output string, exitCode int) {
	detail := scan.Clip(result.Plain(output))
	if exitCode == 0 {
		h.noteUnrecorded(h.target.scope(), "it printed nothing that sickbay reads as libtest's usual output", detail)
		return
	}
	h.found.Fail(h.target.scope(), fmt.Sprintf("it exited with code %d, and sickbay saw none of its tests", exitCode), detail)
}

// identify returns the tests that a transcript is of and the names of the ignored ones, and reports whether they add up.
// The lines of progress usually tell. Under -q, or when a test prints such lines itself, the harness is asked.
func (h *harnessRun) identify(said transcript) (tests []*test, ignored []string, accounted bool) {
	names, ignored := said.namesSeen()
	linesTell := said.accountsFor(names, ignored)
	if linesTell && h.chosen == nil {
		return h.testsNamed(names), ignored, true
	}

	tests = h.planned()
	if !linesTell {
		ignored = nil
	}
	if !linesTell && said.ignored > 0 {
		ignored, _ = h.list("--ignored") // If that fails, the counts do not add up.
	}
	return tests, ignored, said.accountsFor(namesOf(tests), ignored)
}

// planned returns the tests that the harness was to run, or none if it cannot list them.
func (h *harnessRun) planned() []*test {
	if h.chosen != nil {
		return h.chosen
	}
	names, err := h.list()
	if err != nil {
		return nil
	}
	return h.testsNamed(names)
}

// setOutcomes gives each test its attempt. libtest does not time tests, so those that ran share the harness's time.
func setOutcomes(tests []*test, ignored []string, said transcript, took time.Duration) {
	share := took / time.Duration(max(said.total-said.ignored, 1))
	for _, one := range tests {
		attempt := result.Attempt{Outcome: result.Passed, Duration: share}
		if slices.Contains(ignored, one.name) {
			attempt = result.Attempt{Outcome: result.Skipped}
		}
		if slices.Contains(said.failedNames, one.name) {
			attempt.Outcome = result.Failed
			attempt.Failures = []result.Failure{said.failureOf(one.name)}
		}
		one.setAttempt(attempt)
	}
}

func (one *test) setAttempt(attempt result.Attempt) {
	one.Outcome = attempt.Outcome
	one.Attempts = []result.Attempt{attempt}
}

// recordCutShort records a harness that died, or that a test ended. No rule can excuse that.
func (h *harnessRun) recordCutShort(said transcript, exitCode int) {
	outcomes := map[string]result.Outcome{"ok": result.Passed, "FAILED": result.Failed, "ignored": result.Skipped}
	ended := map[string]result.Outcome{}
	for _, line := range said.seen {
		if outcome, hasEnded := outcomes[line.word]; hasEnded {
			ended[line.name] = outcome
		}
	}

	var finished []*test
	var unfinished scan.Text
	for _, one := range h.planned() {
		if outcome, hasEnded := ended[one.name]; hasEnded {
			one.setAttempt(result.Attempt{Outcome: outcome})
			finished = append(finished, one)
		} else {
			unfinished.Add("no outcome: " + one.name + "\n")
		}
	}
	h.recordRun(finished)
	message := fmt.Sprintf("its process ended with code %d before all its tests had", exitCode)
	h.found.Fail(h.target.scope(), message, unfinished.String())
}

// recordRun records the tests that the harness has run, but for those that only could not be left out.
func (h *harnessRun) recordRun(tests []*test) {
	scope := h.target.scope()
	ordering := result.Ordering{Name: scope, Workers: h.threads(), Versions: map[string]string{"cargo": h.version}}
	if h.only == nil {
		ordering.Seed = h.shuffledBy
	}
	var order []*result.Result
	for _, one := range tests {
		if one.fate == omitted {
			continue
		}
		one.Concurrent = ordering.Workers > 1
		h.found.Repeat(one.Result)
		if one.Outcome != result.Skipped {
			order = append(order, h.found.FindLike(one.Result))
		}
	}
	if len(order) > 0 {
		ordering.Order = map[string][]*result.Result{"": order}
		h.found.Orderings = append(h.found.Orderings, ordering)
	}
}

// threads returns how many tests libtest runs at once.
func (h *harnessRun) threads() int {
	asked, _ := strconv.Atoi(cmp.Or(h.arguments.value("--test-threads"), h.variables().Get("RUST_TEST_THREADS")))
	return cmp.Or(h.workers, asked, runtime.NumCPU())
}
