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

// To go test, a whole Ginkgo suite is one test, which is called its host here. A hook that an overlay
// adds to the package reports the suite's specs, and they take the host's place among the results.

// isSpec reports whether a test is a spec of Ginkgo's, and so is unknown to go test.
func isSpec(test result.Test) bool { return test.Style != result.StyleGo }

func specsAmong(tests []result.Test) []result.Test {
	var specs []result.Test
	for _, test := range tests {
		if isSpec(test) {
			specs = append(specs, test)
		}
	}
	return specs
}

// findSuites notes which of the command's packages import Ginkgo. It lists them only if their module may.
func (s *session) findSuites(ctx context.Context) error {
	if !s.mayUseGinkgo() {
		return nil
	}
	sources, err := s.sources(ctx)
	if err != nil {
		// Only an interruption is an error. go test will say what else is wrong, and a suite that fails without its hook blocks.
		return ctx.Err()
	}

	for _, src := range sources {
		canTakeHook := src.ImportPath != filesPackage && !s.inModuleCache(src.Dir)
		if canTakeHook {
			src.ginkgoUser = ginkgo.User(src.Dir, src.testFiles())
		}
	}
	return nil
}

// mayUseGinkgo reports whether go.mod names Ginkgo, or is not the only file that could.
func (s *session) mayUseGinkgo() bool {
	inWorkspace := s.env.GOWORK != "" && s.env.GOWORK != "off"
	if inWorkspace || s.args.has("modfile") {
		return true
	}
	goMod, _ := os.ReadFile(s.env.GOMOD) // Outside a module there is none.
	return bytes.Contains(goMod, []byte(ginkgo.Module))
}

// launch returns a command that runs tests, and tells Ginkgo's hook where to write.
func (s *session) launch(args []string) process.Command {
	cmd := s.task.Launch(args...)
	if slices.ContainsFunc(s.listed, (*source).usesGinkgo) {
		cmd.Env = cmd.Env.With(ginkgo.FolderVariable + "=" + s.task.Scratch)
	}
	return cmd
}

// ginkgoFlags returns the flags that order and choose the specs of a run.
// Only a package with a suite would take them, so a run of several packages gets none.
func (s *session) ginkgoFlags(run quietRun) []string {
	if len(run.packages) != 1 {
		return nil
	}
	importPath := run.packages[0]
	if !s.source(importPath).usesGinkgo() {
		return nil
	}

	var flags []string
	if run.order.ginkgo != "" {
		flags = append(flags, "-ginkgo.seed="+run.order.ginkgo)
	}
	if suite := s.suites[importPath]; suite != nil {
		flags = append(flags, suite.SkipFlags(specsAmong(run.without))...)
	}
	return append(flags, ginkgo.FocusFlags(s.chosenSpecs(importPath))...)
}

// chosenSpecs returns the specs of a package that the session keeps to.
func (s *session) chosenSpecs(importPath string) []result.Test {
	var specs []result.Test
	for _, r := range s.only {
		if r.Scope == importPath && isSpec(r.Test) {
			specs = append(specs, r.Test)
		}
	}
	return specs
}

// adoptSpecs puts a unit's Ginkgo specs in the place of their host, given the tests that the run was to go without.
// The host stands for the whole suite, so a failure of it that no spec accounts for is an error.
func (s *session) adoptSpecs(ctx context.Context, unit *result.Unit, src *source, without []result.Test) error {
	suite, err := s.takeSuite(ctx, src)
	if err != nil {
		return err
	}
	specsWereReported := suite != nil
	host := hostOf(unit, src, specsWereReported)
	if host == nil {
		return nil
	}

	if specsWereReported && host.Outcome == result.Passed && suite.Failed() {
		return nil // The host meant its specs to fail, so they are no results.
	}
	if !specsWereReported {
		if !host.Fails() {
			return nil // The package was cached, or has no hook.
		}
		if slices.Contains(unit.Suites, host) {
			unit.Errors = append(unit.Errors, gojson.SuiteFailure(host))
			return nil
		}
		suite = &ginkgo.SpecSuite{} // The host failed before it started the suite.
	}

	if suite.Description != "" {
		s.suites[unit.Name] = suite
	}
	s.warnOfRulesForHost(host)
	if host.Fails() {
		unit.Errors = append(unit.Errors, suite.Errors...)
		accountForHostFailure(unit, host, suite)
	}
	unit.Errors = append(unit.Errors, suite.Withhold(specsAmong(without))...)
	s.replaceHost(unit, host, suite)
	return nil
}

