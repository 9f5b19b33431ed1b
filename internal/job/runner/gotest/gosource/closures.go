package gosource

import (
	"go/ast"
	"slices"
)

// closure returns the function literal that a local name stands for, if that is only ever called or run as a subtest.
// Its body can then be judged where it is used.
func (s scope) closure(e ast.Expr) *ast.FuncLit {
	variable, ok := e.(*ast.Ident)
	if !ok {
		return nil
	}
	definitions := s.definitions(variable.Name)
	if len(definitions) != 1 {
		return nil
	}
	literal, ok := definitions[0].value.(*ast.FuncLit)
	if !ok || !usedOnly(variable.Name, []ast.Node{s.declaration}, calledBy) {
		return nil
	}
	return literal
}

// calledBy returns the functions that a node calls or runs as a subtest.
func calledBy(node ast.Node) []ast.Expr {
	call, ok := node.(*ast.CallExpr)
	switch {
	case !ok:
		return nil
	case startsSubtest(call):
		return []ast.Expr{call.Args[1]}
	}
	return []ast.Expr{call.Fun}
}

// definesClosure reports whether a statement only names a function literal, which is judged where it is used.
func (s scope) definesClosure(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && len(assignment.Lhs) == 1 && s.closure(assignment.Lhs[0]) != nil
}

// alwaysCalls reports whether a call plainly calls the function that is its argument at some position, whatever tests did.
func (s scope) alwaysCalls(call *ast.CallExpr, position int) bool {
	if importPath, _, _ := s.pkg.imported(call.Fun); importPath == "testing/synctest" {
		return true
	}
	pkg, helpers := s.helpers(call)
	if len(helpers) != 1 {
		return false
	}
	var parameters []*ast.Ident
	for _, field := range helpers[0].Type.Params.List {
		parameters = append(parameters, field.Names...)
	}
	if position >= len(parameters) {
		return false
	}
	inner := s.enter(pkg, helpers[0], call.Args)
	isCallback := func(e ast.Expr) bool { return slices.Equal(namesIn(e), []string{parameters[position].Name}) }
	for _, statement := range helpers[0].Body.List {
		if plain, ok := statement.(*ast.ExprStmt); ok && slices.ContainsFunc(calledBy(plain.X), isCallback) {
			return true
		}
		if inner.mayLeaveEarly(statement) {
			return false
		}
	}
	return false
}
