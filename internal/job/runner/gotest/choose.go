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
	// skips are the tests that skip rules leave out.
	skips []*result.Result
	// narrowed means that only some tests run, and only holds those.
	narrowed bool
	only     []*result.Result
	// brokenPackages are those whose tests could not be told. A narrowed run keeps them, for go test to judge.
	brokenPackages []string

	// applied holds the rules that picked a test.
	applied map[*rule.Rule]bool
	// refused says, of rules that name a test, why they may not choose it.
	refused map[*rule.Rule]string
}

// choose makes the session's choice. The tests to keep to are those that the task names, or else,
// if it omits all that no rule picks, those that its rules mute.
func (s *session) choose(ctx context.Context) error {
	taskNamesTests := s.task.Only != nil
	if taskNamesTests && s.task.InScript {
		own, err := s.ownTests(ctx, s.task.Only)
		if err != nil {
			return err
		}
		s.task.Only = own
	}
	rulesNameTests := !taskNamesTests && s.task.Others == runner.Omit
	s.choice = choice{
		narrowed: taskNamesTests || rulesNameTests,
		only:     s.task.Only,
		applied:  map[*rule.Rule]bool{},
		refused:  map[*rule.Rule]string{},
	}
	if !rulesNameTests && !slices.ContainsFunc(s.task.Rules, isSkipRule) {
		return nil
	}

	known, err := s.knownTests(ctx, s.task.Rules)
	if err != nil {
		return err
	}
	for _, src := range s.listed {
		isBroken := src.Error != nil || src.unparsed
		if isBroken && !taskNamesTests {
			s.brokenPackages = append(s.brokenPackages, src.ImportPath)
		}
	}

	matches := rule.Match(s.task.Rules, known)
	for _, test := range known {
		q, _ := matches.For(test)
		if q == nil {
			continue
		}
		if reason := s.whyNotChosen(ctx, q, test); reason != "" {
			s.refused[q] = reason
			continue
		}
		s.applied[q] = true

		if taskNamesTests && !isWithinAny(test, s.task.Only) {
			continue
		}
		if isSkipRule(q) {
			test.Withheld = true
			s.skips = append(s.skips, test)
		} else if rulesNameTests {
			s.only = append(s.only, test)
		}
	}
	return nil
}

func isSkipRule(q *rule.Rule) bool { return q.Action == rule.Skip }

// coversPackage reports whether a rule's scope lets it pick tests in a package.
func coversPackage(q *rule.Rule, src *source) bool { return q.Scope == "" || q.Scope == src.ImportPath }

// isWithinAny reports whether a test is one of some others, or a subtest of one.
func isWithinAny(test *result.Result, others []*result.Result) bool {
	return slices.ContainsFunc(others, func(other *result.Result) bool { return test.Within(other.Test) })
}

// whyNotChosen says why a rule that picks a test may not choose it, or returns "" if it may.
func (s *session) whyNotChosen(ctx context.Context, q *rule.Rule, test *result.Result) string {
	src := s.source(test.Scope)
	isTopLevel := len(test.Path) == 1
	if isTopLevel && slices.Contains(src.suiteTests(), test.Title()) {
		return "it runs a whole Ginkgo suite, whose specs are quarantined one by one"
	}
	if !isSkipRule(q) {
		return ""
	}

	suiteTestIsUnknown := src.usesGinkgo() && len(src.suiteTests()) == 0
	switch {
	case isTopLevel && suiteTestIsUnknown:
		return "it may be the test that runs its package's Ginkgo suite"
	case result.Varies(test.Name()):
		return "its name is generated, so go test cannot be told it beforehand"
	case !isTopLevel && s.exactMatcher() == nil:
		return "with this toolchain and these flags, go test cannot leave out one subtest alone"
	case q.ExceptProtected != nil && mentionsTag(s.code(ctx, src).Strings(test.Path[0]), q.ExceptProtected.Tags):
		return "one of its subtests may have a protected tag"
	case s.code(ctx, src).DecidesSubtests(test.Path):
		return "it may decide which later subtests there are, or whether its parent fails"
	default:
		return ""
	}
}

// mentionsTag reports whether some string literals have one of some tags in a title, or as the value of an attribute.
func mentionsTag(literals, tags []string) bool {
	for _, tag := range tags {
		for _, literal := range literals {
			if strings.Contains(literal, tag) || result.Tag(literal) == tag {
				return true
			}
		}
	}
	return false
}

