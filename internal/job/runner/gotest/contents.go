package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/job/runner/gotest/instrument"
	"sickbay/internal/job/runner/gotest/instrument/probe/plan"
)

// contents are the packages that make up the test binary of one.
type contents struct {
	// Own holds the packages of the project. The tested one is first. It is empty if that has no tests, or is not the project's.
	Own []instrument.GoPackage
	// ModulePath and ModuleDir are those of the tested package's module.
	ModulePath, ModuleDir string
	// Standard holds the import paths of the packages that are part of Go.
	Standard []string
	// Seedable holds the sources of chance that the code may draw from, and that this toolchain lets a probe seed.
	Seedable []string
}

// A dependency is one package of a test binary, as "go list -deps -test" describes it.
type dependency struct {
	instrument.GoPackage
	Standard bool
	Imports  []string
	Module   struct {
		Path, Dir string
		Main      bool
	}
}

// contentsOf returns what the test binary of a package is made of, when it is built with some arguments.
func (s *session) contentsOf(ctx context.Context, importPath string, args arguments) (contents, error) {
	const fields = "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Standard,Imports,Module"
	words := slices.Concat(args.typed(listFlags...), []string{"-e", "-deps", "-test", fields, importPath})

	return remember(ctx, s, append([]string{"contents"}, words...), func(string) (contents, error) {
		out, err := s.runGo(ctx, "list", words...)
		if err != nil {
			return contents{}, err
		}
		listed, err := decodeListed[dependency](out)
		if err != nil {
			return contents{}, err
		}
		return s.sortDependencies(importPath, listed), nil
	})
}

// decodeListed returns the packages in the output of "go list -json".
func decodeListed[T any](out []byte) ([]*T, error) {
	var found []*T
	decoder := json.NewDecoder(bytes.NewReader(out))
	for decoder.More() {
		listed := new(T)
		if err := decoder.Decode(listed); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		found = append(found, listed)
	}
	return found, nil
}

// sortDependencies returns the contents of a package's test binary, given all the packages that go list names for it.
func (s *session) sortDependencies(tested string, listed []*dependency) contents {
	var c contents
	var others []instrument.GoPackage
	var foreignToGo []*dependency
	for _, d := range listed {
		// A package that is compiled anew for the tests is listed as "shop/cart [shop.test]".
		importPath, _, isRecompiled := strings.Cut(d.ImportPath, " ")
		d.ImportPath = importPath
		isOnlyForTests := importPath == tested+".test" || importPath == tested+"_test"
		isKnown := slices.ContainsFunc(others, func(other instrument.GoPackage) bool { return other.ImportPath == importPath })

		switch {
		case d.Standard:
			c.Standard = append(c.Standard, importPath)
			continue
		case importPath == tested && !isRecompiled && d.Module.Main && len(d.TestGoFiles)+len(d.XTestGoFiles) > 0:
			c.Own = []instrument.GoPackage{d.GoPackage}
			c.ModulePath = d.Module.Path
			c.ModuleDir = d.Module.Dir
		case d.Module.Main && importPath != tested && !isOnlyForTests && !isKnown:
			others = append(others, d.GoPackage)
		}
		if importPath != tested+".test" {
			foreignToGo = append(foreignToGo, d)
		}
	}

	if len(c.Own) > 0 {
		c.Own = append(c.Own, others...)
		c.Seedable = s.seedable(foreignToGo)
	}
	return c
}

// The standard packages from which code can get random numbers, and those from which it can get a map without naming the type.
var (
	randomPackages = strings.Fields("math/rand math/rand/v2 testing/quick")
	mapPackages    = strings.Fields("encoding/json go/ast go/parser mime net/http net/mail net/url reflect testing/fstest")
)

// seedable returns the levers that could matter to some packages, and that the toolchain can be given.
// A seeded binary needs the standard library compiled again, which is not worth it for code that has no use for a seed.
func (s *session) seedable(packages []*dependency) []string {
	drawsNumbers := func(d *dependency) bool { return d.importsAny(randomPackages) }
	mayHaveMaps := func(d *dependency) bool { return d.importsAny(mapPackages) || d.namesMapType() }

	var levers []string
	if slices.ContainsFunc(packages, drawsNumbers) && instrument.CanSeed(s.env.GOROOT, plan.RandomLever) {
		levers = append(levers, plan.RandomLever)
	}
	if slices.ContainsFunc(packages, mayHaveMaps) && instrument.CanSeed(s.env.GOROOT, plan.IterationLever) {
		levers = append(levers, plan.IterationLever)
	}
	return levers
}

func (d *dependency) importsAny(importPaths []string) bool {
	return slices.ContainsFunc(d.Imports, func(imported string) bool { return slices.Contains(importPaths, imported) })
}

func (d *dependency) namesMapType() bool {
	mapType := regexp.MustCompile(`\bmap\[`)
	return slices.ContainsFunc(slices.Concat(d.GoFiles, d.CgoFiles), func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(d.Dir, name)) // The build will say what is wrong with a file that cannot be read.
		return mapType.Match(text)
	})
}
