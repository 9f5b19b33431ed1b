package gosource

import (
	"go/ast"
	"slices"
	"strings"
)

// DecidesSubtests reports whether it may depend on a test which later subtests are created, or whether its parent
// fails without a word. A run without that test may never show those. Path holds the test's titles.
func (p *Package) DecidesSubtests(path []string) bool {
	for _, f := range p.functions[path[0]] {
		if len(path) > 1 && len(p.doubtsAfter(f, path)) > 0 {
			return true
		}
		if p.otherTestDependsOn(f, p.globalsChangedBy(p.bodiesOf(f, path))) {
			return true
		}
	}
	return false
}

// doubtsAfter returns the conditions that are not fixed, on which subtests depend that come after one of a top-level test's.
func (p *Package) doubtsAfter(f *ast.FuncDecl, path []string) []ast.Node {
	search := &subtestSearch{title: path[len(path)-1], level: len(path) - 1, mentions: map[string]bool{}}
	for _, body := range p.bodiesOf(f, path) {
		for _, name := range namesIn(body) {
			search.mentions[name] = search.mentions[name] || len(scope{declaration: body}.definitions(name)) == 0
		}
	}
	search.isWrittenOut = slices.ContainsFunc(callsIn(p.reach(f.Body)...), search.hasTitle)
	search.walkTopLevel(p, f)
	if !search.begun { // a library starts the subtest, so any other may come after it
		search.begun = true
		search.walkTopLevel(p, f)
	}
	return search.doubts
}

// bodiesOf returns the code that may be the body of a top-level test or of one of its subtests.
func (p *Package) bodiesOf(f *ast.FuncDecl, path []string) (bodies []ast.Node) {
	if len(path) > 1 {
		search := &subtestSearch{title: path[len(path)-1]}
		for _, call := range callsIn(f.Body) {
			if search.hasTitle(call) && p.isSubtestCall(call) {
				if literal, ok := call.Args[1].(*ast.FuncLit); ok {
					bodies = append(bodies, literal)
				}
			}
		}
	}
	if len(bodies) == 0 {
		bodies = append(bodies, f.Body)
		for _, method := range p.methods[path[len(path)-1]] {
			bodies = append(bodies, method.Body)
		}
	}
	return bodies
}

// startsSubtest reports whether a call looks like t.Run(title, body).
func startsSubtest(call *ast.CallExpr) bool { return calledName(call) == "Run" && len(call.Args) == 2 }

// isSubtestCall is startsSubtest without the methods of that name which plainly belong to other things than tests.
func (p *Package) isSubtestCall(call *ast.CallExpr) bool {
	selector, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod || !startsSubtest(call) || isTest(call.Args[0]) {
		return false
	}
	_, hasLiteralBody := call.Args[1].(*ast.FuncLit)
	isNameOfTest := func(name string) bool { return p.testNames[name] }
	return hasLiteralBody || isTest(selector.X) || slices.ContainsFunc(namesIn(selector.X), isNameOfTest)
}

// globalsChangedBy returns the package's variables that some code assigns to, calls a method on or hands to a function.
func (p *Package) globalsChangedBy(bodies []ast.Node) map[string]bool {
	names := map[string]bool{}
	for _, body := range bodies {
		for _, code := range p.reach(body) {
			changed := newChanges()
			p.noteChanges(changed, code)
			for _, call := range callsIn(code) {
				changed.assign(call.Args...)
			}
			for _, name := range namesIn(code) {
				declared, isGlobal := p.globals[name]
				mayChange := isGlobal && !declared.constant && changed.touches(name)
				if !mayChange {
					continue
				}
				if isShadowed := len(scope{declaration: code}.definitions(name)) > 0; !isShadowed {
					names[name] = true
				}
			}
		}
	}
	return names
}

// otherTestDependsOn reports whether another top-level test creates subtests by a condition that some variables feed.
func (p *Package) otherTestDependsOn(test *ast.FuncDecl, variables map[string]bool) bool {
	if len(variables) == 0 {
		return false
	}
	for _, name := range p.Tests("") {
		for _, other := range p.functions[name] {
			if other == test || !p.mayMatter(other) {
				continue
			}
			search := &subtestSearch{begun: true}
			search.walkTopLevel(p, other)
			if p.feeds(variables, search.doubts, other) {
				return true
			}
		}
	}
	return false
}

// feeds reports whether some variables of the package go into some conditions of a test, however indirectly.
func (p *Package) feeds(variables map[string]bool, conditions []ast.Node, test *ast.FuncDecl) bool {
	seen := map[string]bool{}
	for i := 0; i < len(conditions); i++ {
		for _, name := range namesIn(conditions[i]) {
			if seen[name] {
				continue
			}
			seen[name] = true
			locals := scope{declaration: test}.definitions(name)
			if variables[name] && len(locals) == 0 {
				return true
			}
			conditions = append(conditions, p.declarationsOf(name)...)
			for _, local := range locals {
				if local.value != nil {
					conditions = append(conditions, local.value)
				}
			}
		}
	}
	return false
}

// suiteMethods returns the methods that a suite library may run as the subtests of a top-level test.
func (p *Package) suiteMethods(f *ast.FuncDecl) (methods []*ast.FuncDecl) {
	for name, declared := range p.methods {
		if strings.HasPrefix(name, "Test") {
			methods = append(methods, declared...)
		}
	}
	if len(methods) == 0 {
		return nil
	}
	var mentioned []string
	for _, code := range p.reach(f.Body) {
		mentioned = append(mentioned, namesIn(code)...)
	}
	return slices.DeleteFunc(methods, func(method *ast.FuncDecl) bool {
		return len(method.Recv.List) == 0 || !slices.Contains(mentioned, namesIn(method.Recv.List[0].Type)[0])
	})
}
