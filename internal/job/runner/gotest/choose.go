package gotest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/gotest/gosource"
)

// A choice is the tests that a run leaves out, or keeps to. go test can only be
// told full names, and subtests are not known until they run. So a rule can
// choose only a top-level test, or one whose full name it gives.
type choice struct {
	skips []*result.Result
	// only holds all that runs, if narrowed is set.
	only     []*result.Result
	narrowed bool
	// broken are the packages whose tests could not be told. A narrowed run keeps them, for go test to judge.
	broken []string
	// chosen are the rules that picked a test.
	chosen map[*rule.Rule]bool
	// refused says, of rules that name a test, why they may not leave it out.
	refused map[*rule.Rule]string
}

func (s *session) choose(ctx context.Context) error {
	s.only, s.narrowed, s.chosen = s.spec.Only, s.spec.Only != nil || s.spec.Others == runner.Omit, map[*rule.Rule]bool{}
	s.refused = map[*rule.Rule]string{}
	skips := slices.ContainsFunc(s.spec.Rules, func(q *rule.Rule) bool { return q.Action == rule.Skip })
	if !skips && (s.spec.Only != nil || !s.narrowed) {
		return nil
	}
	known, err := s.knownTests(ctx, true)
	for _, src := range s.listed {
		if (src.Error != nil || src.unparsed) && s.spec.Only == nil {
			s.broken = append(s.broken, src.ImportPath)
		}
	}
	matches := rule.Match(s.spec.Rules, known)
	for _, r := range known {
		q, _ := matches.For(r)
		if reason := s.refusal(ctx, q, r); reason != "" {
			s.refused[q] = reason
			continue
		}
		s.chosen[q] = true
		switch {
		case s.spec.Only != nil && !slices.ContainsFunc(s.only, func(only *result.Result) bool { return r.Within(only.Test) }):
		case q != nil && q.Action == rule.Skip:
			r.Withheld, s.skips = true, append(s.skips, r)
		case q != nil && s.narrowed && s.spec.Only == nil:
			s.only = append(s.only, r)
		}
	}
	return err
}

// refusal says why a rule that picks a test may not choose it, or returns "".
func (s *session) refusal(ctx context.Context, q *rule.Rule, r *result.Result) string {
	if q == nil {
		return ""
	}
	src := s.source(r.Scope)
	switch {
	case len(r.Path) == 1 && slices.Contains(src.suiteTests(), r.Title()):
		return "it runs a whole Ginkgo suite, whose specs are quarantined one by one"
	case q.Action != rule.Skip:
	case len(r.Path) == 1 && src.ginkgoUser != "" && len(src.suiteTests()) == 0:
		return "it may be the test that runs its package's Ginkgo suite"
	case len(r.Path) > 1 && s.exactMatcher() == nil:
		return "with this toolchain and these flags, go test cannot leave out one subtest alone"
	case q.Spares != nil && mentionsTag(s.code(ctx, src).Strings(r.Path[0]), q.Spares.Tags):
		return "one of its subtests may have a protected tag"
	case s.code(ctx, src).DecidesSubtests(r.Path):
		return "it may decide which later subtests there are, or whether its parent fails"
	}
	return ""
}

// mentionsTag reports whether some strings have one of some tags in a title, or as the value of an attribute.
func mentionsTag(literals, tags []string) bool {
	return slices.ContainsFunc(tags, func(tag string) bool {
		mentions := func(literal string) bool { return strings.Contains(literal, tag) || result.Tag(literal) == tag }
		return slices.ContainsFunc(literals, mentions)
	})
}

// knownTests returns the top-level tests that the user's -run lets start and,
// if asked, the subtests of those that rules name in full.
func (s *session) knownTests(ctx context.Context, subtests bool) ([]*result.Result, error) {
	sources, err := s.sources(ctx)
	run, _ := s.args.value("run")
	var known result.Builder
	for _, src := range sources {
		names := slices.Sorted(maps.Keys(src.declared()))
		for _, q := range s.spec.Rules {
			name := cmp.Or(q.Name, q.Test)
			if function, _, deeper := strings.Cut(name, "/"); subtests && deeper && (q.Scope == "" || q.Scope == src.ImportPath) && src.declared()[function] > 0 {
				names = append(names, name)
			}
		}
		for _, name := range names {
			// Of two tests of one name, neither can be chosen without the other.
			if path := strings.Split(name, "/"); lets(run, name) && src.declared()[path[0]] == 1 {
				known.Repeat(&result.Result{Test: result.Test{Scope: src.ImportPath, Path: path, Style: result.StyleGo}, Outcome: result.Skipped})
			}
		}
	}
	return known.Results, err
}

