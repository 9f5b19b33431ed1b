package gotest

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/gotest/ginkgo"
	"sickbay/internal/report/gojson"
)

// FirstUnits returns the packages of the user's own run.
func (s *session) FirstUnits() []*result.Unit { return s.firstUnits }

// Planned returns the import paths of the command's packages.
func (s *session) Planned(ctx context.Context) ([]string, error) {
	if s.narrowed {
		return s.chosenPackages(), nil
	}
	sources, err := s.sources(ctx)
	if err != nil {
		return nil, err
	}
	return importPathsOf(sources), nil
}

// Rerun runs some packages with the user's flags. If a run without the step's tests would prove
// nothing, it makes none, and returns a failed unit that says why.
func (s *session) Rerun(ctx context.Context, step confirm.Step) ([]*result.Unit, int, error) {
	if obstacle := s.obstacleToLeavingOut(ctx, step.Without); obstacle != nil {
		refused := &result.Unit{Name: step.Units[0], Errors: []result.Error{*obstacle}}
		return []*result.Unit{refused}, result.UsualFailureCode, nil
	}

	order := parseSeed(step.Seed)
	if !s.args.has("shuffle") {
		order.shuffle = ""
	}
	units, exitCode, err := s.runQuietly(ctx, quietRun{packages: step.Units, without: step.Without, order: order})
	if followsUsersRun := s.firstUnits != nil; followsUsersRun && err == nil {
		err = s.completeProfile()
	}
	return units, exitCode, err
}

// runChosen runs the chosen tests out of sight. It takes their packages one by one, so that no test's namesake runs.
func (s *session) runChosen(ctx context.Context) (result.Part, error) {
	return runOneByOne(s.chosenPackages(), func(importPath string) ([]*result.Unit, int, error) {
		return s.Rerun(ctx, confirm.Step{Units: []string{importPath}})
	})
}

// runOneByOne runs each package by itself, and returns all their results with the first exit code that is not 0.
// It stops at an error, and returns the results so far with it.
func runOneByOne(packages []string, run func(importPath string) ([]*result.Unit, int, error)) (result.Part, error) {
	var all []*result.Unit
	exitCode := 0
	for _, importPath := range packages {
		units, code, err := run(importPath)
		all = append(all, units...)
		exitCode = cmp.Or(exitCode, code)
		if err != nil {
			return runner.PartOfUnits(all, exitCode), err
		}
	}
	return runner.PartOfUnits(all, exitCode), nil
}

// A quietRun is one of sickbay's own runs, which prints nothing and leaves the user's files alone.
type quietRun struct {
	packages []string
	// without are tests to leave out, besides those that skip rules do.
	without []result.Test
	order   order
	// flags override all others but -shuffle.
	flags []string
	// show, if set, is given each event as it comes.
	show func([]byte, gojson.Line)
}

// runQuietly makes a quiet run, and returns its units and exit code.
func (s *session) runQuietly(ctx context.Context, run quietRun) ([]*result.Unit, int, error) {
	leftOut := s.skippedNames(run.packages)
	for _, test := range run.without {
		if !isSpec(test) {
			leftOut = append(leftOut, test.Name())
		}
	}
	choosing, err := s.choosingFlags(run.packages, leftOut)
	if err != nil {
		return nil, 0, err
	}
	s.alsoSkipGenerated(choosing, run.without)

	overrides := slices.Concat([]string{"-json"}, choosing, s.quietFlags(), run.flags)
	if run.order.shuffle != "" {
		overrides = append(overrides, "-shuffle="+run.order.shuffle)
	}
	args := s.args
	args.binaryArgs = slices.Concat(s.ginkgoFlags(run), ginkgo.WithoutReports(args.binaryArgs))
	packages := packageArguments(run.packages, s.patterns)

	units, exitCode, err := s.stream(ctx, args.with(packages, overrides...), run.show)
	if err != nil {
		return nil, 0, err
	}
	err = s.annotate(ctx, units, &run)
	return units, exitCode, err
}

// binaryKeepingFlags make go test keep the test binary, by default in the working directory.
var binaryKeepingFlags = []string{"o", "cpuprofile", "memprofile", "blockprofile", "mutexprofile"}

// quietFlags turn the cache off, and send the files that the user asked for to
// the scratch folder. Those flags stay on, since TestMain may check its coverage.
func (s *session) quietFlags() []string {
	scratch := s.task.Scratch

	// One run is to show all the failures that there are.
	flags := []string{"-failfast=false"}
	// Any count turns the cache off, so the user's own will do.
	if !s.args.has("count") {
		flags = append(flags, "-count=1")
	}

	for _, name := range fileFlags {
		if s.args.value(name) != "" {
			flags = append(flags, "-"+name+"="+filepath.Join(scratch, name))
		}
	}
	if s.args.has("outputdir") || s.args.isOn("artifacts") {
		flags = append(flags, "-outputdir="+scratch)
	}
	if slices.ContainsFunc(binaryKeepingFlags, s.args.has) {
		flags = append(flags, "-o="+scratch+string(filepath.Separator))
	}
	return flags
}
