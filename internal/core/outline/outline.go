// Package outline finds the tests that a source file declares, under the names that their runners give them.
//
// It reads text and runs nothing, so it misses a test whose name is made up at run time, or that a class inherits.
package outline

import (
	"path"
	"slices"

	"sickbay/internal/core/comments"
)

// A Definition is a test, a group of tests, or a whole file.
type Definition struct {
	// Scope and Path are those of its results. For a group they are what its tests' names start with.
	Scope string
	Path  []string
	// Title is its own name in the source.
	Title string
	// IsGroup marks a file, a class, a module or a describe block.
	IsGroup bool
	// Body is its code, without its name, parameters and decorators.
	Body     []comments.Lexeme
	Children []*Definition
}

// A File is a source file.
type File struct {
	// Name is its path in the repository.
	Name, Text string
	// Unit is the import path of a Go file's package, or the name of a Rust file's package.
	Unit string
}

// readers holds the function that finds the definitions of each language, by the extensions of its files.
var readers = map[string]func(File, code) []*Definition{
	".py": readPython, ".go": readGo, ".rb": readRuby, ".rs": readRust,
	".java": readClasses, ".kt": readClasses, ".cs": readClasses,
	".js": readScript, ".jsx": readScript, ".mjs": readScript, ".cjs": readScript,
	".ts": readScript, ".tsx": readScript, ".mts": readScript, ".cts": readScript,
}

// Read returns a file as a group that holds its tests, and whose scope is the file's name.
// It reports false, and the group is empty, if the file's language is unknown or its code cannot be followed.
func Read(file File) (*Definition, bool) {
	whole := &Definition{Scope: file.Name, Title: file.Name, IsGroup: true}
	read := readers[path.Ext(file.Name)]
	if read == nil {
		return whole, false
	}
	tokens, ok := comments.Tokens(file.Name, file.Text)
	if !ok {
		return whole, false
	}
	whole.Children = read(file, tokens)
	return whole, true
}

// A within is the scope and the titles that the names in a stretch of code start with.
type within struct {
	scope string
	path  []string
}

// declare returns a definition with one more title.
func (w within) declare(title string, isGroup bool, body code) *Definition {
	titles := slices.Concat(w.path, []string{title})
	return &Definition{Scope: w.scope, Path: titles, Title: title, IsGroup: isGroup, Body: body}
}

func inside(d *Definition) within { return within{scope: d.Scope, path: d.Path} }
