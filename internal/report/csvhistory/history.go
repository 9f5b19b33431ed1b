package csvhistory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// allOtherTests, in place of a test's name, says that the known tests which the run does not list have passed.
const allOtherTests = "*"

var outcomes = map[string]result.Outcome{
	"pass": result.Passed, "passed": result.Passed,
	"fail": result.Failed, "failed": result.Failed,
	"skip": result.Skipped, "skipped": result.Skipped,
}

// A history puts rows together into runs.
type history struct {
	defaultBranch  string
	testsByVariant map[string]*knownTests
	seenRuns       map[string]bool
	current        *openRun // nil between runs
}

// knownTests are the tests that one variant has had so far.
type knownTests struct {
	keys   []string        // in the order in which they first came
	tests  []result.Test   // in the same order
	active map[string]bool // false for a test that was skipped when it was last listed
}

// An openRun is a run whose rows are still being read.
type openRun struct {
	name         string // as the file has it
	origin       result.Origin
	known        *knownTests
	listed       map[string]*result.Result
	othersPassed bool // It has a row for allOtherTests.
	// generated holds, for each lasting name, the generated names that the run has had for it.
	generated map[string][]string
}

func newHistory(defaultBranch string) *history {
	return &history{defaultBranch: defaultBranch, testsByVariant: map[string]*knownTests{}, seenRuns: map[string]bool{}}
}

// add puts a row into the current run, or starts a run with it if there is none.
func (h *history) add(r row) error {
	if !utf8.ValidString(r.run) || !utf8.ValidString(r.branch) || !utf8.ValidString(r.test) {
		return errors.New(`a name is not in UTF-8; save the file as "CSV UTF-8"`)
	}
	if h.current == nil {
		if err := h.startRun(r); err != nil {
			return err
		}
	}

	if r.test == allOtherTests {
		h.current.othersPassed = true
		return nil
	}
	return h.current.addAttempt(r)
}

func (h *history) startRun(first row) error {
	if first.run == "" {
		return errors.New("the run is empty")
	}
	if h.seenRuns[first.run] {
		return fmt.Errorf("the run %.100q comes again after another; keep each run's rows together", first.run)
	}
	if err := checkNotRounded("run", first.run); err != nil {
		return err
	}
	if err := checkNotRounded("commit", first.commit); err != nil {
		return err
	}
	started, err := parseTime(first.time)
	if err != nil {
		return err
	}

	variant, id := splitRunName(first.run)
	if h.testsByVariant[variant] == nil {
		h.testsByVariant[variant] = &knownTests{active: map[string]bool{}}
	}
	h.seenRuns[first.run] = true
	h.current = &openRun{
		name: first.run,
		origin: result.Origin{
			Run:     id,
			Variant: variant,
			Commit:  first.commit,
			Branch:  cmp.Or(first.branch, h.defaultBranch),
			Started: started.UTC(),
		},
		known:     h.testsByVariant[variant],
		listed:    map[string]*result.Result{},
		generated: map[string][]string{},
	}
	return nil
}

// splitRunName reads a name such as "linux@412". One with nothing after an "@" is an ID alone.
func splitRunName(name string) (variant, id string) {
	at := strings.LastIndex(name, "@")
	if at < 0 || at == len(name)-1 {
		return "", name
	}
	return name[:at], name[at+1:]
}

func (run *openRun) addAttempt(r row) error {
	if r.test == "" {
		return errors.New("the test is empty")
	}
	outcome, ok := outcomes[strings.ToLower(r.outcome)]
	if !ok {
		return fmt.Errorf("the outcome is %.40q, and not pass, fail or skip", r.outcome)
	}

	key, ordinal := run.identify(r.test)
	res := run.listed[key]
	if res == nil {
		res = &result.Result{Test: result.Test{Path: []string{r.test}, Ordinal: ordinal}}
		run.listed[key] = res
	}
	// A first attempt may go without its number.
	expected := strconv.Itoa(len(res.Attempts) + 1)
	if cmp.Or(withoutZeroFraction(r.attempt), "1") != expected {
		return fmt.Errorf("attempt %.10q of %.100q stands where attempt %s should", r.attempt, r.test, expected)
	}

	attempt := result.Attempt{Outcome: outcome}
	if outcome == result.Failed && r.message != "" {
		attempt.Failures = []result.Failure{{Message: scan.Clip(r.message)}}
	}
	res.Attempts = append(res.Attempts, attempt)
	res.Outcome = result.Retried(res.Attempts)

	if _, isKnown := run.known.active[key]; !isKnown {
		run.known.keys = append(run.known.keys, key)
		run.known.tests = append(run.known.tests, res.Lasting())
	}
	run.known.active[key] = res.Outcome != result.Skipped
	return nil
}

// identify returns a key that a test has in every run, and its ordinal. Names that differ only in a seed or an address
// are one test from run to run, but namesakes within a run.
func (run *openRun) identify(name string) (key string, ordinal int32) {
	lasting := result.LastingText(name)
	if lasting == name {
		return name, 0
	}
	position := slices.Index(run.generated[lasting], name)
	if position < 0 {
		position = len(run.generated[lasting])
		run.generated[lasting] = append(run.generated[lasting], name)
	}
	return lasting + "\x00" + strconv.Itoa(position), int32(position)
}

// finishRun ends the current run, and returns it as a part.
func (h *history) finishRun() *gate.RecordedPart {
	run := h.current
	h.current = nil

	part := &gate.RecordedPart{Part: result.Part{Proof: result.ReportsAlone}, Origin: run.origin, Trusted: true}
	for i, key := range run.known.keys {
		if listed := run.listed[key]; listed != nil {
			part.Results = append(part.Results, listed)
			continue
		}
		if run.othersPassed && run.known.active[key] {
			part.Results = append(part.Results, &result.Result{Test: run.known.tests[i], Outcome: result.Passed})
		}
	}
	return part
}