// takeSuite returns what the hook has reported of a package's suite in the last run, or nil if it reported nothing.
func (s *session) takeSuite(ctx context.Context, src *source) (*ginkgo.SpecSuite, error) {
	if !src.usesGinkgo() {
		return nil, nil
	}
	skipIsFixed := func(node, place string) bool { return s.code(ctx, src).SpecSkipIsFixed(node, place) }
	suite, err := ginkgo.Take(s.task.Scratch, src.ImportPath, skipIsFixed)
	if err != nil {
		return nil, fmt.Errorf("reading the specs of %s: %w", src.ImportPath, err)
	}
	return suite, nil
}

// hostOf returns the test that ran a unit's Ginkgo suite, or that failed on its way to doing so. It is nil if there is none.
func hostOf(unit *result.Unit, src *source, specsRan bool) *result.Result {
	if len(unit.Suites) > 0 {
		return unit.Suites[0]
	}
	for _, r := range unit.Results {
		failedItself := r.Fails() && !r.BySubtests
		mayBeHost := len(r.Path) == 1 && (specsRan || failedItself)
		if mayBeHost && slices.Contains(src.suiteTests(), r.Title()) {
			return r
		}
	}
	return nil
}

// accountForHostFailure puts the failure of a suite's host down to its specs, or else makes an error of it.
func accountForHostFailure(unit *result.Unit, host *result.Result, suite *ginkgo.SpecSuite) {
	failures := host.Failures()
	var last result.Failure
	if len(failures) > 0 {
		last = failures[len(failures)-1]
	}
	crash := unit.Crash
	isHost := func(r *result.Result) bool { return r.Equal(host.Test) }
	hung := crash != nil && slices.ContainsFunc(crash.Hung, isHost)
	panicked := crash != nil && len(failures) > 0 && gojson.Crashed(last.Detail)

	if spec := suite.Unfinished; hung && spec != nil {
		spec.Attempts[0].Failures = failures
		crash.Hung = append(slices.DeleteFunc(crash.Hung, isHost), spec)
		crash.Message = spec.Name() + " never ended, so later tests did not run"
		return
	}
	if len(suite.Errors) > 0 {
		return // Those are the unit's errors by now, and block already.
	}

	isExplained := suite.Failed() || host.BySubtests
	if hung || panicked || !isExplained {
		outside := result.Error{Scope: unit.Name, Message: host.Name() + " failed outside the specs of its Ginkgo suite"}
		if len(failures) > 0 {
			outside.Detail = last.Text()
		}
		unit.Errors = append(unit.Errors, outside)
	}
}

// replaceHost puts a suite's specs among a unit's results, in place of their host and any tests around it.
func (s *session) replaceHost(unit *result.Unit, host *result.Result, suite *ginkgo.SpecSuite) {
	specs := suite.Results
	if chosen := s.chosenSpecs(unit.Name); len(chosen) > 0 {
		// Ginkgo reports as skipped the specs that were not asked for.
		specs = slices.DeleteFunc(slices.Clone(specs), func(spec *result.Result) bool {
			isChosen := slices.ContainsFunc(chosen, spec.Equal)
			return spec.Outcome == result.Skipped && !isChosen
		})
	}

	position := slices.Index(unit.Results, host)
	unit.Results = slices.Insert(unit.Results, position, specs...)
	unit.Results = slices.DeleteFunc(unit.Results, func(r *result.Result) bool { return host.Within(r.Test) })
	updateOrdering(unit)

	if suite.Seed != "" {
		unit.Ordering.Seed = order{shuffle: unit.Ordering.Seed, ginkgo: suite.Seed}.seed()
		unit.Ordering.Replay = strings.TrimSpace(unit.Ordering.Replay + " -ginkgo.seed=" + suite.Seed)
	}
}

// warnOfRulesForHost warns of the rules that name a suite's host, since they excuse nothing.
func (s *session) warnOfRulesForHost(host *result.Result) {
	const warning = "%s: %s runs a whole Ginkgo suite, so this excuses nothing; quarantine the flaky spec"
	matches := rule.Match(s.task.Rules, []*result.Result{host})
	for _, q := range s.task.Rules {
		namesHost := q.Test != "" && len(matches.Fits(q)) > 0
		hasWarning := s.refused[q] != ""
		if namesHost && !hasWarning {
			s.runWarnings = append(s.runWarnings, fmt.Sprintf(warning, q.Source, host.Name()))
		}
	}
}
