package jvm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

// Levers returns those that a trial of any fork may ask for.
func Levers() []triage.Lever {
	return []triage.Lever{triage.IterationSeed, triage.RandomSeed, triage.UndoChanges}
}

// LeversNotAskedFor returns those that a trial may claim although its build tool has made it.
func LeversNotAskedFor(trial runner.Trial) []triage.Lever {
	return slices.DeleteFunc(Levers(), func(lever triage.Lever) bool {
		_, hasSeed := trial.Seeds[lever]
		return hasSeed || lever == triage.UndoChanges && trial.Watch
	})
}

// NeedsOwnWorkers reports whether a trial is about tests that run at once, which only their build tool can arrange.
// A trial that leaves the number to a parallel build is taken to be, unless it asks for what only the launcher gives.
func NeedsOwnWorkers(trial runner.Trial, buildIsParallel bool) bool {
	needsLauncher := trial.Seed != "" || trial.Watch || len(trial.Seeds) > 0 || trial.Rounds > 1
	return trial.Workers > 1 || trial.Workers == 0 && buildIsParallel && !needsLauncher && len(trial.Only) != 1
}

// A forkTrial is a trial of the tests of one fork.
type forkTrial struct {
	runner.Trial
	fork     Fork
	launcher launcher
	// seeds are those of the trial's that can be applied, and nonDex holds the options that apply one of them.
	seeds  triage.Seeds
	nonDex []string
	report ForkReport
}

// A start is what one JVM runs: only some tests, or else whole classes.
type start struct {
	only    []*result.Result
	classes []string
	// firstRound is the number, from 0, that its first round has in the trial.
	firstRound, rounds int
}

// Try makes a trial whose Only, if it has one, holds only tests of the fork. With an error it returns what the trial had
// shown by then, which is all that is known of one that hung.
func (f Fork) Try(ctx context.Context, trial runner.Trial, source NonDexSource) (ForkReport, error) {
	for _, entry := range f.Classpath {
		if _, err := os.Stat(entry); err != nil {
			return ForkReport{}, fmt.Errorf("%w: %w", ErrUnfit, err)
		}
	}
	built, err := f.launcher(ctx, trial.Spec)
	if err != nil {
		return ForkReport{}, err
	}

	t := &forkTrial{Trial: trial, fork: f, launcher: built, report: ForkReport{Levers: Levers()}}
	if err := t.prepareSeeds(ctx, source); err != nil {
		return ForkReport{}, err
	}
	for _, s := range t.starts() {
		if err := t.run(ctx, s); err != nil {
			return t.report, err
		}
	}
	if trial.Subject != nil && (trial.Only == nil || slices.ContainsFunc(trial.Only, t.isSubject)) {
		t.report.failWithItsClass(trial.Subject)
	}
	return t.report, nil
}

func (t *forkTrial) isSubject(test *result.Result) bool { return test.Equal(t.Subject.Test) }

// prepareSeeds finds which of the trial's seeds can be applied. Without NonDex, the trial goes on without that seed.
func (t *forkTrial) prepareSeeds(ctx context.Context, source NonDexSource) error {
	t.seeds = triage.Seeds{}
	if seed, isAsked := t.Seeds[triage.RandomSeed]; isAsked {
		t.seeds[triage.RandomSeed] = seed
	}
	seed, isAsked := t.Seeds[triage.IterationSeed]
	if !isAsked {
		return nil
	}

	options, err := t.fork.nonDexOptions(ctx, t.Spec, source)
	if errors.Is(err, ErrUnfit) {
		t.loseLever(triage.IterationSeed)
		return nil
	}
	t.seeds[triage.IterationSeed] = seed
	t.nonDex = options
	return err
}

func (t *forkTrial) loseLever(lost triage.Lever) {
	t.report.Levers = slices.DeleteFunc(t.report.Levers, func(lever triage.Lever) bool { return lever == lost })
}

// starts returns the JVMs that the trial takes, in order.
func (t *forkTrial) starts() []start {
	var starts []start
	firstRound := 0
	for _, rounds := range t.roundsOfEachJVM() {
		for _, s := range t.testsOfEachJVM() {
			s.firstRound = firstRound
			s.rounds = rounds
			starts = append(starts, s)
		}
		firstRound += rounds
	}
	return starts
}

