// Package gosource answers, from a Go package's source, what the events of its tests leave open:
// whether a skip can depend on another test, and whether a line of output can be a failure.
//
// It goes by names and has no types, so that it needs no build. Where names do not decide
// a question, the answer is the one that keeps the doubt.
//
// Most answers rest on one idea, which fixed.go defines: an expression is fixed if no test can change its value.
package gosource

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Package is the parsed files of one package. Those of its external tests are among them, since both run as one.
type Package struct {
	// Unparsed means that declarations may be missing, for a syntax error or syntax that is newer than sickbay.
	Unparsed bool
	// Dependency means that it was downloaded, and is not the project's own.
	Dependency bool

	positions *token.FileSet
	files     []*ast.File
	functions map[string][]*ast.FuncDecl
	methods   map[string][]*ast.FuncDecl
	globals   map[string]global
	// imports holds import paths by the name that any file gives them.
	imports map[string]string
	load    PackageLoader
	// testNames holds the names of all parameters and fields that are a *testing.T or the like.
	testNames map[string]bool

	// These keep answers that take long to find.
	changes, importedChanges *changes
	matters                  map[*ast.FuncDecl]bool
}

// A PackageLoader returns an imported package, or nil if that is part of Go or cannot be had.
type PackageLoader func(importPath string) *Package

// A global is a constant or variable of the package.
type global struct {
	constant bool
	value    ast.Expr // nil if it is declared without one
}

// Parse reads some files of a folder, in the order given.
func Parse(dir string, names []string, load PackageLoader) *Package {
	p := &Package{
		positions: token.NewFileSet(),
		functions: map[string][]*ast.FuncDecl{},
		methods:   map[string][]*ast.FuncDecl{},
		globals:   map[string]global{},
		imports:   map[string]string{},
		testNames: map[string]bool{},
		matters:   map[*ast.FuncDecl]bool{},
		load:      load,
	}
	for _, name := range names {
		file, err := parser.ParseFile(p.positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			p.Unparsed = true // go test will say what is wrong with it
		}
		if file != nil {
			p.add(file)
		}
	}
	return p
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// add takes in a file's imports and declarations.
func (p *Package) add(file *ast.File) {
	p.files = append(p.files, file)
	for _, imported := range file.Imports {
		importPath, _ := strconv.Unquote(imported.Path.Value)
		name := path.Base(majorVersion.ReplaceAllString(importPath, ""))
		if imported.Name != nil {
			name = imported.Name.Name
		}
		p.imports[name] = importPath
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			p.addFunction(d)
		case *ast.GenDecl:
			p.addGlobals(d)
		}
	}
	for node := range ast.Preorder(file) {
		if field, ok := node.(*ast.Field); ok && slices.Contains(namesIn(field.Type), "testing") {
			for _, name := range field.Names {
				p.testNames[name.Name] = true
			}
		}
	}
}

func (p *Package) addFunction(f *ast.FuncDecl) {
	if f.Body == nil {
		return
	}
	name := f.Name.Name
	if f.Recv != nil {
		p.methods[name] = append(p.methods[name], f)
	} else {
		p.functions[name] = append(p.functions[name], f)
	}
}

func (p *Package) addGlobals(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		values, ok := spec.(*ast.ValueSpec)
		if !ok {
			continue
		}
		for i, name := range values.Names {
			if name.Name != "_" {
				p.globals[name.Name] = global{constant: declaration.Tok == token.CONST, value: valueAt(values.Values, i)}
			}
		}
	}
}

// valueAt returns the expression that gives the i-th of some names its value. One call may give all of them theirs.
func valueAt(values []ast.Expr, i int) ast.Expr {
	if len(values) == 0 {
		return nil
	}
	return values[min(i, len(values)-1)]
}

// Methods returns the names of all types' methods. Suite libraries run methods as subtests.
func (p *Package) Methods() []string { return slices.Collect(maps.Keys(p.methods)) }

func (p *Package) inTestFile(node ast.Node) bool {
	return strings.HasSuffix(p.positions.Position(node.Pos()).Filename, "_test.go")
}

// covers reports whether a node spans a place such as "cart_test.go:12". Only the last element of its path counts.
func (p *Package) covers(node ast.Node, place string) bool {
	colon := strings.LastIndexByte(place, ':')
	if colon < 0 {
		return false
	}
	line, _ := strconv.Atoi(place[colon+1:])
	start := p.positions.Position(node.Pos())
	end := p.positions.Position(node.End())
	return filepath.Base(start.Filename) == filepath.Base(place[:colon]) && start.Line <= line && line <= end.Line
}

// declarationAt returns the top-level declaration that spans a place, or nil.
func (p *Package) declarationAt(place string) ast.Decl {
	for _, file := range p.files {
		for _, declaration := range file.Decls {
			if p.covers(declaration, place) {
				return declaration
			}
		}
	}
	return nil
}

// reach returns a node, and all the package's functions, methods and variables that it names, however indirectly.
func (p *Package) reach(start ast.Node) []ast.Node {
	reached := []ast.Node{start}
	seen := map[string]bool{}
	for i := 0; i < len(reached); i++ {
		for node := range ast.Preorder(reached[i]) {
			identifier, ok := node.(*ast.Ident)
			if !ok || seen[identifier.Name] {
				continue
			}
			seen[identifier.Name] = true
			reached = append(reached, p.declarationsOf(identifier.Name)...)
		}
	}
	return reached
}

// declarationsOf returns the bodies and values of all the package's functions, methods and globals that have a name.
func (p *Package) declarationsOf(name string) (found []ast.Node) {
	for _, f := range p.functions[name] {
		found = append(found, f.Body)
	}
	for _, method := range p.methods[name] {
		found = append(found, method.Body)
	}
	if value := p.globals[name].value; value != nil {
		found = append(found, value)
	}
	return found
}

// imported splits an expression such as os.Getenv into the import path and the name.
func (p *Package) imported(e ast.Expr) (importPath, name string, ok bool) {
	selector, ok := e.(*ast.SelectorExpr)
	if !ok {
		return "", "", false
	}
	qualifier, ok := selector.X.(*ast.Ident)
	if !ok {
		return "", "", false
	}
	importPath, ok = p.imports[qualifier.Name]
	return importPath, selector.Sel.Name, ok
}

// calledName returns the last name of what a call calls: "Skip" for both t.Skip() and Skip().
func calledName(call *ast.CallExpr) string {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		return function.Name
	case *ast.SelectorExpr:
		return function.Sel.Name
	}
	return ""
}

// callsIn returns all the calls within some nodes.
func callsIn(nodes ...ast.Node) (calls []*ast.CallExpr) {
	for _, root := range nodes {
		for node := range ast.Preorder(root) {
			if call, ok := node.(*ast.CallExpr); ok {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// stringOf returns the value of a string literal.
func stringOf(node ast.Node) (string, bool) {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

// every reports whether all of some items pass a test. It is true if there are none.
func every[T any](items []T, passes func(T) bool) bool {
	for _, item := range items {
		if !passes(item) {
			return false
		}
	}
	return true
}

// namesIn returns the names within a node, fields among them.
func namesIn(root ast.Node) (names []string) {
	for node := range ast.Preorder(root) {
		if identifier, ok := node.(*ast.Ident); ok {
			names = append(names, identifier.Name)
		}
	}
	return names
}
