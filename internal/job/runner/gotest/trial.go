package gotest

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// usualGinkgoSeed gives specs their usual order. Ginkgo always shuffles them, so any one seed has to stand for it.
const usualGinkgoSeed = "1"

// trial makes a trial, one package at a time. With an error, it returns what the trial had shown by then.
func (s *session) trial(ctx context.Context, t runner.Trial) (runner.TrialResult, error) {
	count, _ := strconv.Atoi(s.args.value("count")) // If it is no number, go test will say so.
	shown := runner.TrialResult{Insight: runner.Insight{Repeats: count > 1}}

	packages, err := s.trialPackages(ctx, t)
	if err != nil {
		return shown, err
	}
	shown.Part, err = runOneByOne(packages, func(importPath string) ([]*result.Unit, int, error) {
		run := quietRun{packages: []string{importPath}, order: trialOrder(t), flags: []string{countFlag(t)}}
		return s.runQuietly(ctx, run)
	})
	return shown, err
}

// trialPackages returns the packages that a trial runs. They share no process, so a trial of the suite runs only its subject's.
func (s *session) trialPackages(ctx context.Context, t runner.Trial) ([]string, error) {
	if t.Subject == nil || s.narrowed {
		return s.Planned(ctx)
	}
	if s.task.InScript {
		return s.ownPackages(ctx, []string{t.Subject.Scope})
	}
	return []string{t.Subject.Scope}, nil
}

// trialOrder returns the seeds for a trial. One with no seed has the usual order, whatever the command says.
func trialOrder(t runner.Trial) order {
	if t.AsTyped {
		return order{}
	}
	asked := parseSeed(t.Seed)
	return order{
		shuffle: cmp.Or(asked.shuffle, "off"),
		ginkgo:  cmp.Or(asked.ginkgo, asked.shuffle, usualGinkgoSeed),
	}
}

func countFlag(t runner.Trial) string {
	return "-count=" + strconv.Itoa(max(t.Rounds, 1))
}

// Reproduce returns the "go test" command that runs a trial's tests, which are in one package.
// It returns nil if one of them is a spec of Ginkgo's, which -run cannot pick.
func (requests) Reproduce(t runner.Trial) []string {
	goTool, args, _ := goTestOf(t.Spec)
	var names []string
	for _, test := range t.Only {
		if isSpec(test.Test) {
			return nil
		}
		names = append(names, test.Name())
	}

	overrides := []string{countFlag(t), "-run=" + runPattern(args.value("run"), names)}
	if t.Seed != "" {
		overrides = append(overrides, "-shuffle="+t.Seed)
	}
	packages := packageArguments([]string{t.Only[0].Scope}, args.packages)
	args = args.without("run", "count", "shuffle", "json").without(fileFlags...)

	return slices.Concat(t.Command[:t.Launcher], []string{goTool, "test"}, args.with(packages, overrides...))
}
