package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/hunt"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
)

// vary hunts among the picked tests, with the other tests of their files or packages for company.
// It adds each flake that is the branch's fault to found, and warns of those that are not.
func (l *Lab) vary(ctx context.Context, burnIn BurnIn, picked pickedTests, deadline time.Time, found *Burned) error {
	ran := slices.ContainsFunc(found.Tests, func(t BurnedTest) bool { return t.Runs > 0 })
	if !ran {
		return nil
	}
	huntCtx, cancel := context.WithTimeoutCause(ctx, deadline.Sub(l.Now()), hunt.ErrBudget)
	defer cancel()

	company := inSameScopes(picked.tests(), picked.among)
	company = slices.DeleteFunc(company, rule.Match(burnIn.Rules, picked.among).Covers)
	isPicked := l.isPartOfAny(picked.tests())

	grounds := l.newHuntLab(ctx, picked.among)
	haul, err := hunt.Run(huntCtx, grounds, hunt.Assignment{
		Pace:           l.Pace,
		Budget:         deadline.Sub(l.Now()),
		Tests:          l.aliasesOfResults(company),
		Partial:        len(company) < len(picked.among),
		Wanted:         isPicked,
		WatchesCompany: true,
		Settings:       triage.UsualSettings(),
	})
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	if errors.Is(err, hunt.ErrNoTestRan) {
		found.warn("no other orders, seeds or settings were tried within the budget of %s", burnIn.Budget)
		return nil
	}
	if err != nil {
		return err
	}

	found.Variations = haul.Runs
	found.Warnings = append(found.Warnings, haul.Warnings...)
	if haul.Stopped != "" {
		found.warn("the budget of %s ended it before all orders, seeds and settings were tried", burnIn.Budget)
	}
	for _, test := range slices.DeleteFunc(haul.Unconfirmed, func(test triage.Ref) bool { return !isPicked(test) }) {
		found.warn("%s failed under a variation, and could not be shown to again", test.Result())
	}

	blame := branchBlame{isPicked: isPicked, isEdited: l.isPartOfAny(picked.edited)}
	blame.isOlder = func(note triage.Note) bool {
		grounds.makeSubject(note.Test)
		return l.failsAt(huntCtx, burnIn.Base, note.Findings[0])
	}
	for _, find := range haul.Finds {
		subject := find.Note.Test.Result()
		if !rule.Match(burnIn.Rules, []*result.Result{subject}).Covers(subject) {
			blame.judge(find, found)
		}
	}
	return nil
}

// failsAt reports whether the subject is seen to fail on a commit too, under the conditions of a finding.
func (l *Lab) failsAt(ctx context.Context, commit string, finding triage.Finding) bool {
	old, err := l.at(ctx, commit)
	if err != nil {
		return false
	}
	defer func() { _ = old.Close() }() // Only temporary files are at stake.

	for range triage.RunsFor(finding.Baseline.Rate) {
		seen, err := old.Try(ctx, finding.Conditions)
		if err != nil || ctx.Err() != nil || seen.Outcome == result.Skipped {
			return false
		}
		if isFailure(seen.Outcome) {
			return true
		}
	}
	return false
}

// isPartOfAny returns a function that reports whether an alias is that of one of some tests, or of a part of one.
func (l *Lab) isPartOfAny(tests []*result.Result) func(triage.Ref) bool {
	keys := map[aliasKey]bool{}
	for _, alias := range l.aliasesOfResults(tests) {
		keys[keyOf(alias)] = true
	}
	return func(alias triage.Ref) bool {
		test := alias.Result()
		for hasParent := true; hasParent; test.Test, hasParent = test.Parent() {
			if keys[keyOf(triage.RefTo(test))] {
				return true
			}
		}
		return false
	}
}

// A branchBlame decides whether a flake is the fault of the branch.
type branchBlame struct {
	// isEdited is for the tests whose own lines changed, and isPicked also for those that a changed helper serves.
	isPicked, isEdited func(triage.Ref) bool
	// isOlder reports whether the test of a note was seen to fail in the same way before the branch began.
	isOlder func(triage.Note) bool
}

// judge adds a find to a burn-in's flakes if it is the branch's fault, and otherwise warns of it if it is of a picked test.
func (b branchBlame) judge(find hunt.Find, found *Burned) {
	note := find.Note
	test := note.Test.Result()
	polluters := slices.DeleteFunc(find.Polluters(), note.Test.Is)

	switch {
	case slices.ContainsFunc(polluters, b.isEdited):
		found.addFlake(note, "This branch adds or changes a test that makes it fail.")
	case !b.isPicked(note.Test):
		// The flake is of old tests only, and a hunt's to report.
	case !b.isEdited(note.Test) && b.isOlder(note):
		found.warn("%s is flaky (%s), and fails in that way without this branch too, so that does not block",
			test, note.Classification)
	case len(polluters) > 0 && !slices.ContainsFunc(polluters, b.isPicked):
		found.warn("%s fails after %s, which this branch does not change, so that does not block; the fault is the polluter's",
			test, strings.Join(note.Polluters, " or "))
	case note.Findings[0].Needs:
		found.warn("%s passes only after %s, which does not block; make it set up what it needs by itself",
			test, strings.Join(note.Polluters, " and "))
	case find.IsOfOrder && !find.HasCauseOfItsOwn():
		found.warn("%s fails %s, and no test was shown to be at fault, so that does not block; \"sickbay triage\" finds why",
			test, find.Seen)
	case len(polluters) > 0:
		found.addFlake(note, "The fault is its polluter's, of which this branch changes only a helper, so it may be older.")
	case b.isEdited(note.Test):
		found.addFlake(note, "")
	default:
		found.addFlake(note, "This branch changes a helper of it, and it was not seen to fail so without the branch.")
	}
}

// addFlake adds the flake that a note is of, with a remark on whose fault it is.
func (b *Burned) addFlake(note triage.Note, remark string) {
	test := note.Test.Result()
	b.Flakes = append(b.Flakes, BurnedFlake{
		ID:             test.ID(),
		Name:           test.Name(),
		Scope:          test.Scope,
		Project:        test.Project,
		Classification: note.Classification,
		Polluters:      note.Polluters,
		Summary:        strings.TrimSpace(fmt.Sprint(note.Findings[0].Summary, " ", remark)),
		Action:         note.Action,
		Failure:        note.Failure.Message,
	})
}
