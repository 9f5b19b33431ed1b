package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/runner/gotest/gosource"
)

// A source is a package as "go list" knows it.
type source struct {
	ImportPath, Dir                              string
	Standard                                     bool
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Error                                        *struct{ Err string }

	// What its test files declare, once declared has read them.
	tests   map[string]int
	methods []string // which suite libraries run as subtests
	suites  []string // the tests that call Ginkgo's RunSpecs
	// runsInnerTests means that a test calls testing.RunTests.
	runsInnerTests bool
	// unparsed means that tests may be missing, for a syntax error or syntax that is newer than sickbay.
	unparsed bool

	// ginkgoUser is the name of the package, p or p_test, that imports Ginkgo, if one does.
	ginkgoUser string
	parsed     *gosource.Package
}

// sources lists the command's packages. A green run with no skip rules and no Ginkgo never needs them.
func (s *session) sources(ctx context.Context) (_ []*source, err error) {
	if s.listed == nil {
		s.listed, err = s.find(ctx, s.packages)
	}
	return s.listed, err
}

func (s *session) find(ctx context.Context, patterns []string) (found []*source, err error) {
	const fields = "-json=ImportPath,Dir,Standard,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Error"
	out, err := s.ask(ctx, "list", slices.Concat(s.args.typed(listFlags...), []string{"-e", "-find", fields}, patterns)...)
	if err != nil {
		return nil, err
	}
	for list := json.NewDecoder(bytes.NewReader(out)); list.More(); {
		src := &source{}
		if err := list.Decode(src); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		found = append(found, src)
	}
	return found, nil
}

// source returns one of the listed packages. One that is not among them has no files.
func (s *session) source(importPath string) *source {
	for _, src := range s.listed {
		if src.ImportPath == importPath {
			return src
		}
	}
	return &source{ImportPath: importPath}
}

func (src *source) testFiles() []string { return slices.Concat(src.TestGoFiles, src.XTestGoFiles) }

// declared returns how often the package's test files declare each test. It
// can be twice, since packages p and p_test run as one.
func (src *source) declared() map[string]int {
	if src.tests != nil {
		return src.tests
	}
	code := gosource.Parse(src.Dir, src.testFiles(), nil) // not kept, as this is asked of every package
	src.tests, src.methods, src.unparsed = map[string]int{}, code.Methods(), code.Unparsed
	src.suites = code.TestsThatCall("RunSpecs")
	src.runsInnerTests = len(code.TestsThatCall("RunTests")) > 0
	for _, name := range code.Tests("") {
		src.tests[name]++
	}
	return src.tests
}

// suiteTests returns the top-level tests that are seen to run a Ginkgo suite.
func (src *source) suiteTests() []string {
	src.declared()
	return src.suites
}

// mayRunSpecs returns the top-level tests that have to run for the package's specs to.
// Where a helper hides which it is, that is all.
func (src *source) mayRunSpecs() []string {
	if suites := src.suiteTests(); len(suites) > 0 {
		return suites
	}
	return slices.Sorted(maps.Keys(src.declared()))
}

// code returns the parsed source of a package and its tests.
func (s *session) code(ctx context.Context, src *source) *gosource.Package {
	if src.parsed == nil {
		files := slices.Concat(src.GoFiles, src.CgoFiles, src.testFiles())
		src.parsed = gosource.Parse(src.Dir, files, func(importPath string) *gosource.Package {
			if importPath == src.ImportPath { // as its external tests do
				return src.parsed
			}
			return s.importedCode(ctx, importPath)
		})
	}
	return src.parsed
}

// importedCode is a gosource.Loader. A package that cannot be found only leaves a doubt standing, so that is no error.
func (s *session) importedCode(ctx context.Context, importPath string) *gosource.Package {
	if code, asked := s.imported[importPath]; asked {
		return code
	}
	var code *gosource.Package
	found, err := s.find(ctx, []string{importPath})
	if err == nil && len(found) == 1 && !found[0].Standard {
		load := func(importPath string) *gosource.Package { return s.importedCode(ctx, importPath) }
		code = gosource.Parse(found[0].Dir, slices.Concat(found[0].GoFiles, found[0].CgoFiles), load)
		code.Dependency = s.inModuleCache(found[0].Dir) || strings.Contains(filepath.ToSlash(found[0].Dir), "/vendor/")
	}
	s.imported[importPath] = code
	return code
}
