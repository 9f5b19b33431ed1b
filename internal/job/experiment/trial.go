package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

const (
	// A trial is taken to hang once it has run hangFactor times as long as the last clean one of its kind.
	hangFactor = 20
	// defaultMinTimeout keeps a quick trial from being taken to hang only because the machine is busy.
	defaultMinTimeout = time.Minute
)

var errHung = errors.New("hung")

// A finishedTrial is what one start of the runner showed.
type finishedTrial struct {
	runner.TrialResult
	// left holds the files and folders that the trial left changed, by names that are the same in every trial.
	left []string
	// output is all that the runner printed, secrets included.
	output string
	// hung means that the lab ended the trial for taking too long.
	hung bool
}

// isClean reports whether nothing failed, in a test or outside one.
func (t finishedTrial) isClean() bool {
	return len(t.Errors) == 0 && !slices.ContainsFunc(t.Results, (*result.Result).Fails)
}

// trialFolder returns the folder of the latest trial. The next trial empties it.
func (l *Lab) trialFolder() string { return filepath.Join(l.copy.Scratch(), "trial") }

// attachmentFolder returns where the runner puts what the latest trial's failures left, such as traces.
func (l *Lab) attachmentFolder() string { return filepath.Join(l.trialFolder(), "kept") }

// putBack clears away all that earlier trials have left.
func (l *Lab) putBack(ctx context.Context) error {
	if err := l.moveStraysAside(ctx); err != nil {
		return err
	}
	return l.copy.PutBack()
}

// runTrial makes a trial from the baseline, for as long as it takes.
func (l *Lab) runTrial(ctx context.Context, request runner.Trial) (finishedTrial, error) {
	return l.runCheckingForks(ctx, request, l.runAsItIs)
}

// runAsItIs makes a trial in the copy as it is now.
func (l *Lab) runAsItIs(ctx context.Context, request runner.Trial) (finishedTrial, error) {
	return l.callRunner(request.Spec, func(spec runner.Spec) (runner.TrialResult, error) {
		request.Spec = spec
		request.Keep = l.attachmentFolder()
		return l.runner.Try(ctx, request)
	})
}

// callRunner makes one call to the runner, in the copy, with an empty scratch folder and with its output captured.
// If the call fails, what it had shown by then is returned with the error.
func (l *Lab) callRunner(spec runner.Spec, call func(runner.Spec) (runner.TrialResult, error)) (finishedTrial, error) {
	if err := os.RemoveAll(l.trialFolder()); err != nil {
		return finishedTrial{}, err
	}
	spec.Scratch = filepath.Join(l.trialFolder(), "own")
	if err := os.MkdirAll(spec.Scratch, 0o700); err != nil {
		return finishedTrial{}, err
	}

	spec.Origin = l.Repo.Root
	spec.Repo = l.copy.Repo
	spec.Env = l.copy.Env(spec.Env, spec.Command)
	spec.Command = l.copy.Command(spec.Command)

	var output scan.SharedText
	spec.Stdout = &output
	spec.Stderr = &output
	shown, err := call(spec)

	trial := finishedTrial{TrialResult: shown, output: output.String()}
	trial.BlockOnUnrecorded()
	l.learnAliases(trial.Results)
	trial.left = l.noteLeftovers(trial.Created)
	return trial, l.secrets.inError(err)
}

// noteLeftovers finds all that is to be put back, given what the runner saw created outside the copy. It returns the names.
func (l *Lab) noteLeftovers(created []string) []string {
	l.strays = append(l.strays, l.copy.Strays(created)...)
	names := l.copy.Left()
	for _, stray := range l.strays {
		names = append(names, stray.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// runUnlessHung makes a trial from the baseline, and ends it if it takes far longer than the last clean one of its kind.
// A hang is a flake too, which would otherwise use all the time up and leave only clean runs behind.
//
// The kind is any text that is the same for trials that should take equally long.
func (l *Lab) runUnlessHung(ctx context.Context, kind string, request runner.Trial) (finishedTrial, error) {
	return l.runCheckingForks(ctx, request, func(ctx context.Context, request runner.Trial) (finishedTrial, error) {
		return l.runOnLeftovers(ctx, kind, request)
	})
}

// runOnLeftovers is like runUnlessHung, but the trial meets the files that the one before it left.
// What it is said to have left includes those.
func (l *Lab) runOnLeftovers(ctx context.Context, kind string, request runner.Trial) (finishedTrial, error) {
	usual, hasRunCleanly := l.cleanDurations[kind]
	timeout := max(hangFactor*usual, l.minTimeout)
	start := time.Now()
	if hasRunCleanly {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errHung)
		defer cancel()
	}

	trial, err := l.runAsItIs(ctx, request)
	if errors.Is(context.Cause(ctx), errHung) {
		// Any error only says that the runner was stopped. The hang is what the trial found.
		message := fmt.Sprintf("the run timed out after %s, where the last clean one took %s",
			timeout.Round(time.Second), usual.Round(time.Millisecond))
		trial.hung = true
		trial.Errors = slices.Insert(trial.Errors, 0, result.Error{Message: message})
		return trial, nil
	}

	if trial.isClean() {
		l.cleanDurations[kind] = time.Since(start)
	}
	return trial, err
}

// trouble says in a few lines what went wrong in a trial outside its tests. It returns "" if nothing did.
func (l *Lab) trouble(trial finishedTrial) string {
	if len(trial.Errors) == 0 {
		return ""
	}
	first := trial.Errors[0]
	detail := cmp.Or(first.Detail, trial.output)
	return l.secrets.inText(strings.TrimSpace(first.Message + "\n" + detail))
}

// interruptionOr returns why the context has ended, if it has, and otherwise the runner's error.
// A runner that is stopped fails in some way of its own, or not at all, and neither says why.
func interruptionOr(ctx context.Context, runnerErr error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return runnerErr
}

// isFailure reports whether an outcome is that of a test which failed, even if it then passed on a retry.
func isFailure(outcome result.Outcome) bool {
	return outcome == result.Failed || outcome == result.Flaky
}

// worse returns the worse of two outcomes. Failed is the worst, then Flaky, then Passed, and Skipped counts for nothing.
func worse(a, b result.Outcome) result.Outcome { return min(a, b) }

// isPartOf reports whether a result is that of a test, or of one of its subtests or parameter sets, in the same project.
func isPartOf(r, test *result.Result) bool {
	return r.Project == test.Project && r.Within(test.Test)
}
