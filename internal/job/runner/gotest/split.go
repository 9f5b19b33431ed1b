package gotest

import (
	"context"
	"slices"

	"sickbay/internal/core/result"
)

// divide keeps the session to its shard's packages. It comes after choose, which needs them all to tell that a name fits two tests.
func (s *session) divide(ctx context.Context) error {
	all, err := s.sources(ctx)
	if err != nil {
		return err
	}
	// A package with no tests is still built and vetted, but must not use up the turn of one that has some.
	var tested, untested []string
	for _, src := range all {
		if len(src.TestGoFiles)+len(src.XTestGoFiles) > 0 {
			tested = append(tested, src.ImportPath)
		} else {
			untested = append(untested, src.ImportPath)
		}
	}
	mine := map[string]bool{}
	for _, name := range slices.Concat(s.spec.Split.Mine(tested), s.spec.Split.Mine(untested)) {
		mine[name] = true
	}
	elsewhere := func(r *result.Result) bool { return !mine[r.Scope] }
	s.skips, s.only = slices.DeleteFunc(s.skips, elsewhere), slices.DeleteFunc(s.only, elsewhere)
	s.broken = slices.DeleteFunc(s.broken, func(name string) bool { return !mine[name] })
	s.listed = slices.DeleteFunc(append([]*source{}, all...), func(src *source) bool { return !mine[src.ImportPath] })
	var filters []string
	for _, name := range []string{"run", "skip", "tags"} {
		value, _ := s.args.value(name)
		filters = append(filters, name+"="+value)
	}
	s.split, s.divided = s.spec.Split.Digest(tested, untested, filters), len(s.listed) < len(all)
	return nil
}

// targets returns the packages to run in place of those that were typed, or nil.
func (s *session) targets() (importPaths []string) {
	if s.narrowed {
		return s.patterns(s.chosenPackages())
	}
	for i := 0; s.divided && i < len(s.listed); i++ {
		importPaths = append(importPaths, s.listed[i].ImportPath)
	}
	return importPaths
}
