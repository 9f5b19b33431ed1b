package gotest

import (
	"context"
	"slices"

	"sickbay/internal/core/result"
)

// divide keeps the session to its shard's packages.
// It comes after choose, which needs all the packages to tell that a name fits two tests.
func (s *session) divide(ctx context.Context) error {
	all, err := s.sources(ctx)
	if err != nil {
		return err
	}

	// A package with no tests is still built and vetted, but must not use up the turn of one that has some.
	var tested, untested []string
	for _, src := range all {
		if len(src.testFiles()) > 0 {
			tested = append(tested, src.ImportPath)
		} else {
			untested = append(untested, src.ImportPath)
		}
	}
	split := s.task.Split
	s.keepToPackages(slices.Concat(split.Mine(tested), split.Mine(untested)))
	s.divided = len(s.listed) < len(all)

	// Shards make up one suite only if they agree on the packages, and on the flags that pick tests from them.
	var filters []string
	for _, name := range []string{"run", "skip", "tags"} {
		filters = append(filters, name+"="+s.args.value(name))
	}
	s.splitDigest = split.Digest(tested, untested, filters)
	return nil
}

// keepToPackages drops all other packages from the session, and their tests from its choice.
func (s *session) keepToPackages(importPaths []string) {
	isKept := map[string]bool{}
	for _, importPath := range importPaths {
		isKept[importPath] = true
	}

	isElsewhere := func(test *result.Result) bool { return !isKept[test.Scope] }
	s.skips = slices.DeleteFunc(s.skips, isElsewhere)
	s.only = slices.DeleteFunc(s.only, isElsewhere)
	s.brokenPackages = slices.DeleteFunc(s.brokenPackages, func(importPath string) bool { return !isKept[importPath] })

	kept := []*source{} // It is never nil, which would mean that the packages have yet to be listed.
	for _, src := range s.listed {
		if isKept[src.ImportPath] {
			kept = append(kept, src)
		}
	}
	s.listed = kept
}

// targets returns the packages to run in place of those that were typed, or nil to run those.
func (s *session) targets() []string {
	switch {
	case s.narrowed:
		return packageArguments(s.chosenPackages(), s.patterns)
	case s.divided:
		return importPathsOf(s.listed)
	default:
		return nil
	}
}
