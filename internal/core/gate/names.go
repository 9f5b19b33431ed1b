package gate

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// A name that fits two tests excuses neither, even if they are in different parts of a build.
// This file finds the tests that a run's names are held against.

// testsOfOtherRuns returns the tests that a run's suite has in the build's other variants,
// and those of other suites that an entry of the run names there too.
// They all read as passed: they are there for names to fit, and their failures are not this run's.
func testsOfOtherRuns(run []*RecordedPart, build []RunVerdict) []*result.Result {
	own := run[0].runKey()

	var tests []*result.Result
	for _, other := range build {
		for _, part := range other.Deciding {
			if part.Origin.Suite != own.suite {
				tests = appendAsPassed(tests, namedBySharedEntries(part, run))
			} else if part.Origin.Variant != own.variant {
				tests = appendAsPassed(tests, part.Results)
			}
		}
	}
	return tests
}

func appendAsPassed(tests, results []*result.Result) []*result.Result {
	for _, r := range results {
		if r.Outcome != result.Passed {
			r = &result.Result{Test: r.Test, Project: r.Project, File: r.File, Tags: r.Tags, Outcome: result.Passed}
		}
		tests = append(tests, r)
	}
	return tests
}

// namedBySharedEntries returns the tests of another suite's part that are named by an entry which a run has too.
func namedBySharedEntries(other *RecordedPart, run []*RecordedPart) []*result.Result {
	var shared []*rule.Rule
	for _, entry := range other.Snapshot.Rules {
		if entry.IsName() && !entry.Stored && hasEntry(run, entry) {
			shared = append(shared, entry)
		}
	}
	if len(shared) == 0 {
		return nil
	}

	// With no results in view, no name is ambiguous, so each picks all that it fits.
	matches := rule.Match(shared, nil)

	var tests []*result.Result
	for _, r := range other.Results {
		if len(matches.Picking(r)) > 0 {
			tests = append(tests, r)
		}
	}
	return tests
}

// hasEntry reports whether any of a run's parts had the entry of a manifest that another suite's rule comes from.
func hasEntry(run []*RecordedPart, entry *rule.Rule) bool {
	for _, part := range run {
		for _, own := range part.Snapshot.Rules {
			if areOneEntry(own, entry) {
				return true
			}
		}
	}
	return false
}

// areOneEntry reports whether two suites' rules come from the same entry of a manifest.
func areOneEntry(a, b *rule.Rule) bool {
	if a.Selector != b.Selector || a.OneSuite || b.OneSuite {
		return false
	}

	// A job names the manifest from its own folder, which may be below the root.
	const upward = `./\`
	sameLine := strings.TrimLeft(a.Source, upward) == strings.TrimLeft(b.Source, upward)
	return sameLine && a.Issue == b.Issue && a.Reason == b.Reason
}

// NamesAtStake are the names in a build's rules that could excuse a failure, or account for a test that was left out.
// A test that passed bears on such a rule only if the name fits it too.
type NamesAtStake struct {
	// lines has one name on each.
	lines string
}

// FindNamesAtStake returns the names at stake in some parts, which need not have their passes.
func FindNamesAtStake(parts []*RecordedPart) NamesAtStake {
	var named []*rule.Rule
	seen := map[rule.Selector]bool{}
	for _, part := range parts {
		for _, q := range part.Snapshot.Rules {
			if q.IsName() && !seen[q.Selector] {
				seen[q.Selector] = true
				named = append(named, &rule.Rule{Selector: q.Selector})
			}
		}
	}

	matches := rule.Match(named, nil)
	atStake := map[int]bool{}
	var lines strings.Builder
	for _, r := range resultsOf(parts) {
		if !r.FailedAnAttempt() && !r.Withheld {
			continue
		}
		for _, position := range matches.Picking(r) {
			if !atStake[position] {
				atStake[position] = true
				lines.WriteString(named[position].Test + "\n")
			}
		}
	}
	return NamesAtStake{lines: lines.String()}
}

// MayFit reports whether one of the names could fit a test with some titles. A name that fits a test holds one of its titles.
func (n NamesAtStake) MayFit(titles []string) bool {
	return n.lines != "" && slices.ContainsFunc(titles, func(title string) bool {
		return strings.Contains(n.lines, title) || strings.Contains(n.lines, result.SourceTitle(title))
	})
}
