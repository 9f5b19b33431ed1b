// Package ginkgo makes tests of the specs of a Ginkgo v2 suite, which "go test" reports as one test.
// A hook that is built into the package's tests writes each spec to a file.
package ginkgo

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// Module is the path of the version of Ginkgo that the hook is for.
	Module = "github.com/onsi/ginkgo/v2"
	// HookFile is the hook's name among a package's files.
	// It sorts last, so that the hook sees what the user's own reporters did.
	HookFile = "zz_sickbay_ginkgo_test.go"
	// FolderVariable tells the hook the folder to write to.
	FolderVariable = "SICKBAY_GINKGO_FOLDER"
)

//go:embed hook.go.txt
var hook string

// Hook returns the hook's source, for a package of some name whose tests are those of an import path.
func Hook(packageName, importPath string) []byte {
	return []byte(strings.NewReplacer("PACKAGE", packageName, "EVENTS", eventsFile(importPath)).Replace(hook))
}

func eventsFile(importPath string) string {
	return fmt.Sprintf("ginkgo-%x.jsonl", sha256.Sum256([]byte(importPath)))
}

// User returns the name of the package that the last of some test files to import Ginkgo is in, or "" if none does.
func User(dir string, testFiles []string) string {
	for _, name := range slices.Backward(testFiles) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.ImportsOnly)
		if err != nil {
			continue // go test will say what is wrong with it
		}
		for _, imported := range file.Imports {
			importPath := strings.Trim(imported.Path.Value, "\"`")
			if importPath == Module || strings.HasPrefix(importPath, Module+"/dsl/") {
				return file.Name.Name
			}
		}
	}
	return ""
}
