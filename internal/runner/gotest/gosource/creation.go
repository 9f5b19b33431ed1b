package gosource

import (
	"go/ast"
	"slices"
	"strings"
)

// DecidesSubtests reports whether a test sets a variable on which it depends whether later subtests are created.
// Without that test, those may never show. Path holds the test's titles.
func (p *Package) DecidesSubtests(path []string) bool {
	for _, f := range p.functions[path[0]] {
		for _, body := range bodiesOf(f, path) {
			shared := p.sharedChanges(body)
			if len(path) > 1 && createsSubtestsBy(f.Body, shared, body) {
				return true
			}
			if p.otherTestDependsOn(f, shared) {
				return true
			}
		}
	}
	return false
}

// bodiesOf returns the code in a top-level test that may be the body of that test or of one of its subtests.
func bodiesOf(f *ast.FuncDecl, path []string) []ast.Node {
	if len(path) == 1 {
		return []ast.Node{f.Body}
	}
	var named, computed []ast.Node
	for _, call := range callsIn(f.Body) {
		if !startsSubtest(call) {
			continue
		}
		switch title, isLiteral := stringOf(call.Args[0]); {
		case !isLiteral:
			computed = append(computed, call.Args[1])
		case strings.ReplaceAll(title, " ", "_") == path[len(path)-1]:
			named = append(named, call.Args[1])
		}
	}
	if len(named) > 0 {
		return named
	}
	return computed
}

func startsSubtest(call *ast.CallExpr) bool { return calledName(call) == "Run" && len(call.Args) == 2 }

// sharedChanges returns the variables that some code assigns to, and does not declare itself.
func (p *Package) sharedChanges(body ast.Node) (names []string) {
	for _, code := range p.reach(body) {
		if !p.inTestFile(code) {
			continue
		}
		changed := newChanges()
		p.noteChanges(changed, code)
		for name := range changed.assigned {
			_, isGlobal := p.globals[name]
			isOwn := len(scope{declaration: code}.definitions(name)) > 0
			if name != "_" && !isOwn && (isGlobal || code == body) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (p *Package) otherTestDependsOn(test *ast.FuncDecl, shared []string) bool {
	globals := slices.DeleteFunc(slices.Clone(shared), func(name string) bool {
		_, isGlobal := p.globals[name]
		return !isGlobal
	})
	for _, name := range p.Tests("") {
		for _, other := range p.functions[name] {
			isShadowed := func(variable string) bool { return len(scope{declaration: other}.definitions(variable)) > 0 }
			if other != test && createsSubtestsBy(other.Body, slices.DeleteFunc(slices.Clone(globals), isShadowed), nil) {
				return true
			}
		}
	}
	return false
}

// createsSubtestsBy reports whether a condition or loop on some variables holds a subtest, or returns before one.
// What comes before the end of after is passed over, if that is not nil.
func createsSubtestsBy(body *ast.BlockStmt, variables []string, after ast.Node) bool {
	subtests := slices.DeleteFunc(callsIn(body), func(call *ast.CallExpr) bool { return !startsSubtest(call) })
	for node := range ast.Preorder(body) {
		condition := conditionOf(node)
		if condition == nil || after != nil && node.Pos() < after.End() {
			continue
		}
		if !slices.ContainsFunc(namesIn(condition), func(name string) bool { return slices.Contains(variables, name) }) {
			continue
		}
		inSubtest := slices.ContainsFunc(subtests, func(call *ast.CallExpr) bool { return within(node, call) })
		for _, subtest := range subtests {
			returnsBefore := !inSubtest && subtest.Pos() > node.End() && leaves(node)
			if within(subtest, node) || returnsBefore {
				return true
			}
		}
	}
	return false
}

func conditionOf(node ast.Node) ast.Expr {
	switch n := node.(type) {
	case *ast.IfStmt:
		return n.Cond
	case *ast.ForStmt:
		return n.Cond
	case *ast.RangeStmt:
		return n.X
	case *ast.SwitchStmt:
		return n.Tag
	}
	return nil
}
