package gosource

import (
	"go/ast"
	"slices"
)

// maySet reports whether a test may set a variable of the environment for others to see. One whose name is not known is "".
func (s scope) maySet(variable string) bool {
	return s.pkg.changedByTests().setsVariable(variable) ||
		s.tested.changedByTests().setsVariable(variable) ||
		s.tested.changedThroughImports().setsVariable(variable) ||
		s.tested.setWithin(s.test).setsVariable(variable)
}

// setWithin returns what t.Setenv sets within a top-level test, or within any if that is "".
// Such a value lasts until its test ends, so one subtest can leave it for the next by way of their parent.
func (p *Package) setWithin(test string) *changes {
	code := p.reachOf(test)
	if test == "" {
		code = p.runByTests()
	}
	set := newChanges()
	for _, call := range callsIn(slices.Concat(code, p.importedHelpers(code))...) {
		if calledName(call) == "Setenv" && len(call.Args) == 2 {
			set.environment[p.textOf(call.Args[0])] = true
		}
	}
	return set
}

// changedThroughImports returns what the functions and methods of other packages alter, as far as tests may call them.
func (p *Package) changedThroughImports() *changes {
	if p.importedChanges == nil {
		p.importedChanges = newChanges()
		p.noteImports(p.importedChanges, p.runByTests(), map[ast.Node]bool{})
	}
	return p.importedChanges
}

// noteImports adds to some changes the variables of the environment that some code may set through imported packages.
func (p *Package) noteImports(c *changes, code []ast.Node, seen map[ast.Node]bool) {
	mentioned := map[string]bool{}
	for _, root := range code {
		for _, name := range namesIn(root) {
			mentioned[name] = true
		}
	}
	for _, importPath := range p.imports {
		other := p.load(importPath)
		if other == nil || other == p {
			continue
		}
		reached := other.reachedBy(mentioned, seen)
		found := newChanges()
		for _, node := range reached {
			other.noteChanges(found, node)
		}
		for variable := range found.environment {
			// Names reach much of a large library, where a computed variable is seldom one that tests read.
			if variable != "" || !other.Dependency {
				c.environment[variable] = true
			}
		}
		if len(reached) > 0 && !other.Dependency {
			other.noteImports(c, reached, seen)
		}
	}
}

// reachedBy returns the code not seen so far that another package may run by way of some names.
func (p *Package) reachedBy(names map[string]bool, seen map[ast.Node]bool) (reached []ast.Node) {
	for name := range names {
		for _, declaration := range p.declarationsOf(name) {
			if ast.IsExported(name) && !seen[declaration] {
				reached = append(reached, markNew(p.reach(declaration), seen)...)
			}
		}
	}
	return reached
}

// markNew returns the nodes that have not been seen, and marks them.
func markNew(nodes []ast.Node, seen map[ast.Node]bool) (fresh []ast.Node) {
	for _, node := range nodes {
		if !seen[node] {
			seen[node] = true
			fresh = append(fresh, node)
		}
	}
	return fresh
}

// textOf returns the value of a string literal, or of a constant of the package that is one. For anything else it is "".
func (p *Package) textOf(e ast.Expr) string {
	if name, ok := e.(*ast.Ident); ok && p.globals[name.Name].constant {
		e = p.globals[name.Name].value
	}
	text, _ := stringOf(e)
	return text
}
