package gotest

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner/gotest/gosource"
)

// A runScope is what one run was meant to cover.
type runScope struct {
	// isQuiet means that it is a run of sickbay's own.
	isQuiet bool
	// chosenPackages are the packages that the run's -run flag was made for.
	chosenPackages []string
	// skipped are the names that skip rules left out.
	skipped []string
	// without are the other tests that were left out.
	without []result.Test
}

// scopeOf returns the scope of a quiet run, or for nil, that of the user's own run.
func (s *session) scopeOf(run *quietRun) runScope {
	if run == nil {
		return runScope{chosenPackages: s.chosenPackages(), skipped: s.skippedNames(nil)}
	}
	return runScope{isQuiet: true, chosenPackages: run.packages, skipped: s.skippedNames(run.packages), without: run.without}
}

// annotate adds to the units of a run what only the source and Ginkgo's hook can tell. The user's own run is nil.
func (s *session) annotate(ctx context.Context, units []*result.Unit, run *quietRun) error {
	scope := s.scopeOf(run)
	for _, unit := range units {
		if err := s.annotateUnit(ctx, unit, scope); err != nil {
			return err
		}
	}
	return nil
}

// annotateUnit annotates one package. The source is left unread where that could change nothing.
func (s *session) annotateUnit(ctx context.Context, unit *result.Unit, scope runScope) error {
	unit.Partial = slices.ContainsFunc(s.only, func(test *result.Result) bool {
		return test.Scope == unit.Name && s.needsOwnRun(test, scope.chosenPackages)
	})
	if unit.Crash != nil {
		s.crashed[unit.Name] = true
	}

	failed := len(unit.Remarks) > 0 || slices.ContainsFunc(unit.Results, (*result.Result).FailedAnAttempt)
	endedMidTest := unit.LastHeard != ""
	hasSkipsToExplain := len(scope.skipped) > 0 || (scope.isQuiet && len(unit.SkipPlaces) > 0)
	if failed || endedMidTest || hasSkipsToExplain {
		if _, err := s.sources(ctx); err != nil {
			return err
		}
	}
	src := s.source(unit.Name)

	if endedMidTest && !failed {
		s.acceptClosedOutput(ctx, unit, src)
	}
	s.recordLeftOut(ctx, unit, src, scope.skipped, scope.without)

	// A skip is in doubt only beside a test that did not pass. For a quiet run, that test is in the user's own.
	if failed || scope.isQuiet || slices.ContainsFunc(unit.Results, isWithheld) {
		s.markDoubtfulSkips(ctx, unit, src)
	}
	if err := s.adoptSpecs(ctx, unit, src, scope.without); err != nil {
		return err
	}

	if failed {
		code := s.code(ctx, src)
		dropHarmlessRemarks(unit, code)
		s.warnOfVerbose(unit, code)
		blockOnDuplicateNames(unit, src)
	}
	return nil
}

// markDoubtfulSkips marks the skips that another test may have caused.
// Every t.Skip is made at run time, so the source has to tell.
func (s *session) markDoubtfulSkips(ctx context.Context, unit *result.Unit, src *source) {
	// With -cpu or -count, a test may pass in one round and skip in the next.
	isSkip := func(attempt result.Attempt) bool { return attempt.Outcome == result.Skipped }
	for _, r := range unit.Results {
		if !r.Withheld && slices.ContainsFunc(r.Attempts, isSkip) {
			r.SelfSkipped = !s.code(ctx, src).SkipIsFixed(r.Path, unit.SkipPlaces[r])
		}
	}
}

// acceptClosedOutput takes a package that exited 0 in the middle of a test for one that passed,
// if that test only closes its output, and if the missing end is the unit's only error.
func (s *session) acceptClosedOutput(ctx context.Context, unit *result.Unit, src *source) {
	function, _, _ := strings.Cut(unit.LastHeard, "/")
	if len(unit.Errors) != 1 || !s.code(ctx, src).ClosesOutput(function) {
		return
	}

	unit.Errors = nil
	unit.Clean = true
	unit.Results = slices.DeleteFunc(unit.Results, func(r *result.Result) bool { return r.Name() == unit.LastHeard })
	updateOrdering(unit)
	unit.Unrecorded = append(unit.Unrecorded, result.Error{
		Scope:   unit.Name,
		Message: unit.LastHeard + " closed standard output, so its end was lost, and the tests after it with it",
	})
}

// dropHarmlessRemarks drops the remarks that the source shows to be no failures.
func dropHarmlessRemarks(unit *result.Unit, code *gosource.Package) {
	teardownMayFail := code.TeardownMayFail()
	unit.Remarks = slices.DeleteFunc(unit.Remarks, func(remark result.Remark) bool {
		if remark.Place == "" {
			return remark.Mild && !teardownMayFail
		}
		_, message, _ := strings.Cut(remark.Text, remark.Place+": ")
		return code.OnlyLogs(remark.Place, message)
	})
}

// warnOfVerbose warns of failed tests that can see the one thing which sickbay's -json changes for them.
func (s *session) warnOfVerbose(unit *result.Unit, code *gosource.Package) {
	const warning = ` may ask testing.Verbose, which is true under sickbay; see whether "go test -v" fails too`
	if verboseAnyway := s.args.isOn("v") || s.args.isOn("json"); verboseAnyway {
		return
	}

	callers := code.TestsThatCall("Verbose")
	for _, r := range unit.Results {
		if r.Fails() && slices.Contains(callers, r.Name()) {
			s.runWarnings = append(s.runWarnings, r.String()+warning)
		}
	}
}

// blockOnDuplicateNames adds an error for each failure that may be of either of two tests with one name.
func blockOnDuplicateNames(unit *result.Unit, src *source) {
	for _, r := range unit.Results {
		isFunction := !isSpec(r.Test) && len(r.Path) == 1
		if isFunction && r.Fails() && src.declared()[r.Title()] > 1 {
			unit.Errors = append(unit.Errors, result.Error{
				Scope: unit.Name,
				Message: r.Name() + " is declared both in the package and in its _test package, " +
					"and go test cannot tell the two apart; rename one",
			})
		}
	}
}
