package gosource

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// OnlyLogs reports whether a message that a test printed from a place such as "cart_test.go:12" came from t.Log.
// The testing package prints the messages of t.Log and t.Error alike, and a helper's from the line that calls it.
func (p *Package) OnlyLogs(place, message string) bool {
	declaration := p.declarationAt(place)
	if declaration == nil {
		return false
	}
	if p.mayExplainSilentFailure(declaration, place) {
		return false
	}
	var onLine []ast.Node
	var logs, mayFail bool
	for _, call := range callsIn(declaration) {
		if p.covers(call.Fun, place) {
			onLine = append(onLine, p.reach(call)...)
			logs = logs || isLog(call)
			mayFail = mayFail || isFailure(call) || handsOverTest(call)
		}
	}
	if logs && !mayFail {
		return true
	}
	logged := false
	for _, call := range callsIn(slices.Concat(onLine, p.importedHelpers(onLine))...) {
		if isFailure(call) && prints(call, message) || failsSilently(call) {
			return false
		}
		logged = logged || isLog(call) && prints(call, message)
	}
	return logged
}

// mayExplainSilentFailure reports whether what is logged at a place may give the reason for a t.Fail, which prints nothing.
// It is taken not to if the block that it is in does nothing but log, and none around that one fails outright.
func (p *Package) mayExplainSilentFailure(declaration ast.Decl, place string) bool {
	if !slices.ContainsFunc(callsIn(p.reach(declaration)...), failsSilently) {
		return false
	}
	onlyLogs := false
	for node := range ast.Preorder(declaration) {
		block, isBlock := node.(*ast.BlockStmt)
		if !isBlock || !p.covers(block, place) {
			continue
		}
		onlyLogs = true // until a statement says otherwise; the innermost block comes last
		for _, statement := range block.List {
			call := callOf(statement)
			if call != nil && failsSilently(call) {
				return true
			}
			onlyLogs = onlyLogs && call != nil && isLog(call)
		}
	}
	return !onlyLogs
}

// callOf returns the call that is all of a statement, or nil.
func callOf(statement ast.Stmt) *ast.CallExpr {
	plain, ok := statement.(*ast.ExprStmt)
	if !ok {
		return nil
	}
	call, _ := plain.X.(*ast.CallExpr)
	return call
}

// importedHelpers returns the code in other packages that some code hands its test to.
func (p *Package) importedHelpers(code []ast.Node) (helpers []ast.Node) {
	for _, call := range callsIn(code...) {
		importPath, name, isImported := p.imported(call.Fun)
		if !isImported || !handsOverTest(call) {
			continue
		}
		if other := p.load(importPath); other != nil {
			helpers = append(helpers, other.reachOf(name)...)
		}
	}
	return helpers
}

// isLog reports whether a call is t.Log or t.Logf.
func isLog(call *ast.CallExpr) bool {
	selector, isMethod := call.Fun.(*ast.SelectorExpr)
	return isMethod && isTest(selector.X) && (selector.Sel.Name == "Log" || selector.Sel.Name == "Logf")
}

// isFailure reports whether a call may fail a test with a message, as t.Errorf does.
func isFailure(call *ast.CallExpr) bool {
	selector, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod || len(call.Args) == 0 { // err.Error() is none
		return false
	}
	if qualifier, ok := selector.X.(*ast.Ident); ok && qualifier.Name == "fmt" {
		return false
	}
	return slices.Contains([]string{"Error", "Errorf", "Fatal", "Fatalf"}, selector.Sel.Name)
}

// failsSilently reports whether a call may fail a test with no message, as t.Fail does.
func failsSilently(call *ast.CallExpr) bool {
	return len(call.Args) == 0 && (calledName(call) == "Fail" || calledName(call) == "FailNow")
}

var formatVerb = regexp.MustCompile(`%[-+# 0-9.*\[\]]*[a-zA-Z%]`)

// prints reports whether a message starts with the words that a call's first argument spells out.
func prints(call *ast.CallExpr, message string) bool {
	if len(call.Args) == 0 {
		return false
	}
	format, _ := stringOf(call.Args[0])
	firstLine, _, _ := strings.Cut(format, "\n")
	pieces := formatVerb.Split(strings.TrimSpace(firstLine), -1)
	if !strings.ContainsFunc(strings.Join(pieces, ""), unicode.IsLetter) {
		return false // it could print anything
	}
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	matched, _ := regexp.MatchString("^"+strings.Join(pieces, ".*"), message)
	return matched
}

// ClosesOutput reports whether a top-level test may close or redirect standard output, and does not end the process.
func (p *Package) ClosesOutput(test string) bool {
	code := p.reachOf(test)
	calls := callsIn(code...)
	namesStdout := func(node ast.Node) bool { return slices.Contains(namesIn(node), "Stdout") }
	closes := func(call *ast.CallExpr) bool { return calledName(call) == "Close" }
	redirects := func(call *ast.CallExpr) bool { return calledName(call) == "Dup2" || calledName(call) == "Dup3" }
	exits := func(call *ast.CallExpr) bool { return calledName(call) == "Exit" }
	mayClose := slices.ContainsFunc(code, namesStdout) && slices.ContainsFunc(calls, closes)
	return (mayClose || slices.ContainsFunc(calls, redirects)) && !slices.ContainsFunc(calls, exits)
}

// TeardownMayFail reports whether TestMain may end with a failing code although the tests passed.
func (p *Package) TeardownMayFail() bool {
	return slices.ContainsFunc(p.functions["TestMain"], p.mayFailAfterTests)
}

// mayFailAfterTests reports whether a TestMain may, once the tests have run, exit with a code other than theirs.
func (p *Package) mayFailAfterTests(main *ast.FuncDecl) bool {
	calls := callsIn(main.Body)
	at := slices.IndexFunc(calls, func(call *ast.CallExpr) bool { return runsTests(call) })
	if at < 0 {
		return true // a library runs them, and may check more
	}
	inMain := scope{pkg: p, tested: p, declaration: main}
	for _, call := range calls {
		beforeTests := call.End() < calls[at].Pos() && !isDeferred(main, call)
		passesCodeOn := calledName(call) == "Exit" && len(call.Args) == 1 && inMain.isCodeOfTests(call.Args[0])
		if beforeTests || call == calls[at] || passesCodeOn {
			continue
		}
		if slices.ContainsFunc(callsIn(p.reach(call)...), endsProcess) {
			return true
		}
	}
	return false
}

// runsTests reports whether an expression is m.Run().
func runsTests(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && len(call.Args) == 0 && slices.Equal(namesIn(call.Fun), []string{"m", "Run"})
}

// isDeferred reports whether a call may be made later than where it is written.
func isDeferred(f *ast.FuncDecl, call *ast.CallExpr) bool {
	for node := range ast.Preorder(f) {
		switch node.(type) {
		case *ast.DeferStmt, *ast.FuncLit:
			if within(call, node) {
				return true
			}
		}
	}
	return false
}

// isCodeOfTests reports whether an expression is what m.Run returned, and nothing else.
func (s scope) isCodeOfTests(e ast.Expr) bool {
	variable, ok := e.(*ast.Ident)
	if !ok {
		return runsTests(e)
	}
	definitions := s.definitions(variable.Name)
	return len(definitions) == 1 && runsTests(definitions[0].value) && !s.changedLocally(variable.Name)
}

// endsProcess reports whether a call is like os.Exit or log.Fatal.
func endsProcess(call *ast.CallExpr) bool {
	name := calledName(call)
	return strings.HasPrefix(name, "Exit") || strings.HasPrefix(name, "Fatal")
}
