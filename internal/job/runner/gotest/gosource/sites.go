package gosource

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// Variables returns the names of the package's variables, sorted.
func (p *Package) Variables() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.globals)), func(name string) bool { return p.globals[name].constant })
}

// A Sought is a piece of shared state, as code would name it. Only the fields for one kind of state are set.
type Sought struct {
	// Qualifier and Variable are the two halves of a name such as http.DefaultClient.
	Qualifier, Variable string
	// Owner is the package that declares the variable, or nil if that is part of Go.
	Owner *Package

	// Environment is the name of an environment variable.
	Environment string
	// Flag is the name of a command-line flag.
	Flag string
	// Folder means the working directory.
	Folder bool
}

// A likelihood says how surely some code changes a piece of state.
type likelihood int

const (
	unrelated likelihood = iota
	// mayChange is for code that hands the state to a call, or that sets state whose name is computed.
	mayChange
	// likelyChanges is for such a call that is made only for its effect.
	likelyChanges
	surelyChanges
)

// A routine is the body of a function or the value of a variable, in its package.
type routine struct {
	pkg  *Package
	node ast.Node
}

// SiteOf returns where a top-level test, or code that it names, changes some state. The position is not valid if no such
// place shows. Of the surest places it takes one in the nearest function, and there the last, whose value is what stays.
func (p *Package) SiteOf(test string, state Sought) token.Position {
	var site token.Position
	best := unrelated
	for _, r := range p.routinesOf(test) {
		if node, found := r.likeliestChange(state); found > best {
			best = found
			site = r.pkg.positions.Position(node.Pos())
		}
	}
	return site
}

// routinesOf returns a test's body, and all that it names in the packages that can be loaded, nearest first.
func (p *Package) routinesOf(test string) []routine {
	var routines []routine
	seen := map[ast.Node]bool{}
	add := func(pkg *Package, name string) {
		for _, node := range markNew(pkg.declarationsOf(name), seen) {
			routines = append(routines, routine{pkg: pkg, node: node})
		}
	}

	add(p, test)
	for i := 0; i < len(routines); i++ {
		r := routines[i]
		imported := r.pkg.loadedImports()
		for node := range ast.Preorder(r.node) {
			switch n := node.(type) {
			case *ast.Ident:
				add(r.pkg, n.Name)
			case *ast.SelectorExpr:
				// With no types, a method may be that of any imported package.
				for _, other := range imported {
					add(other, n.Sel.Name)
				}
			}
		}
	}
	return routines
}

// loadedImports returns the imported packages that can be loaded, in the order of their import paths.
func (p *Package) loadedImports() []*Package {
	var loaded []*Package
	for _, importPath := range slices.Sorted(maps.Values(p.imports)) {
		if other := p.load(importPath); other != nil {
			loaded = append(loaded, other)
		}
	}
	return loaded
}

// likeliestChange returns the last of the routine's surest changes to some state. A clean-up counts only if there is no other.
func (r routine) likeliestChange(state Sought) (site ast.Node, best likelihood) {
	var cleanUpEnd token.Pos
	for node := range ast.Preorder(r.node) {
		if isCleanUp(node) {
			cleanUpEnd = max(cleanUpEnd, node.End())
		}
		found := r.likelihoodOf(node, state)
		isInCleanUp := node.Pos() < cleanUpEnd
		if found > best || (found == best && !isInCleanUp) {
			site = node
			best = found
		}
	}
	return site, best
}

func isCleanUp(node ast.Node) bool {
	_, isDeferred := node.(*ast.DeferStmt)
	call, isCall := node.(*ast.CallExpr)
	return isDeferred || (isCall && calledName(call) == "Cleanup")
}

