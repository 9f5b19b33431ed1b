package gosource

import (
	"go/ast"
	"slices"
	"strings"
)

// SkipIsFixed reports whether a test's skip plainly cannot depend on another test. Path holds the
// test's titles, and places those from which it logged, in order. A skip logs from its own line, or its helper's call.
func (p *Package) SkipIsFixed(path, places []string) bool {
	var roots []*ast.FuncDecl
	roots = append(roots, p.functions[path[0]]...)
	for _, name := range slices.Concat(path[1:], suiteSetUps) {
		roots = append(roots, p.methods[name]...)
	}
	search := &skipSearch{}
	for _, root := range roots {
		search.walk(root.Body, route{scope: scope{pkg: p, tested: p, test: path[0], declaration: root}, fixed: true})
	}
	return search.allFixed(places)
}

// suiteSetUps are the methods that testify's suite package calls before a test.
var suiteSetUps = []string{"SetupSuite", "SetupTest", "SetupSubTest", "BeforeTest"}

// SpecSkipIsFixed is SkipIsFixed for a Ginkgo spec. Node is the place of the It or BeforeEach that skipped.
func (p *Package) SpecSkipIsFixed(node, place string) bool {
	declaration := p.declarationAt(node)
	if declaration == nil {
		return false
	}
	search := &skipSearch{}
	for _, call := range callsIn(declaration) {
		// The node of a table's spec is its Entry, and its body is the table's.
		isItsTable := strings.HasSuffix(calledName(call), "DescribeTable") && p.covers(call, node)
		if !p.covers(call.Fun, node) && !isItsTable {
			continue
		}
		for _, argument := range call.Args {
			search.walkTest(argument, route{scope: scope{pkg: p, tested: p, declaration: declaration}})
		}
	}
	return search.allFixed([]string{place})
}

// A route is one way from the start of a test to some code.
type route struct {
	scope
	// fixed means that every condition on the way is.
	fixed bool
	// calls are those that lead here, the outermost first.
	calls []callSite
}

type callSite struct {
	pkg  *Package
	call *ast.CallExpr
}

// through returns the route that goes on into a call.
func (r route) through(call *ast.CallExpr) route {
	r.calls = append(slices.Clip(r.calls), callSite{pkg: r.pkg, call: call})
	return r
}

// passes reports whether one of the route's calls is at a place.
func (r route) passes(place string) bool {
	return slices.ContainsFunc(r.calls, func(c callSite) bool { return c.pkg.covers(c.call, place) })
}

// A skipSearch gathers the routes by which a test may skip.
type skipSearch struct {
	// Logged routes end in Skip or Skipf, and silent ones in SkipNow.
	// Unknown ones hand the test to code that was not found.
	logged, silent, unknown []route
	// followed counts the functions that the search has entered.
	followed int
}

// maxFollowed bounds the calls that one search follows.
const maxFollowed = 2000

// allFixed reports whether every route by which the test may have skipped is fixed, given the places that it
// logged from. Those are the routes through the last place that has any, and all that skip without a word.
func (s *skipSearch) allFixed(places []string) bool {
	var taken []route
	for _, place := range slices.Backward(places) {
		taken = slices.DeleteFunc(slices.Concat(s.logged, s.unknown), func(r route) bool { return !r.passes(place) })
		if len(taken) > 0 {
			break
		}
	}
	if len(taken) == 0 {
		taken = s.unknown
	}
	taken = slices.Concat(taken, s.silent)

	isComplete := s.followed <= maxFollowed
	return isComplete && len(taken) > 0 && every(taken, func(r route) bool { return r.fixed })
}

// walk follows all the code within a node, which a route leads to.
func (s *skipSearch) walk(root ast.Node, r route) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BlockStmt:
			s.walkStatements(n.List, r)
		case *ast.CaseClause:
			s.walkStatements(n.Body, r)
		case *ast.CallExpr:
			s.walkCall(n, r)
		case *ast.CompositeLit:
			s.walkTable(n, r)
		case *ast.FuncLit: // whether it is called is not known
			r := r
			r.fixed = false
			s.walk(n.Body, r)
		default:
			return true
		}
		return false
	})
}

// walkStatements follows the statements of a block. After one that may leave it on a
// condition that is not fixed, the route to the others is not fixed either.
func (s *skipSearch) walkStatements(statements []ast.Stmt, r route) {
	var previous ast.Stmt
	for _, statement := range statements {
		if !r.definesClosure(statement) {
			s.walkStatement(statement, previous, r)
		}
		previous = statement
		if r.fixed && r.mayLeaveEarly(statement) {
			r.fixed = false
		}
	}
}

// walkStatement follows one statement. The previous one, which may be nil, can set what its condition reads.
func (s *skipSearch) walkStatement(statement, previous ast.Stmt, r route) {
	if labelled, ok := statement.(*ast.LabeledStmt); ok {
		statement = labelled.Stmt
	}
	inner := r
	inner.fixed = r.fixed && r.after(previous).branchesAreFixed(statement)
	conditional, isIf := statement.(*ast.IfStmt)
	if !isIf {
		s.walk(statement, inner)
		return
	}
	if conditional.Init != nil {
		s.walk(conditional.Init, r)
	}
	s.walk(conditional.Cond, inner)
	s.walk(conditional.Body, inner)
	if conditional.Else != nil {
		s.walkStatement(conditional.Else, nil, inner)
	}
}

