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

// trial runs one package at a time. Packages share no process, so a suite's trial runs only its subject's.
func (s *session) trial(ctx context.Context, t runner.Trial) (runner.TrialResult, error) {
	var all []*result.Unit
	exitCode := 0
	count, _ := s.args.value("count")
	times, _ := strconv.Atoi(count) // go test will say what is wrong with it
	var packages []string
	var err error
	if t.Subject != nil && !s.narrowed {
		packages = []string{t.Subject.Scope}
	} else {
		packages, err = s.Planned(ctx)
	}
	for i := 0; i < len(packages) && err == nil; i++ {
		run := request{packages: packages[i : i+1], flags: []string{countFlag(t)}}
		if !t.AsTyped {
			run.order = parseSeed(t.Seed)
			run.order.ginkgo = cmp.Or(run.order.ginkgo, run.order.shuffle, usualGinkgoSeed)
			run.order.shuffle = cmp.Or(run.order.shuffle, "off")
		}
		var units []*result.Unit
		var code int
		units, code, err = s.runAside(ctx, run)
		all = append(all, units...)
		exitCode = cmp.Or(exitCode, code)
	}
	return runner.TrialResult{Part: runner.PartOfUnits(all, exitCode), Repeats: times > 1}, err
}

func countFlag(t runner.Trial) string {
	if t.Twice {
		return "-count=2"
	}
	return "-count=1"
}

// Reproduce implements runner.Reproducer.
func (Runner) Reproduce(spec runner.Trial) []string {
	args, _ := testArguments(spec.Command[spec.Launcher:])
	return reproduce(spec, spec.Command[spec.Launcher], parseArguments(args))
}

// Reproduce implements runner.Reproducer, with plain "go test".
func (Gotestsum) Reproduce(spec runner.Trial) []string {
	c, _ := parseGotestsum(spec.Command[spec.Launcher:])
	return reproduce(spec, "go", parseArguments(c.args))
}

func reproduce(spec runner.Trial, goTool string, a arguments) []string {
	var names []string
	for _, r := range spec.Only {
		if r.Style != result.StyleGo {
			return nil // a spec of Ginkgo's, which -run cannot pick
		}
		names = append(names, r.Name())
	}
	users, _ := a.value("run")
	flags := []string{countFlag(spec), "-run=" + narrow(users, names)}
	if spec.Seed != "" {
		flags = append(flags, "-shuffle="+spec.Seed)
	}
	a.flags = slices.DeleteFunc(a.flags, func(f flag) bool {
		return slices.Contains([]string{"run", "count", "shuffle", "json"}, f.name) || slices.Contains(fileFlags, f.name)
	})
	packages := (&session{packages: a.packages}).patterns([]string{spec.Only[0].Scope})
	return slices.Concat(spec.Command[:spec.Launcher], []string{goTool, "test"}, a.with(packages, flags...))
}