// roundsOfEachJVM divides the rounds among JVMs. As a rule there is one. But a static field often keeps the order that it
// was first given, as does any cache of reflection, and then only a new JVM gives a seed of NonDex's its chance.
func (t *forkTrial) roundsOfEachJVM() []int {
	const (
		mostJVMs    = 8
		leastRounds = 2 // A test still meets what its own earlier round has left.
	)
	rounds := max(t.Rounds, 1)
	if t.nonDex == nil {
		return []int{rounds}
	}
	shares := make([]int, max(min(rounds/leastRounds, mostJVMs), 1))
	for round := range rounds {
		shares[round%len(shares)]++
	}
	return shares
}

// testsOfEachJVM divides the tests among JVMs, as the build tool would.
func (t *forkTrial) testsOfEachJVM() []start {
	switch {
	case t.Only == nil && !t.fork.PerClass:
		return []start{{classes: t.orderedClasses()}}
	case !t.fork.PerClass:
		return []start{{only: t.Only}}
	}

	var starts []start
	if t.Only == nil {
		for _, class := range t.orderedClasses() {
			starts = append(starts, start{classes: []string{class}})
		}
	}
	for i, test := range t.Only {
		if i == 0 || t.fork.starterOf(test.Scope) != t.fork.starterOf(t.Only[i-1].Scope) {
			starts = append(starts, start{})
		}
		last := &starts[len(starts)-1]
		last.only = append(last.only, test)
	}
	return starts
}

// orderedClasses returns the fork's classes in their usual order, or in the one that the trial's seed gives.
func (t *forkTrial) orderedClasses() []string {
	if t.Seed == "" {
		return t.fork.Classes
	}
	place := func(class string) string {
		sum := sha256.Sum256([]byte(t.Seed + "\x00" + class))
		return string(sum[:])
	}
	return slices.SortedFunc(slices.Values(t.fork.Classes), func(a, b string) int { return cmp.Compare(place(a), place(b)) })
}

// run starts one JVM, and adds what it shows to the report.
func (t *forkTrial) run(ctx context.Context, s start) error {
	folder, err := os.MkdirTemp(t.Scratch, "jvm-")
	if err != nil {
		return err
	}
	requestFile := filepath.Join(folder, "request")
	eventsFile := filepath.Join(folder, "events")
	if err := os.WriteFile(requestFile, []byte(t.requestFor(s, eventsFile)), 0o600); err != nil {
		return err
	}

	limited := ctx
	if t.fork.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, t.fork.Timeout*time.Duration(s.rounds))
		defer cancel()
	}
	exitCode, runErr := process.Run(limited, t.command(s, folder, requestFile))
	got := t.report.readEvents(eventsFile)
	if interruption := context.Cause(ctx); interruption != nil {
		return interruption
	}

	if !got.began && len(t.report.Rounds) == 0 {
		return errors.Join(fmt.Errorf("%w: java exited with code %d", ErrUnfit, exitCode), runErr)
	}
	if !got.ended {
		const message = "a JVM that ran tests ended early, so some have no result"
		t.report.Errors = append(t.report.Errors, result.Error{Message: message, Detail: fmt.Sprint("exit code ", exitCode)})
	}
	for source := range t.seeds {
		if !slices.Contains(got.seeded, source) {
			t.loseLever(source)
		}
	}
	return runErr
}

// command returns the command that starts a JVM, which may write in a folder.
func (t *forkTrial) command(s start, folder, requestFile string) process.Command {
	args := []string{t.fork.java()}
	// Java alone does not heed this variable. A build's own option comes later, and so stands.
	if temporary := t.Env.Get("TMPDIR"); temporary != "" {
		args = append(args, "-Djava.io.tmpdir="+temporary)
	}
	args = append(args, t.fork.Options...)

	if t.nonDex != nil {
		args = slices.Concat(args, t.nonDex, nonDexSettings(t.seeds[triage.IterationSeed]+s.firstRound, folder))
	}
	_, seedsRandom := t.seeds[triage.RandomSeed]
	if seedsRandom {
		args = append(args, "-Xbootclasspath/a:"+t.launcher.BootJar)
	}
	if seedsRandom || t.Watch {
		args = append(args, "-javaagent:"+t.launcher.Jar)
	}

	classpath := joinPath(slices.Concat(t.fork.Classpath, []string{t.launcher.Jar})...)
	command := t.Launch(append(args, "-cp", classpath, "sickbay.Launcher", requestFile)...)
	command.Dir = t.fork.Dir
	command.Env = command.Env.With(t.fork.Env...)
	command.Stdin = nil
	return command
}
