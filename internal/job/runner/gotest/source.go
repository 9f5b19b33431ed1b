package gotest

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/runner/gotest/gosource"
)

// A source is a package as "go list" knows it, and what has been read from its files so far.
type source struct {
	ImportPath, Dir                              string
	Standard                                     bool
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	Error                                        *struct{ Err string }

	// These say what the test files declare. They are set once readDeclarations has been called.

	// tests holds how often each top-level test is declared.
	tests map[string]int
	// methods are the names of methods that suite libraries run as subtests.
	methods []string
	// suiteHosts are the tests that call Ginkgo's RunSpecs.
	suiteHosts []string
	// runsInnerTests means that a test calls testing.RunTests.
	runsInnerTests bool
	// unparsed means that tests may be missing, for a syntax error or syntax that is newer than sickbay.
	unparsed bool

	// ginkgoUser is the name of the package, p or p_test, that imports Ginkgo, if one does.
	ginkgoUser string
	// parsed is the package's whole source, once session.code has been asked for it.
	parsed *gosource.Package
}

// sources lists the command's packages. A green run with no skip rules and no Ginkgo never needs them.
func (s *session) sources(ctx context.Context) ([]*source, error) {
	if s.listed != nil {
		return s.listed, nil
	}
	listed, err := s.goList(ctx, s.patterns)
	if err != nil {
		return nil, err
	}
	s.listed = listed
	return listed, nil
}

// goList returns the packages that some patterns name, under the command's build flags. It includes those that do not load.
func (s *session) goList(ctx context.Context, patterns []string) ([]*source, error) {
	const fields = "-json=ImportPath,Dir,Standard,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Error"
	args := slices.Concat(s.args.typed(listFlags...), []string{"-e", "-find", fields}, patterns)
	out, err := s.askGo(ctx, "list", args...)
	if err != nil {
		return nil, err
	}
	return decodeListed[source](out)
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

func importPathsOf(sources []*source) []string {
	var importPaths []string
	for _, src := range sources {
		importPaths = append(importPaths, src.ImportPath)
	}
	return importPaths
}

func (src *source) testFiles() []string { return slices.Concat(src.TestGoFiles, src.XTestGoFiles) }

func (src *source) usesGinkgo() bool { return src.ginkgoUser != "" }

// readDeclarations reads the package's test files, the first time that it is called.
// Their syntax trees are not kept, since this is asked of every package.
func (src *source) readDeclarations() {
	if src.tests != nil {
		return
	}
	code := gosource.Parse(src.Dir, src.testFiles(), nil)

	src.tests = map[string]int{}
	for _, name := range code.Tests("") {
		src.tests[name]++
	}
	src.methods = code.Methods()
	src.suiteHosts = code.TestsThatCall("RunSpecs")
	src.runsInnerTests = len(code.TestsThatCall("RunTests")) > 0
	src.unparsed = code.Unparsed
}

// declared returns how often the package's test files declare each test. It
// can be twice, since packages p and p_test run as one.
func (src *source) declared() map[string]int {
	src.readDeclarations()
	return src.tests
}

// declares reports whether the package has a top-level test of some name.
func (src *source) declares(name string) bool { return src.declared()[name] > 0 }

// suiteTests returns the top-level tests that are seen to run a Ginkgo suite.
func (src *source) suiteTests() []string {
	src.readDeclarations()
	return src.suiteHosts
}

// testsThatMayRunSpecs returns the top-level tests that have to run for the package's specs to.
// Where a helper hides which test runs them, that is all the tests.
func (src *source) testsThatMayRunSpecs() []string {
	if hosts := src.suiteTests(); len(hosts) > 0 {
		return hosts
	}
	return slices.Sorted(maps.Keys(src.declared()))
}

// code returns the parsed source of a package and its tests.
func (s *session) code(ctx context.Context, src *source) *gosource.Package {
	if src.parsed != nil {
		return src.parsed
	}

	load := func(importPath string) *gosource.Package {
		if importPath == src.ImportPath { // The package's external tests import it.
			return src.parsed
		}
		return s.importedCode(ctx, importPath)
	}
	src.parsed = gosource.Parse(src.Dir, slices.Concat(src.GoFiles, src.CgoFiles, src.testFiles()), load)
	return src.parsed
}

// importedCode returns the parsed source of a package that tests import, and reads each only once.
func (s *session) importedCode(ctx context.Context, importPath string) *gosource.Package {
	code, asked := s.imported[importPath]
	if !asked {
		code = s.parseImport(ctx, importPath)
		s.imported[importPath] = code
	}
	return code
}

// parseImport parses a package without its tests. It returns nil for one of the standard library,
// and for one that cannot be found. That only leaves a doubt standing, so it is no error.
func (s *session) parseImport(ctx context.Context, importPath string) *gosource.Package {
	found, err := s.goList(ctx, []string{importPath})
	if err != nil || len(found) != 1 || found[0].Standard {
		return nil
	}
	src := found[0]

	load := func(importPath string) *gosource.Package { return s.importedCode(ctx, importPath) }
	code := gosource.Parse(src.Dir, slices.Concat(src.GoFiles, src.CgoFiles), load)
	isVendored := strings.Contains(filepath.ToSlash(src.Dir), "/vendor/")
	code.Dependency = isVendored || s.inModuleCache(src.Dir)
	return code
}
