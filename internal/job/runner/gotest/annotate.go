package gotest

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner/gotest/gosource"
)

// annotate adds to the units of a run what only the source and Ginkgo's hook can tell. The user's own run
// has no request, and is not aside. The source is left unread where that could change nothing.
func (s *session) annotate(ctx context.Context, units []*result.Unit, run request, aside bool) error {
	chosen := run.packages
	if !aside {
		chosen = s.chosenPackages()
	}
	leftOut := s.skipped(run.packages)
	for _, u := range units {
		u.Partial = slices.ContainsFunc(s.only, func(r *result.Result) bool { return r.Scope == u.Name && s.waits(r, chosen) })
		s.crashed[u.Name] = s.crashed[u.Name] || u.Crash != nil
		failed := len(u.Remarks) > 0 || slices.ContainsFunc(u.Results, (*result.Result).FailedAnAttempt)
		needsSource := failed || u.LastHeard != "" || len(leftOut) > 0 || aside && len(u.SkipPlaces) > 0
		if needsSource {
			if _, err := s.sources(ctx); err != nil {
				return err
			}
		}
		src := s.source(u.Name)
		if u.LastHeard != "" && !failed {
			s.weighSilence(ctx, u, src)
		}
		s.bookSkips(ctx, u, src, leftOut, run.without)
		// A skip is in doubt only beside a test that did not pass. For a later run, that test is in the first.
		mayDoubtSkips := failed || aside || slices.ContainsFunc(u.Results, func(r *result.Result) bool { return r.Withheld })
		if mayDoubtSkips {
			s.markSkips(ctx, u, src)
		}
		if err := s.adoptSpecs(ctx, u, src, run); err != nil {
			return err
		}
		if failed {
			s.weighOutput(ctx, u, src)
			refuseTwins(u, src)
		}
	}
	return nil
}

// markSkips marks the skips that another test may have caused. Every t.Skip is made at run time, so the source has to tell.
func (s *session) markSkips(ctx context.Context, u *result.Unit, src *source) {
	for _, r := range u.Results {
		// With -cpu or -count, a test may pass in one round and skip in the next.
		skipped := slices.ContainsFunc(r.Attempts, func(a result.Attempt) bool { return a.Outcome == result.Skipped })
		if skipped && !r.Withheld {
			r.SelfSkipped = !s.code(ctx, src).SkipIsFixed(r.Path, u.SkipPlaces[r])
		}
	}
}

// weighSilence takes a package that exited 0 in the middle of a test for one that passed, if that test only closes its output.
func (s *session) weighSilence(ctx context.Context, u *result.Unit, src *source) {
	test, _, _ := strings.Cut(u.LastHeard, "/")
	if len(u.Errors) != 1 || !s.code(ctx, src).ClosesOutput(test) {
		return
	}
	u.Errors, u.Clean = nil, true
	u.Results = slices.DeleteFunc(u.Results, func(r *result.Result) bool { return r.Name() == u.LastHeard })
	noteOrder(u)
	u.Unrecorded = append(u.Unrecorded, result.Error{
		Scope:   u.Name,
		Message: u.LastHeard + " closed standard output, so its end was lost, and the tests after it with it",
	})
}

// weighOutput drops the remarks that the source shows to be no failures.
func (s *session) weighOutput(ctx context.Context, u *result.Unit, src *source) {
	code := s.code(ctx, src)
	teardownMayFail := code.TeardownMayFail()
	u.Remarks = slices.DeleteFunc(u.Remarks, func(m result.Remark) bool {
		if m.Place == "" {
			return m.Mild && !teardownMayFail
		}
		_, message, _ := strings.Cut(m.Text, m.Place+": ")
		return code.OnlyLogs(m.Place, message)
	})
	if !s.args.on("v") && !s.args.on("json") {
		s.noteVerbose(u, code)
	}
}

// noteVerbose warns of failed tests that can see the one thing which -json changes for them.
func (s *session) noteVerbose(u *result.Unit, code *gosource.Package) {
	askers := code.TestsThatCall("Verbose")
	for _, r := range u.Results {
		if r.Fails() && slices.Contains(askers, r.Name()) {
			const note = ` may ask testing.Verbose, which is true under sickbay; see whether "go test -v" fails too`
			s.notes = append(s.notes, r.String()+note)
		}
	}
}

// refuseTwins blocks on a failure that may be of either of two tests.
func refuseTwins(u *result.Unit, src *source) {
	for _, r := range u.Results {
		if r.Style == result.StyleGo && len(r.Path) == 1 && r.Fails() && src.declared()[r.Title()] > 1 {
			u.Errors = append(u.Errors, result.Error{
				Scope: u.Name,
				Message: r.Name() + " is declared both in the package and in its _test package, " +
					"and go test cannot tell the two apart; rename one",
			})
		}
	}
}
