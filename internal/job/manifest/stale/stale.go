// Package stale finds the entries of a manifest whose tests have moved, and offers the edit that mends each.
//
// An entry is reviewed text, so it never follows its test by itself.
package stale

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/move"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest"

	"al.essio.dev/pkg/shellescape"
)

// A Search looks for the tests of the entries that pick none of a run's, or that may pick another than they were written for.
// It asks git nothing if each entry picks a test and no test has failed.
type Search struct {
	Repo checkout.Repo
	// Earlier returns a commit from before the change under test, or "".
	Earlier func() string
	// Thorough also looks as far back as the manifest's last change, for a move that was merged without its edit.
	Thorough bool
}

// Find returns the stale entries among some rules.
func (s Search) Find(ctx context.Context, rules []*rule.Rule, results []*result.Result) []move.StaleEntry {
	entries := slices.DeleteFunc(slices.Clone(rules), func(q *rule.Rule) bool { return q.Stored || q.Test == "" })
	if len(entries) == 0 {
		return nil
	}
	matches := rule.Match(slices.Clone(entries), results)
	var fitting, unfit []*rule.Rule
	for _, q := range entries {
		if len(matches.Fits(q)) > 0 {
			fitting = append(fitting, q)
		} else {
			unfit = append(unfit, q)
		}
	}

	found := s.findLost(ctx, unfit, results)
	if s.Thorough || slices.ContainsFunc(results, (*result.Result).Fails) {
		found = append(found, s.findTaken(ctx, fitting, results)...)
	}
	return found
}

// findLost looks for the tests of some entries that pick nothing.
func (s Search) findLost(ctx context.Context, unfit []*rule.Rule, results []*result.Result) []move.StaleEntry {
	if len(unfit) == 0 {
		return nil
	}
	found := s.since(ctx, s.Earlier(), unfit, results)
	for _, e := range found {
		unfit = slices.DeleteFunc(unfit, func(q *rule.Rule) bool { return q == e.Entry })
	}
	if !s.Thorough || len(unfit) == 0 {
		return found
	}
	edited, _ := s.Repo.Git(ctx, "--literal-pathspecs", "log", "-1", "--format=%H", "--", s.Repo.Abs(fileOf(unfit[0])))
	return append(found, s.since(ctx, edited, unfit, results)...)
}

// findTaken returns those of some entries whose tests the change has moved, and that now pick a test which took the old name.
// It finds none if the change edits the manifest, since an entry may then be meant for the newcomer.
func (s Search) findTaken(ctx context.Context, fitting []*rule.Rule, results []*result.Result) []move.StaleEntry {
	if len(fitting) == 0 {
		return nil
	}
	earlier := s.Earlier()
	found := slices.DeleteFunc(s.since(ctx, earlier, fitting, results), func(e move.StaleEntry) bool { return !e.NameTaken })
	if len(found) == 0 {
		return nil
	}

	file := s.Repo.Abs(fileOf(fitting[0]))
	then, _ := s.Repo.Git(ctx, "--literal-pathspecs", "ls-tree", earlier, "--", file)
	now, err := s.Repo.Git(ctx, "hash-object", "--", file)
	if err != nil || !strings.Contains(then, now) {
		return nil
	}
	return found
}

func (s Search) since(ctx context.Context, commit string, entries []*rule.Rule, results []*result.Result) []move.StaleEntry {
	return source.New(s.Repo).Moves(ctx, commit, "").StaleEntries(entries, results)
}

// fileOf returns the manifest that an entry is in, from a source such as "test-quarantine.json:12".
func fileOf(entry *rule.Rule) string {
	return entry.Source[:max(0, strings.LastIndexByte(entry.Source, ':'))]
}

// Advice says what became of an entry's test, and ends in the command that mends the entry.
func Advice(e move.StaleEntry) string {
	was, now := e.Entry.Selector, e.Selector()
	args := []string{"sickbay", "manifest", "move"}
	flag := func(name, value string) {
		if value != "" {
			args = append(args, name, value)
		}
	}
	args = append(args, was.Test, now.Test)
	flag("--scope", was.Scope)
	flag("--to-scope", now.Scope)
	flag("--project", was.Project)
	args = append(args, wording.VariantFlag(was.Variant)...)
	if file := fileOf(e.Entry); filepath.Base(file) != manifest.FileName {
		flag("--manifest", file)
	}

	const became = "The entry for %q at %s is for a test that git shows to have become %s."
	advice := fmt.Sprintf(became, was, e.Entry.Source, e.Present)
	if e.NameTaken {
		advice += " Another test has taken the old name, and the entry now covers that one."
	}
	return advice + " To have the entry follow it:\n" + shellescape.QuoteCommand(args)
}

// Offer adds the advice on some stale entries to a verdict: to the failures of their tests, or else as warnings.
func Offer(verdict *gate.Verdict, entries []move.StaleEntry) {
	for _, e := range entries {
		isGiven := false
		for i := range verdict.Reasons {
			reason := &verdict.Reasons[i]
			if reason.Kind != gate.KindFailure || !reason.Result.Within(e.Present) {
				continue
			}
			reason.Advice = Advice(e)
			reason.Quarantine = nil // The test has its entry already.
			isGiven = true
		}
		if !isGiven {
			verdict.Warnings = append(verdict.Warnings, Advice(e))
		}
	}
}