func (s *session) chosenPackages() []string {
	importPaths := slices.Clone(s.broken)
	for _, r := range s.only {
		importPaths = append(importPaths, r.Scope)
	}
	slices.Sort(importPaths)
	return slices.Compact(importPaths)
}

// runFlag keeps a run of some packages to the chosen tests.
func (s *session) runFlag(packages []string) []string {
	if !s.narrowed {
		return nil
	}
	var names []string
	chosen := map[string]bool{}
	for _, r := range s.only {
		switch {
		case !slices.Contains(packages, r.Scope):
		case r.Style != result.StyleGo:
			names = append(names, s.source(r.Scope).mayRunSpecs()...)
		case !s.waits(r, packages):
			names = append(names, r.Name())
			chosen[r.Name()] = true
		}
	}
	// A test brings its subtests with it, and a pattern that named thousands of them would be too long for a command line.
	names = slices.DeleteFunc(names, func(name string) bool {
		function, _, isSubtest := strings.Cut(name, "/")
		return isSubtest && chosen[function]
	})
	users, _ := s.args.value("run")
	return []string{"-run=" + narrow(users, names)}
}

// waits reports whether a chosen test must wait for a run of its package alone.
// -run holds for every package of a command, and would pick its namesake in another.
func (s *session) waits(chosen *result.Result, packages []string) bool {
	return slices.ContainsFunc(s.listed, func(src *source) bool {
		isChosen := func(r *result.Result) bool { return r.Scope == src.ImportPath && r.Name() == chosen.Name() }
		isAnother := src.ImportPath != chosen.Scope && slices.Contains(packages, src.ImportPath)
		return isAnother && src.declared()[chosen.Path[0]] > 0 && !slices.ContainsFunc(s.only, isChosen)
	})
}

// list returns the top-level tests, which is all that can be had without running them.
func (s *session) list(ctx context.Context) (runner.TestList, error) {
	tests, err := s.knownTests(ctx, false)
	for _, r := range tests {
		is := func(other *result.Result) bool { return other.Equal(r.Test) }
		r.Withheld = slices.ContainsFunc(s.skips, is) || s.narrowed && !slices.ContainsFunc(s.only, is)
	}
	report := result.Report{Results: tests}
	for _, src := range s.listed {
		if src.Error != nil {
			report.Errors = append(report.Errors, result.Error{Scope: src.ImportPath, Message: "the package could not be loaded", Detail: src.Error.Err})
		}
	}
	unlisted := map[*rule.Rule]string{}
	for _, q := range s.spec.Rules {
		function, _, deeper := strings.Cut(q.Test, "/")
		for _, src := range s.listed {
			maybeSubtest := src.declared()[function] > 0 && deeper || slices.Contains(src.methods, function)
			switch {
			case q.Scope != "" && q.Scope != src.ImportPath:
			case src.unparsed:
				unlisted[q] = "a test file of " + src.ImportPath + " could not be parsed"
			case src.ginkgoUser != "" && src.declared()[function] == 0:
				unlisted[q] = "go test cannot list Ginkgo's specs"
			case maybeSubtest || !gosource.IsTestName(function):
				unlisted[q] = "go test cannot list subtests"
			}
		}
	}
	return runner.TestList{Part: result.Part{Report: report}, Unlisted: unlisted}, err
}

// warnings tell of rules that could not choose their tests.
func (s *session) warnings(units []*result.Unit) (warnings []string) {
	const remedy = "go test can leave out or pick a subtest only by its full name, and no spec of Ginkgo's"
	warnings = slices.Clone(s.notes)
	var results []*result.Result
	for _, u := range units {
		results = append(results, u.Results...)
	}
	matches := rule.Match(s.spec.Rules, results)
	for _, q := range s.spec.Rules {
		switch fits := matches.Fits(q); {
		case s.refused[q] != "":
			warnings = append(warnings, fmt.Sprintf("%s: %q stays with the other tests, since %s", q.Source, q.Selector, s.refused[q]))
		case s.chosen[q]:
		case q.Action == rule.Skip && len(fits) > 0 && (q.Test == "" || len(fits) == 1):
			warnings = append(warnings, fmt.Sprintf("%s: %s ran muted; %s", q.Source, fits[0].Name(), remedy))
		case s.narrowed && !gosource.IsTestName(q.Test) && slices.ContainsFunc(s.listed, func(src *source) bool { return q.Scope == "" || q.Scope == src.ImportPath }):
			warnings = append(warnings, fmt.Sprintf("%s: any Go subtest that %q picks runs muted in the required lane; %s", q.Source, q.Selector, remedy))
		}
	}
	return warnings
}