// mayLeaveEarly reports whether a statement keeps later ones from running on a condition that is not fixed.
func (s scope) mayLeaveEarly(statement ast.Stmt) bool {
	if !leaves(statement) {
		return false
	}
	for node := range ast.Preorder(statement) {
		if !s.branchesAreFixed(node) {
			return true
		}
	}
	return false
}

// leaves reports whether a node holds a return or a jump, other than in a function of its own.
func leaves(root ast.Node) (found bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt, *ast.BranchStmt:
			found = true
		}
		return !found
	})
	return found
}

// walkTest follows what is given as the body of a subtest. The conditions around it decide
// whether there is such a test, and not whether it skips, so its route starts anew.
func (s *skipSearch) walkTest(body ast.Expr, r route) {
	start := route{scope: r.scope, fixed: true}
	switch b := body.(type) {
	case *ast.FuncLit:
		s.walk(b.Body, start)
	case *ast.Ident:
		s.walkClosure(b, start)
		s.follow(r.pkg, r.pkg.functions[b.Name], nil, start)
	case *ast.SelectorExpr:
		s.follow(r.pkg, r.pkg.methods[b.Sel.Name], nil, start)
	default:
		s.walk(body, r)
	}
}

// walkClosure follows a local function, if an expression names one.
func (s *skipSearch) walkClosure(e ast.Expr, r route) {
	if literal := r.closure(e); literal != nil && r.depth <= maxDepth {
		r.scope = r.deeper()
		s.walk(literal.Body, r)
	}
}

// walkTable takes the functions in a table for the bodies of subtests.
func (s *skipSearch) walkTable(table *ast.CompositeLit, r route) {
	for _, element := range table.Elts {
		if keyed, ok := element.(*ast.KeyValueExpr); ok {
			element = keyed.Value
		}
		s.walkTest(element, r)
	}
}

// walkCall follows a call's arguments and what it calls, and notes the route if the call may skip.
func (s *skipSearch) walkCall(call *ast.CallExpr, r route) {
	name := calledName(call)
	givesBody := startsSubtest(call) || name == "Fuzz"
	for position, argument := range call.Args {
		literal, isLiteral := argument.(*ast.FuncLit)
		switch {
		case givesBody:
			s.walkTest(argument, r)
		case isLiteral && r.alwaysCalls(call, position):
			s.walk(literal.Body, r)
		default:
			s.walk(argument, r)
		}
	}
	s.walk(call.Fun, r)
	importPath, _, _ := r.pkg.imported(call.Fun)
	if givesBody && !handsOverTest(call) || importPath == "testing/synctest" {
		return
	}
	if r.closure(call.Fun) != nil {
		s.walkClosure(call.Fun, r.through(call))
		return
	}

	r = r.through(call)
	pkg, helpers := r.helpers(call)
	switch {
	case len(helpers) > 0:
		s.follow(pkg, helpers, call.Args, r)
	case name == "Skip" || name == "Skipf":
		s.logged = append(s.logged, r)
	case name == "SkipNow":
		s.silent = append(s.silent, r)
	}
	if len(helpers) == 0 && handsOverTest(call) {
		r.fixed = false
		s.unknown = append(s.unknown, r)
	}
}

// helpers returns the functions that a call may mean, if they are written for tests or are given one.
func (s scope) helpers(call *ast.CallExpr) (*Package, []*ast.FuncDecl) {
	name := calledName(call)
	if importPath, _, isImported := s.pkg.imported(call.Fun); isImported {
		if !handsOverTest(call) {
			return nil, nil
		}
		if other := s.pkg.load(importPath); other != nil {
			return other, other.functions[name]
		}
		return nil, nil
	}
	candidates := s.pkg.functions[name]
	if selector, isMethod := call.Fun.(*ast.SelectorExpr); isMethod {
		if isTest(selector.X) {
			return nil, nil
		}
		candidates = s.pkg.methods[name]
	}
	if handsOverTest(call) {
		return s.pkg, candidates
	}
	return s.pkg, slices.DeleteFunc(slices.Clone(candidates), func(f *ast.FuncDecl) bool { return !s.pkg.inTestFile(f) })
}

// follow enters each function that a call may mean, unless the route is in it already.
func (s *skipSearch) follow(pkg *Package, functions []*ast.FuncDecl, arguments []ast.Expr, r route) {
	for _, f := range functions {
		recursive := slices.ContainsFunc(r.calls, func(c callSite) bool { return c.pkg == pkg && within(c.call, f) })
		if recursive || r.depth > maxDepth {
			continue
		}
		s.followed++
		if s.followed > maxFollowed {
			return
		}
		inner := r
		inner.scope = r.enter(pkg, f, arguments)
		s.walk(f.Body, inner)
	}
}

// within reports whether a node is a part of another in the source.
func within(node, outer ast.Node) bool { return outer.Pos() <= node.Pos() && node.End() <= outer.End() }

// isTest reports whether an expression is a *testing.T or the like, by the names that those usually have.
func isTest(e ast.Expr) bool {
	switch value := e.(type) {
	case *ast.Ident:
		return value.Name == "t" || value.Name == "tb" || value.Name == "f" || value.Name == "b"
	case *ast.CallExpr:
		return calledName(value) == "T" || calledName(value) == "GinkgoT"
	}
	return false
}

// handsOverTest reports whether a call is given a *testing.T or the like, with which it can fail or skip.
func handsOverTest(call *ast.CallExpr) bool { return slices.ContainsFunc(call.Args, isTest) }
