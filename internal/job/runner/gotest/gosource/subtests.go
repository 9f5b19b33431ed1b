package gosource

import (
	"go/ast"
	"slices"
	"strings"
)

// A subtestSearch goes through a test in running order, and gathers the conditions
// that one subtest may have a say in, and on which it depends whether others are created.
type subtestSearch struct {
	// Title and level are those of the one subtest. The subtests of a top-level test have level 1.
	title string
	level int
	// isWrittenOut means that the title is in the source. Otherwise any title that is computed may be it.
	isWrittenOut bool
	// mentions holds the names that its body uses and does not define.
	mentions map[string]bool

	// begun means that the subtest may have run by now. What was decided before cannot depend on it.
	begun bool
	// doubts are the conditions that the search has found.
	doubts []ast.Node
	// followed counts the functions that it has entered.
	followed int
}

// A spot is what is known of the way to some code.
type spot struct {
	scope
	// level is how many subtests deep the code is.
	level int
	// doubts are the conditions on the way that are not fixed.
	doubts []ast.Node
}

// under returns the spot within a condition that is not fixed. That is a doubt only once the subtest has begun.
func (s *subtestSearch) under(at spot, condition ast.Node) spot {
	if s.begun {
		at.doubts = append(slices.Clip(at.doubts), condition)
	}
	return at
}

// hasTitle reports whether a call starts a subtest whose title is written out, and is that of the one subtest.
func (s *subtestSearch) hasTitle(call *ast.CallExpr) bool {
	if !startsSubtest(call) {
		return false
	}
	title, isLiteral := stringOf(call.Args[0])
	return isLiteral && strings.ReplaceAll(title, " ", "_") == s.title
}

// walkTopLevel follows a top-level test, and then the methods that a suite library may run as its subtests.
func (s *subtestSearch) walkTopLevel(p *Package, f *ast.FuncDecl) {
	start := spot{scope: scope{pkg: p, tested: p, test: f.Name.Name, declaration: f, inCleanRun: true}}
	s.walk(f.Body, start)
	start.level = 1
	for _, method := range p.suiteMethods(f) {
		if method.Name.Name != s.title {
			s.follow(p, []*ast.FuncDecl{method}, nil, start)
		}
	}
}

// walk follows all the code within a node.
func (s *subtestSearch) walk(root ast.Node, at spot) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BlockStmt:
			s.walkStatements(n.List, at)
		case *ast.CaseClause:
			s.walkStatements(n.Body, at)
		case *ast.CallExpr:
			s.walkCall(n, at)
		case *ast.FuncLit:
			s.walkRepeated(n.Body, at, n)
		default:
			return true
		}
		return false
	})
}

// walkStatements follows the statements of a block. Each depends on the conditions on which earlier ones may leave it.
func (s *subtestSearch) walkStatements(statements []ast.Stmt, at spot) {
	for _, statement := range statements {
		if at.definesClosure(statement) {
			continue
		}
		s.walkStatement(statement, at)
		for _, condition := range at.exitsOf(statement) {
			at = s.under(at, condition)
		}
	}
}

// walkStatement follows one statement. If it chooses what runs by a condition that is not fixed, its parts are under that.
func (s *subtestSearch) walkStatement(statement ast.Stmt, at spot) {
	var doubt ast.Node
	if !at.branchesAreFixed(statement) {
		doubt = conditionOf(statement)
	}
	switch n := statement.(type) {
	case *ast.LabeledStmt:
		s.walkStatement(n.Stmt, at)
	case *ast.ForStmt:
		s.walkRepeated(n.Body, at, doubt)
	case *ast.RangeStmt:
		if !s.begun && at.isListedAtOnce(n.X) {
			doubt = nil
		}
		s.walkRepeated(n.Body, at, doubt)
	case *ast.IfStmt:
		if n.Init != nil {
			s.walk(n.Init, at)
		}
		s.walk(n.Cond, at)
		if doubt != nil {
			at = s.under(at, doubt)
		}
		s.walk(n.Body, at)
		if n.Else != nil {
			s.walkStatement(n.Else, at)
		}
	default:
		if doubt != nil {
			at = s.under(at, doubt)
		}
		s.walk(statement, at)
	}
}

// walkRepeated follows code that may run many times. Doubt is what decides how often, or nil if that is fixed.
func (s *subtestSearch) walkRepeated(body *ast.BlockStmt, at spot, doubt ast.Node) {
	if !s.begun {
		s.walk(body, at)
	}
	if !s.begun {
		return
	}
	if doubt != nil {
		at = s.under(at, doubt)
	}
	for _, condition := range at.exitsOf(body) { // which may end the later rounds
		at = s.under(at, condition)
	}
	s.walk(body, at)
}

// walkCall follows a call's arguments and what it calls. If a parent fails here without a word,
// the conditions on the way that share a variable with the one subtest are doubts.
func (s *subtestSearch) walkCall(call *ast.CallExpr, at spot) {
	if at.pkg.isSubtestCall(call) {
		s.walkSubtest(call, at)
		return
	}
	if failsSilently(call) && at.level < s.level {
		for _, condition := range at.doubts {
			if s.sharesVariable(condition, at.scope) {
				s.doubts = append(s.doubts, condition)
			}
		}
	}
	for position, argument := range call.Args {
		literal, isLiteral := argument.(*ast.FuncLit)
		switch {
		case isLiteral && at.alwaysCalls(call, position):
			s.walk(literal.Body, at)
		case isLiteral:
			s.walkRepeated(literal.Body, at, call.Fun)
		default:
			s.walk(argument, at)
		}
	}
	if s.walkLiteral(call.Fun, at) {
		return
	}
	s.walk(call.Fun, at)
	pkg, helpers := at.helpers(call)
	s.follow(pkg, helpers, call.Args, at)
	if isTestingHelper := handsOverTest(call) && calledName(call) == "Run"; isTestingHelper {
		s.doubts = append(s.doubts, at.doubts...) // such as a suite library's
	}
}

