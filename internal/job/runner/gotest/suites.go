package gotest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/gotest/ginkgo"
	"sickbay/internal/report/gojson"
)

// findSuites notes which of the command's packages import Ginkgo. It lists them only if their module may.
func (s *session) findSuites(ctx context.Context) error {
	module, _ := os.ReadFile(s.env.GOMOD) // outside a module there is none
	inWorkspace := s.env.GOWORK != "" && s.env.GOWORK != "off"
	if !inWorkspace && !s.args.has("modfile") && !bytes.Contains(module, []byte(ginkgo.Module)) {
		return nil
	}
	sources, err := s.sources(ctx)
	if err != nil {
		return ctx.Err() // go test will say what is wrong, and a suite that fails without its hook blocks
	}
	for _, src := range sources {
		if src.ImportPath != filesPackage && !s.inModuleCache(src.Dir) {
			src.ginkgoUser = ginkgo.User(src.Dir, src.testFiles())
		}
	}
	return nil
}

// launch returns a command that runs tests, and tells Ginkgo's hook where to write.
func (s *session) launch(args []string) process.Command {
	cmd := s.spec.Launch(args...)
	if slices.ContainsFunc(s.listed, func(src *source) bool { return src.ginkgoUser != "" }) {
		cmd.Env = cmd.Env.With(ginkgo.FolderVariable + "=" + s.spec.Scratch)
	}
	return cmd
}

// ginkgoFlags returns the flags that order and choose the specs of a run. Only a package with a suite would take them.
func (s *session) ginkgoFlags(run request) (flags []string) {
	if len(run.packages) != 1 || s.source(run.packages[0]).ginkgoUser == "" {
		return nil
	}
	if run.order.ginkgo != "" {
		flags = append(flags, "-ginkgo.seed="+run.order.ginkgo)
	}
	if suite := s.suites[run.packages[0]]; suite != nil {
		flags = append(flags, suite.SkipFlags(specsAmong(run.without))...)
	}
	return append(flags, ginkgo.FocusFlags(s.chosenSpecs(run.packages[0]))...)
}

func specsAmong(tests []result.Test) []result.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t result.Test) bool { return t.Style == result.StyleGo })
}

func (s *session) chosenSpecs(importPath string) (specs []result.Test) {
	for _, r := range s.only {
		if r.Scope == importPath {
			specs = append(specs, r.Test)
		}
	}
	return specsAmong(specs)
}

// adoptSpecs puts a unit's Ginkgo specs in the place of the test that ran them. That test
// stands for the whole suite, so a failure of it that no spec accounts for is an error.
func (s *session) adoptSpecs(ctx context.Context, u *result.Unit, src *source, run request) error {
	var suite *ginkgo.SpecSuite
	if src.ginkgoUser != "" {
		skipIsFixed := func(node, place string) bool { return s.code(ctx, src).SpecSkipIsFixed(node, place) }
		var err error
		suite, err = ginkgo.Take(s.spec.Scratch, u.Name, skipIsFixed)
		if err != nil {
			return fmt.Errorf("reading the specs of %s: %w", u.Name, err)
		}
	}
	host := hostOf(u, src, suite != nil)
	switch {
	case host == nil:
		return nil
	case suite == nil && !host.Fails(): // it was cached, or has no hook
		return nil
	case suite != nil && host.Outcome == result.Passed && suite.Failed(): // it meant them to, so they are no results
		return nil
	case suite == nil && slices.Contains(u.Suites, host):
		u.Errors = append(u.Errors, gojson.SuiteFailure(host))
		return nil
	case suite == nil:
		suite = &ginkgo.SpecSuite{}
	}
	if suite.Description != "" {
		s.suites[u.Name] = suite
	}
	s.noteEntriesFor(host)
	if host.Fails() {
		u.Errors = append(u.Errors, suite.Errors...)
		blameSpecs(u, host, suite)
	}
	u.Errors = append(u.Errors, suite.Withhold(specsAmong(run.without))...)

	specs := suite.Results
	if chosen := s.chosenSpecs(u.Name); len(chosen) > 0 {
		specs = slices.DeleteFunc(slices.Clone(specs), func(r *result.Result) bool {
			return r.Outcome == result.Skipped && !slices.ContainsFunc(chosen, r.Equal)
		})
	}
	at := slices.Index(u.Results, host)
	u.Results = slices.Insert(u.Results, at, specs...)
	u.Results = slices.DeleteFunc(u.Results, func(r *result.Result) bool { return host.Within(r.Test) })
	noteOrder(u)
	if suite.Seed != "" {
		u.Ordering.Seed = order{shuffle: u.Ordering.Seed, ginkgo: suite.Seed}.seed()
		u.Ordering.Replay = strings.TrimSpace(u.Ordering.Replay + " -ginkgo.seed=" + suite.Seed)
	}
	return nil
}

// hostOf returns the test that ran a unit's Ginkgo suite, or that failed on its way to doing so. It is nil if there is none.
func hostOf(u *result.Unit, src *source, specsRan bool) *result.Result {
	if len(u.Suites) > 0 {
		return u.Suites[0]
	}
	for _, r := range u.Results {
		failedItself := r.Fails() && !r.BySubtests
		if len(r.Path) == 1 && (specsRan || failedItself) && slices.Contains(src.suiteTests(), r.Title()) {
			return r
		}
	}
	return nil
}

// blameSpecs accounts for the failure of a suite's test by its specs, or else makes an error of it.
func blameSpecs(u *result.Unit, host *result.Result, suite *ginkgo.SpecSuite) {
	output := host.Failures()
	hung := u.Crash != nil && slices.ContainsFunc(u.Crash.Hung, func(r *result.Result) bool { return r.Equal(host.Test) })
	panicked := u.Crash != nil && len(output) > 0 && gojson.Crashed(output[len(output)-1].Detail)
	switch {
	case hung && suite.Unfinished != nil:
		suite.Unfinished.Attempts[0].Failures = output
		u.Crash.Hung = slices.DeleteFunc(u.Crash.Hung, func(r *result.Result) bool { return r.Equal(host.Test) })
		u.Crash.Hung = append(u.Crash.Hung, suite.Unfinished)
		u.Crash.Message = suite.Unfinished.Name() + " never ended, so later tests did not run"
	case len(suite.Errors) > 0:
	case hung || panicked || !suite.Failed() && !host.BySubtests:
		failure := result.Error{Scope: u.Name, Message: host.Name() + " failed outside the specs of its Ginkgo suite"}
		if len(output) > 0 {
			failure.Detail = output[len(output)-1].Text()
		}
		u.Errors = append(u.Errors, failure)
	}
}

// noteEntriesFor warns of the rules that name a suite's test, since they excuse nothing.
func (s *session) noteEntriesFor(host *result.Result) {
	matches := rule.Match(s.spec.Rules, []*result.Result{host})
	for _, q := range s.spec.Rules {
		if q.Test != "" && len(matches.Fits(q)) > 0 && s.refused[q] == "" {
			const note = "%s: %s runs a whole Ginkgo suite, so this excuses nothing; quarantine the flaky spec"
			s.notes = append(s.notes, fmt.Sprintf(note, q.Source, host.Name()))
		}
	}
}