// likelihoodOf says how surely one statement or expression changes some state.
func (r routine) likelihoodOf(node ast.Node, state Sought) likelihood {
	isState := func(e ast.Expr) bool { return r.isPartOf(e, state) }
	switch n := node.(type) {
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE && slices.ContainsFunc(n.Lhs, isState) {
			return surelyChanges
		}
	case *ast.IncDecStmt:
		if isState(n.X) {
			return surelyChanges
		}
	case *ast.ExprStmt:
		if call, isCall := n.X.(*ast.CallExpr); isCall && r.isMethodOf(call, state) {
			return likelyChanges
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND && isState(n.X) {
			return mayChange
		}
	case *ast.CallExpr:
		return r.likelihoodOfCall(n, state)
	}
	return unrelated
}

// setters holds the standard library's functions that change its globals, by global.
var setters = map[string][]string{
	"log.Default()":        {"log.SetOutput", "log.SetFlags", "log.SetPrefix", "log/slog.SetDefault"},
	"http.DefaultServeMux": {"net/http.Handle", "net/http.HandleFunc"},
}

func (r routine) likelihoodOfCall(call *ast.CallExpr, state Sought) likelihood {
	importPath, name, _ := r.pkg.imported(call.Fun)
	function := importPath + "." + name
	isBuiltInChange := slices.Contains([]string{"delete", "clear", "copy"}, calledName(call)) && len(call.Args) > 0

	switch {
	case state.Folder && function == "os.Chdir":
		return surelyChanges
	case state.Environment != "" && (function == "os.Setenv" || function == "os.Unsetenv"):
		return r.likelihoodByName(call, state.Environment)
	case state.Environment != "" && (function == "os.Clearenv" || strings.Contains(importPath, "dotenv")):
		return mayChange
	case state.Flag != "" && function == "flag.Set":
		return r.likelihoodByName(call, state.Flag)
	case slices.Contains(setters[state.Qualifier+"."+state.Variable], function):
		return surelyChanges
	case isBuiltInChange && r.isPartOf(call.Args[0], state):
		return surelyChanges
	case r.isMethodOf(call, state):
		return mayChange
	default:
		return unrelated
	}
}

// likelihoodByName is for a call whose first argument names what it sets.
func (r routine) likelihoodByName(call *ast.CallExpr, sought string) likelihood {
	if len(call.Args) == 0 {
		return unrelated
	}
	switch r.pkg.textOf(call.Args[0]) {
	case sought:
		return surelyChanges
	case "":
		return mayChange
	default:
		return unrelated
	}
}

// isMethodOf reports whether a call is to a method of a sought variable, or of a part of it.
func (r routine) isMethodOf(call *ast.CallExpr, state Sought) bool {
	selector, isSelector := call.Fun.(*ast.SelectorExpr)
	return isSelector && r.isPartOf(selector.X, state)
}

// isPartOf reports whether an expression is a sought variable, or a field or element of it.
func (r routine) isPartOf(e ast.Expr, state Sought) bool {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name == state.Variable && r.pkg == state.Owner && !r.declares(e.Name)
	case *ast.SelectorExpr:
		return (e.Sel.Name == state.Variable && r.namesOwner(e.X, state)) || r.isPartOf(e.X, state)
	case *ast.IndexExpr:
		return r.isPartOf(e.X, state)
	case *ast.StarExpr:
		return r.isPartOf(e.X, state)
	case *ast.ParenExpr:
		return r.isPartOf(e.X, state)
	case *ast.TypeAssertExpr:
		return r.isPartOf(e.X, state)
	default:
		return false
	}
}

// namesOwner reports whether an expression is the name by which the routine imports a sought variable's package.
func (r routine) namesOwner(e ast.Expr, state Sought) bool {
	name, isName := e.(*ast.Ident)
	if !isName {
		return false
	}
	if importPath, isImported := r.pkg.imports[name.Name]; isImported && state.Owner != nil {
		return r.pkg.load(importPath) == state.Owner
	}
	// A package's name need not be the end of its import path.
	return name.Name == state.Qualifier
}

// declares reports whether the routine has a local variable of some name, which may hide the package's.
func (r routine) declares(name string) bool {
	isName := func(e ast.Expr) bool {
		identifier, isIdentifier := e.(*ast.Ident)
		return isIdentifier && identifier.Name == name
	}
	for node := range ast.Preorder(r.node) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			if n.Tok == token.DEFINE && slices.ContainsFunc(n.Lhs, isName) {
				return true
			}
		case *ast.ValueSpec:
			if slices.ContainsFunc(n.Names, func(declared *ast.Ident) bool { return declared.Name == name }) {
				return true
			}
		}
	}
	return false
}