// sharesVariable reports whether a condition uses a variable that the one subtest uses too.
func (s *subtestSearch) sharesVariable(condition ast.Node, in scope) bool {
	return slices.ContainsFunc(namesIn(condition), func(name string) bool {
		declared, isGlobal := in.pkg.globals[name]
		isVariable := isGlobal && !declared.constant || len(in.definitions(name)) > 0
		return isVariable && s.mentions[name] && !in.pkg.testNames[name]
	})
}

// walkSubtest follows a call of t.Run. Whether this subtest is created depends on the conditions on
// the way, so those are doubts.
func (s *subtestSearch) walkSubtest(call *ast.CallExpr, at spot) {
	s.doubts = append(s.doubts, at.doubts...)
	at.doubts = nil
	at.level++
	_, isLiteral := stringOf(call.Args[0])
	if s.hasTitle(call) && at.level == s.level && !s.begun {
		s.begun = true
		return // its entry covers the subtests in it
	}
	body := call.Args[1]
	if !s.walkLiteral(body, at) {
		for _, name := range namesIn(body) {
			s.follow(at.pkg, at.pkg.functions[name], nil, at)
			s.follow(at.pkg, at.pkg.methods[name], nil, at)
		}
	}

	mayComputeTitle := !isLiteral && !s.isWrittenOut
	if s.hasTitle(call) || mayComputeTitle {
		s.begun = true
	}
}

// walkLiteral follows a function that is written in place or is a closure, and reports whether it is either.
func (s *subtestSearch) walkLiteral(function ast.Expr, at spot) bool {
	literal, ok := function.(*ast.FuncLit)
	if !ok {
		literal = at.closure(function)
	}
	if literal != nil && at.depth <= maxDepth {
		at.scope = at.deeper()
		s.walk(literal.Body, at)
	}
	return literal != nil
}

// follow enters each function that a call may mean, if it may matter. A search that grows too long ends in a doubt.
func (s *subtestSearch) follow(pkg *Package, functions []*ast.FuncDecl, arguments []ast.Expr, at spot) {
	for _, f := range functions {
		if at.depth > maxDepth || !pkg.mayMatter(f) {
			continue
		}
		s.followed++
		if s.followed > maxFollowed {
			s.doubts = append(s.doubts, f.Body)
			return
		}
		inner := at
		inner.scope = at.enter(pkg, f, arguments)
		s.walk(f.Body, inner)
	}
}

// mayMatter reports whether a function may start a subtest or fail without a word.
func (p *Package) mayMatter(f *ast.FuncDecl) bool {
	if answer, known := p.matters[f]; known {
		return answer
	}
	code := p.reach(f.Body)
	// An assertion library says why before it calls t.FailNow, so only the tests' own calls count.
	matters := func(call *ast.CallExpr) bool { return startsSubtest(call) || failsSilently(call) && p.inTestFile(call) }
	importedCalls := callsIn(p.importedHelpers(code)...)
	p.matters[f] = slices.ContainsFunc(callsIn(code...), matters) || slices.ContainsFunc(importedCalls, startsSubtest)
	return p.matters[f]
}

// exitsOf returns the conditions that are not fixed, on which a statement keeps later ones from running in a clean run.
func (s scope) exitsOf(statement ast.Stmt) (conditions []ast.Node) {
	ast.Inspect(statement, func(node ast.Node) bool {
		if _, isLiteral := node.(*ast.FuncLit); isLiteral || node == nil {
			return false
		}
		if branch, ok := node.(ast.Stmt); ok && leavesQuietly(branch) && !s.branchesAreFixed(branch) {
			conditions = append(conditions, conditionOf(branch))
		}
		return true
	})
	return conditions
}

// leavesQuietly reports whether a statement may return, skip or jump out of itself, without failing the test first.
func leavesQuietly(statement ast.Stmt) (found bool) {
	ast.PreorderStack(statement, nil, func(node ast.Node, outer []ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.BlockStmt:
			return !startsWithFailure(n)
		case *ast.ReturnStmt:
			found = true
		case *ast.BranchStmt:
			found = found || n.Label != nil || !slices.ContainsFunc(outer, isLoop)
		case *ast.CallExpr:
			found = found || slices.Contains([]string{"Skip", "Skipf", "SkipNow"}, calledName(n))
		}
		return !found
	})
	return found
}

// startsWithFailure reports whether a block begins by failing its test, and so is never entered in a clean run.
func startsWithFailure(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	call := callOf(block.List[0])
	return call != nil && isFailure(call) && namesIn(call.Fun)[0] == "t"
}

func isLoop(node ast.Node) bool {
	switch node.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

// isListedAtOnce reports whether an expression is plainly a slice, whose length a range takes before its first round.
func (s scope) isListedAtOnce(e ast.Expr) bool {
	switch value := e.(type) {
	case *ast.Ident:
		definitions := s.definitions(value.Name)
		isAssignedOnce := len(definitions) == 1 && !definitions[0].ranged
		return isAssignedOnce && s.depth <= maxDepth && s.deeper().isListedAtOnce(definitions[0].value)
	case *ast.CallExpr:
		return calledName(value) == "Glob" || calledName(value) == "ReadDir"
	}
	return isSlice(e)
}

// conditionOf returns the part of a statement that chooses what runs, or else all of it.
func conditionOf(statement ast.Stmt) ast.Node {
	switch n := statement.(type) {
	case *ast.IfStmt:
		return n.Cond
	case *ast.RangeStmt:
		return n.X
	}
	return statement
}
