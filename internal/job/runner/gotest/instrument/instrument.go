// Package instrument writes the sources that an overlay adds to a test binary, for trials. No file on disk changes.
//
// Every such binary has the probe, which orders its tests. One that watches also tells the probe of each package's
// variables (watch.go), and one that is seeded has a changed standard library (seeds.go).
package instrument

import (
	"bytes"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// OldestGo is the oldest version of Go that can build the probe.
const OldestGo = "go1.22"

const (
	// ownProbePath is the probe's import path in this module, and probeFolder is its folder in the user's.
	ownProbePath = "sickbay/internal/job/runner/gotest/instrument/probe"
	probeFolder  = "sickbayprobe"
)

//go:embed probe/probe.go probe/seeds.go probe/watch.go probe/alone.go probe/read.go probe/plan/plan.go
var probeSource embed.FS

// A GoPackage is a package as "go list" describes it.
type GoPackage struct {
	ImportPath, Name, Dir                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
}

// Sources are the files that an overlay is to add or replace, for the test binary of one package.
type Sources struct {
	// Tested is the package under test.
	Tested GoPackage
	// ModulePath and ModuleDir are those of its module.
	ModulePath, ModuleDir string
	// ReadFile reads a source as the build would see it without these.
	ReadFile func(path string) ([]byte, error)

	// Files holds the text of each file, by its path. The methods add to it.
	Files map[string][]byte
}

func (s *Sources) probePath() string { return path.Join(s.ModulePath, probeFolder) }

// addToProbe adds a file to the probe's folder.
func (s *Sources) addToProbe(name string, text []byte) {
	s.Files[filepath.Join(s.ModuleDir, probeFolder, name)] = bytes.ReplaceAll(text, []byte(ownProbePath), []byte(s.probePath()))
}

// AddProbe adds the probe, and the call that starts it.
func (s *Sources) AddProbe() error {
	err := fs.WalkDir(probeSource, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := probeSource.ReadFile(name)
		s.addToProbe(strings.TrimPrefix(name, "probe/"), text)
		return err
	})
	if err != nil {
		return err
	}
	return s.addStart()
}

// These make up the file that starts the probe. Their names are such as no package would use.
const (
	startFile = "zz_sickbay_start_test.go"
	startText = `package %s

import (
	sickbaytesting "testing"

	sickbayprobe %q
)

func sickbayStart(m *sickbaytesting.M) { sickbayprobe.Start(m) }
`
	testMainText = `
func TestMain(m *sickbaytesting.M) {
	sickbayStart(m)
	m.Run()
}
`
)

// addStart makes the package's TestMain start the probe. A package that has none gets one.
func (s *Sources) addStart() error {
	startPath := filepath.Join(s.Tested.Dir, startFile)
	for _, name := range slices.Concat(s.Tested.TestGoFiles, s.Tested.XTestGoFiles) {
		testFile := filepath.Join(s.Tested.Dir, name)
		text, err := s.ReadFile(testFile)
		if err != nil {
			return err
		}
		if changed, packageName, found := withStart(text); found {
			s.Files[testFile] = changed
			s.Files[startPath] = fmt.Appendf(nil, startText, packageName, s.probePath())
			return nil
		}
	}

	s.Files[startPath] = fmt.Appendf(nil, startText+testMainText, s.Tested.Name+"_test", s.probePath())
	return nil
}

// withStart returns a test file with a call to the probe at the start of its TestMain, and the name of its package.
// No line moves, so failures still name the right ones. It reports false if the file has no TestMain.
func withStart(text []byte) (changed []byte, packageName string, found bool) {
	if !bytes.Contains(text, []byte("TestMain")) {
		return nil, "", false
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, "", false
	}

	for _, declaration := range file.Decls {
		f, isFunction := declaration.(*ast.FuncDecl)
		if !isFunction || f.Name.Name != "TestMain" || f.Recv != nil || f.Body == nil {
			continue
		}
		if parameters := f.Type.Params.List; len(parameters) == 1 && len(parameters[0].Names) == 1 {
			call := " sickbayStart(" + parameters[0].Names[0].Name + ");"
			afterBrace := positions.PositionFor(f.Body.Lbrace, false).Offset + 1
			return slices.Concat(text[:afterBrace], []byte(call), text[afterBrace:]), file.Name.Name, true
		}
	}
	return nil, "", false
}
