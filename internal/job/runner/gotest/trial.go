package gotest

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// usualGinkgoSeed gives specs their usual order. Ginkgo always shuffles them, so any one seed has to stand for it.
const usualGinkgoSeed = "1"

// A packageTrial is what one package's share of a trial showed.
type packageTrial struct {
	units    []*result.Unit
	exitCode int
	runner.Insight
}

// trial makes a trial, one package at a time. With an error, it returns what the trial had shown by then.
func (s *session) trial(ctx context.Context, t runner.Trial) (runner.TrialResult, error) {
	shown := runner.TrialResult{Insight: runner.Insight{Repeats: s.typedCount() > 1}}
	packages, err := s.trialPackages(ctx, t)
	if err != nil {
		return shown, err
	}

	shown.Part, err = runOneByOne(packages, func(importPath string) ([]*result.Unit, int, error) {
		tried, err := s.tryPackage(ctx, t, importPath)
		if t.Subject != nil && t.Subject.Scope != importPath {
			tried.Levers = nil // They say nothing of what took effect for the subject.
		}
		shown.Add(tried.Insight)
		return tried.units, tried.exitCode, err
	})
	slices.Sort(shown.Levers)
	shown.Levers = slices.Compact(shown.Levers)
	return shown, err
}

// typedCount returns the command's own -count, or 0 if it has none. If that is no number, go test will say so.
func (s *session) typedCount() int {
	count, _ := strconv.Atoi(s.args.value("count"))
	return count
}

// trialPackages returns the packages that a trial runs. They share no process, so a trial of the suite runs only its subject's.
func (s *session) trialPackages(ctx context.Context, t runner.Trial) ([]string, error) {
	if s.narrowed {
		return groupsInOrder(s.only, t.Subject, func(test *result.Result) string { return test.Scope }), nil
	}
	if t.Subject == nil {
		return s.Planned(ctx)
	}
	if s.task.InScript {
		return s.ownPackages(ctx, []string{t.Subject.Scope})
	}
	return []string{t.Subject.Scope}, nil
}

// groupsInOrder returns the groups that some tests are in, once each. A group takes
// the place of its first test, except that the subject's takes the place of the subject.
func groupsInOrder(tests []*result.Result, subject *result.Result, groupOf func(*result.Result) string) []string {
	var groups []string
	isPlaced := map[string]bool{}
	for _, test := range tests {
		group := groupOf(test)
		if subject != nil && test.Equal(subject.Test) {
			groups = slices.DeleteFunc(groups, func(placed string) bool { return placed == group })
			isPlaced[group] = false
		}
		if !isPlaced[group] {
			groups = append(groups, group)
			isPlaced[group] = true
		}
	}
	return groups
}

// tryPackage makes one package's share of a trial.
func (s *session) tryPackage(ctx context.Context, t runner.Trial, importPath string) (packageTrial, error) {
	if t.Watch && (t.Race || s.args.isOn("race")) {
		return s.watchBesideDetector(ctx, t, importPath)
	}
	return s.tryInOneProcess(ctx, t, importPath)
}

// tryInOneProcess starts a package's binary where it can, and otherwise go test. If it watches, it detects no races.
func (s *session) tryInOneProcess(ctx context.Context, t runner.Trial, importPath string) (packageTrial, error) {
	hasDetector, err := s.canDetectRaces(ctx)
	if err != nil {
		return packageTrial{}, err
	}
	wanted := recipe{race: t.Race && hasDetector && !t.Watch, watch: t.Watch, seeds: len(t.Seeds) > 0}

	// A command that is tried as typed is one that a person will be given, so it is go test that has to run it.
	var built testBinary
	if !t.AsTyped {
		if built, err = s.bestBinary(ctx, importPath, wanted); err != nil {
			return packageTrial{}, err
		}
	}

	var tried packageTrial
	var races raceReports
	run := quietRun{packages: []string{importPath}, order: trialOrder(t), show: races.add}
	if built.path != "" {
		tried, err = s.runProbed(ctx, t, built, run)
		hasDetector = hasDetector && built.race == t.Race
	} else {
		run.flags = s.trialFlags(t, importPath, wanted)
		tried.units, tried.exitCode, err = s.runQuietly(ctx, run)
	}
	if hasDetector {
		tried.Levers = append(tried.Levers, triage.RaceDetector)
	}
	if err != nil {
		return tried, err
	}

	races.complete(tried.units)
	return tried, s.noteRaceOf(t.Subject, tried.units)
}

// trialFlags returns the flags by which go test does what it can of a trial.
func (s *session) trialFlags(t runner.Trial, importPath string, wanted recipe) []string {
	rounds := s.roundsOf(t, importPath)
	flags := []string{countFlag(rounds)}
	if rounds > 1 && !t.AsTyped {
		flags = append(flags, "-timeout="+s.timeoutOf(rounds).String())
	}
	if wanted.race {
		flags = append(flags, "-race")
	}
	return flags
}

// roundsOf returns how often a trial runs a package's tests in one process.
func (s *session) roundsOf(t runner.Trial, importPath string) int {
	runsSpecs := s.source(importPath).usesGinkgo() && (!s.narrowed || len(s.chosenSpecs(importPath)) > 0)
	switch {
	case runsSpecs:
		return 1 // Ginkgo refuses to run a suite twice.
	case t.AsTyped:
		return max(t.Rounds, s.typedCount(), 1)
	default:
		return max(t.Rounds, 1)
	}
}

// trialOrder returns the seeds for a trial. One with no seed has the usual order, whatever the command says.
func trialOrder(t runner.Trial) order {
	if t.AsTyped {
		return order{}
	}
	asked := parseSeed(t.Seed)
	return order{
		shuffle: cmp.Or(asked.shuffle, noShuffle),
		ginkgo:  cmp.Or(asked.ginkgo, asked.shuffle, usualGinkgoSeed),
	}
}

// noShuffle is the value of -shuffle that leaves tests in their order.
const noShuffle = "off"

func countFlag(rounds int) string { return "-count=" + strconv.Itoa(max(rounds, 1)) }
