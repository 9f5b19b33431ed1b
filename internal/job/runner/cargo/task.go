package cargo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

// A task is a command, and what is to become of each of its tests.
type task struct {
	runner.RunRequest
	command command

	// only, unless it is nil, holds the IDs of the only tests to run, by their scopes.
	only map[string][]string
	// split, if set, keeps the run to one shard's test binaries.
	split *shard.Split
	// aside marks a run of sickbay's own, which must leave the user's reports alone.
	aside bool
	// listing means that tests are to be named, and none is to run.
	listing bool
	// workers is how many tests are to run at once, or 0 for the command's own number.
	workers int

	// order, in a trial that chooses one, holds the tests of only as they are to start.
	order []*result.Result
	// seed shuffles the tests, if all are to run.
	seed string
}

// taskAside returns the task that runs some tests, or else all, with their failures held.
func taskAside(spec runner.Spec, tests []*result.Result) task {
	t := task{RunRequest: runner.RunRequest{Spec: spec, Others: runner.Hold}, aside: true}
	if tests != nil {
		t.only = map[string][]string{}
	}
	for _, test := range tests {
		t.only[test.Scope] = append(t.only[test.Scope], test.ID())
	}
	return t
}

// A fate is what becomes of one test.
type fate int

const (
	// runs leaves the test alone.
	runs fate = iota
	// runsMuted keeps its failure out of the runner's verdict.
	runsMuted
	// withheld leaves it out, and reports it as skipped.
	withheld
	// omitted leaves it out, with no result.
	omitted
)

func (f fate) leavesOut() bool { return f == withheld || f == omitted }

// decide gives each of some tests its fate. It reads no guards, since the gate matches the rules again.
func (t task) decide(tests []*test) {
	matches := rule.Match(t.Rules, resultsOf(tests))
	for _, one := range tests {
		picking := matches.Picking(one.Result)
		switch {
		case t.only != nil && !slices.Contains(t.only[one.Scope], one.ID()):
			one.fate = omitted
		case len(picking) > 0 && t.Rules[picking[0]].Action == rule.Skip:
			one.fate = withheld
		case len(picking) > 0 || t.Others == runner.Hold:
			one.fate = runsMuted
		case t.Others == runner.Omit:
			one.fate = omitted
		default:
			one.fate = runs
		}
	}
}

// needsNames reports whether tests have to be listed before any of them runs.
func (t task) needsNames() bool { return t.listing || t.only != nil || t.LeavesOut() }

// asListed returns the results that a listing gives some tests, whose fates are decided.
func asListed(tests []*test) []*result.Result {
	for _, one := range tests {
		one.Withheld = one.fate.leavesOut()
	}
	return resultsOf(tests)
}

// variables returns the environment that Cargo gets, with what a launcher such as env adds to it.
func (t task) variables() process.Env {
	env := t.Env
	for _, word := range t.Command[:t.Launcher] {
		if strings.Contains(word, "=") && !strings.HasPrefix(word, "-") {
			env = env.With(word)
		}
	}
	return env
}

// runAsTyped runs the user's command unchanged, and reads nothing but its exit code.
func (t task) runAsTyped(ctx context.Context) (runner.CommandResult, error) {
	exitCode, err := process.Run(ctx, t.Process(t.Command...))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	return runner.CommandResult{Part: result.Part{ExitCode: &exitCode}}, nil
}

// runUnrecorded runs a command whose tests sickbay cannot see, unless that would run some which must not.
func (t task) runUnrecorded(ctx context.Context, why error) (runner.CommandResult, error) {
	if t.needsNames() || t.aside || t.split != nil {
		return runner.CommandResult{}, runner.NotStarted(fmt.Errorf("sickbay cannot choose this command's tests: %w", why))
	}
	ran, err := t.runAsTyped(ctx)
	ran.Unrecorded = []result.Error{{Message: "sickbay cannot see this command's tests: " + why.Error()}}
	return ran, err
}

// ask runs a command that prints an answer, and returns that.
func ask(ctx context.Context, question process.Command) ([]byte, error) {
	var answer bytes.Buffer
	var complaint scan.SharedText
	question.Untended = true // It leaves nothing running, and the search for leftovers takes time.
	question.Stdin = nil
	question.Stdout = &answer
	question.Stderr = &complaint
	exitCode, err := process.Run(ctx, question)
	if err != nil {
		return nil, err
	}
	if exitCode != 0 {
		firstLine, _, _ := strings.Cut(complaint.String(), "\n")
		return nil, fmt.Errorf("%q exited with code %d: %s", strings.Join(question.Args, " "), exitCode, firstLine)
	}
	return answer.Bytes(), nil
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// requireVersion asks a tool for its version, and returns that unless it is older than the oldest that will do.
func (t task) requireVersion(ctx context.Context, tool []string, oldest string) (string, error) {
	answer, err := ask(ctx, t.Launch(words(tool).with("--version")...))
	if err != nil {
		return "", err
	}
	version := string(versionNumber.Find(answer))
	if version == "" {
		return "", errors.New("it does not say its version")
	}
	if slices.Compare(numbersOf(version), numbersOf(oldest)) < 0 {
		return "", fmt.Errorf("its version is %s, and sickbay needs %s or later", version, oldest)
	}
	return version, nil
}

func numbersOf(version string) []int {
	var numbers []int
	for digits := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(digits) // The pattern has let only digits through.
		numbers = append(numbers, number)
	}
	return numbers
}