// knownTests returns the top-level tests that the user's -run lets start,
// and those of their subtests that some rules name in full.
func (s *session) knownTests(ctx context.Context, rules []*rule.Rule) ([]*result.Result, error) {
	sources, err := s.sources(ctx)
	if err != nil {
		return nil, err
	}
	usersRun := s.args.value("run")

	var known result.Builder
	for _, src := range sources {
		names := slices.Sorted(maps.Keys(src.declared()))
		names = append(names, subtestsNamedBy(rules, src)...)
		for _, name := range names {
			path := strings.Split(name, "/")
			// Of two tests of one name, neither can be chosen without the other.
			isUnique := src.declared()[path[0]] == 1
			if isUnique && letsStart(usersRun, name) {
				test := result.Test{Scope: src.ImportPath, Path: path, Style: result.StyleGo}
				known.Repeat(&result.Result{Test: test, Outcome: result.Skipped})
			}
		}
	}
	return known.Results, nil
}

// subtestsNamedBy returns the full names that some rules give for subtests of a package's tests.
func subtestsNamedBy(rules []*rule.Rule, src *source) []string {
	var names []string
	for _, q := range rules {
		name := cmp.Or(q.Name, q.Test)
		function, _, isSubtest := strings.Cut(name, "/")
		if isSubtest && coversPackage(q, src) && src.declares(function) {
			names = append(names, name)
		}
	}
	return names
}

// chosenPackages returns the import paths that a narrowed run needs, sorted.
func (s *session) chosenPackages() []string {
	importPaths := slices.Clone(s.brokenPackages)
	for _, test := range s.only {
		importPaths = append(importPaths, test.Scope)
	}
	slices.Sort(importPaths)
	return slices.Compact(importPaths)
}

// runFlag returns the flag that keeps a run of some packages to the chosen tests, or nil if all tests run.
func (s *session) runFlag(packages []string) []string {
	if !s.narrowed {
		return nil
	}

	var names []string
	isChosen := map[string]bool{}
	for _, test := range s.only {
		if !slices.Contains(packages, test.Scope) {
			continue
		}
		if isSpec(test.Test) {
			names = append(names, s.source(test.Scope).testsThatMayRunSpecs()...)
		} else if !s.needsOwnRun(test, packages) {
			names = append(names, test.Name())
			isChosen[test.Name()] = true
		}
	}

	// A test brings its subtests with it, and a pattern that named thousands of them would be too long for a command line.
	names = slices.DeleteFunc(names, func(name string) bool {
		function, _, isSubtest := strings.Cut(name, "/")
		return isSubtest && isChosen[function]
	})
	return []string{"-run=" + runPattern(s.args.value("run"), names)}
}

// needsOwnRun reports whether a chosen test must wait for a run of its package alone. -run holds for
// every package of a command, and would pick the test's namesake in another, which has not been chosen.
func (s *session) needsOwnRun(chosen *result.Result, packages []string) bool {
	for _, src := range s.listed {
		runsBeside := src.ImportPath != chosen.Scope && slices.Contains(packages, src.ImportPath)
		if runsBeside && src.declares(chosen.Path[0]) && !s.isChosen(src.ImportPath, chosen.Name()) {
			return true
		}
	}
	return false
}

// isChosen reports whether a narrowed run keeps to a test, given its package and its full name.
func (s *session) isChosen(importPath, name string) bool {
	return slices.ContainsFunc(s.only, func(r *result.Result) bool { return r.Scope == importPath && r.Name() == name })
}

// warnings returns those of the runs so far, and one for each rule that could not choose its tests.
func (s *session) warnings(units []*result.Unit) []string {
	var results []*result.Result
	for _, unit := range units {
		results = append(results, unit.Results...)
	}
	matches := rule.Match(s.task.Rules, results)

	warnings := slices.Clone(s.runWarnings)
	for _, q := range s.task.Rules {
		if warning := s.warningFor(q, matches.Fits(q)); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// warningFor says how a rule fell short, given the tests of the run that it fits. It returns "" if it did not.
func (s *session) warningFor(q *rule.Rule, fits []result.Test) string {
	const limit = "go test can leave out or pick a subtest only by its full name, and no spec of Ginkgo's"
	if reason := s.refused[q]; reason != "" {
		return fmt.Sprintf("%s: %q stays with the other tests, since %s", q.Source, q.Selector, reason)
	}
	if s.applied[q] {
		return ""
	}

	isAmbiguous := q.Test != "" && len(fits) > 1
	if isSkipRule(q) && len(fits) > 0 && !isAmbiguous {
		return fmt.Sprintf("%s: %s ran muted; %s", q.Source, fits[0].Name(), limit)
	}

	isCovered := func(src *source) bool { return coversPackage(q, src) }
	if s.narrowed && !gosource.IsTestName(q.Test) && slices.ContainsFunc(s.listed, isCovered) {
		return fmt.Sprintf("%s: any Go subtest that %q picks runs muted in the required lane; %s", q.Source, q.Selector, limit)
	}
	return ""
}
