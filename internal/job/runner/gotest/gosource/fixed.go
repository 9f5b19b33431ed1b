package gosource

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// A scope is a declaration in which expressions are judged. An expression is fixed if
// no test can change its value: it is the same whether another test passed or failed.
type scope struct {
	pkg *Package
	// tested is the package whose tests run. It differs from pkg within an imported helper.
	tested *Package
	// test is the top-level test that runs, or "" if that is not known.
	test        string
	declaration ast.Node
	// arguments says which parameters were given fixed values, and lengths which were given tables of a fixed length.
	arguments, lengths map[string]bool
	// justSet holds the names that the statement before gave fixed values, whatever they hold elsewhere.
	justSet []string
	// inCleanRun means that only runs without a failure are compared, in which t.Run and t.Failed always say the same.
	inCleanRun bool
	// slicesAreFixed means that only the length of a slice matters.
	slicesAreFixed bool
	// depth counts the calls and variables that have been followed to get here.
	depth int
}

// inPackage returns the scope of a package's top level.
func (s scope) inPackage(pkg *Package) scope {
	return scope{pkg: pkg, tested: s.tested, test: s.test, inCleanRun: s.inCleanRun, depth: s.depth + 1}
}

// after returns the scope of a condition that comes straight after a statement, which may be nil.
func (s scope) after(statement ast.Stmt) scope {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok {
		return s
	}
	setsAnew := assignment.Tok == token.DEFINE || assignment.Tok == token.ASSIGN
	fixed := setsAnew && s.allFixed(assignment.Rhs...)
	s.justSet = nil
	for _, target := range assignment.Lhs {
		if variable, ok := target.(*ast.Ident); ok && fixed {
			s.justSet = append(s.justSet, variable.Name)
		}
	}
	return s
}

// maxDepth bounds the calls and variables that are followed, and so ends a recursion.
const maxDepth = 12

// deeper returns the scope in which to judge the value behind a name.
func (s scope) deeper() scope {
	s.depth++
	s.justSet = nil // what is followed from here was set earlier
	return s
}

// enter returns the scope of a function that is called with some arguments.
func (s scope) enter(pkg *Package, f *ast.FuncDecl, arguments []ast.Expr) scope {
	inner := s.inPackage(pkg)
	inner.declaration = f
	inner.arguments = map[string]bool{}
	inner.lengths = map[string]bool{}
	for _, field := range f.Type.Params.List {
		_, variadic := field.Type.(*ast.Ellipsis)
		for _, name := range field.Names {
			if variadic {
				inner.arguments[name.Name] = s.allFixed(arguments...)
				inner.lengths[name.Name] = len(arguments) != 1 || s.hasFixedLength(arguments[0])
			} else if len(arguments) > 0 {
				inner.arguments[name.Name] = s.isFixed(arguments[0])
				inner.lengths[name.Name] = s.hasFixedLength(arguments[0])
				arguments = arguments[1:]
			}
		}
	}
	return inner
}

// The parts of Go's own packages that no test changes, and those whose functions depend on their arguments alone.
var (
	fixedNames = strings.Fields(`runtime.GOOS runtime.GOARCH runtime.Compiler runtime.Version runtime.NumCPU
		testing.Short testing.Verbose testing.CoverMode os.Getuid os.Geteuid os.Getgid os.PathSeparator
		strconv.IntSize math/bits.UintSize unsafe.Sizeof fmt.Sprint fmt.Sprintf slices.Contains`)
	purePackages = []string{"strings", "strconv", "math", "go/version"}
	pureBuiltins = strings.Fields("min max int int64 uint uint64 uintptr string bool")
)

func (s scope) allFixed(expressions ...ast.Expr) bool {
	return every(expressions, s.isFixed)
}

// isFixed reports whether no test can change an expression's value. What it does not understand is not fixed.
func (s scope) isFixed(expression ast.Expr) bool {
	if s.depth > maxDepth {
		return false
	}
	switch e := expression.(type) {
	case nil, *ast.BasicLit:
		return true
	case *ast.ParenExpr:
		return s.isFixed(e.X)
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && e.Op != token.AND && s.isFixed(e.X)
	case *ast.BinaryExpr:
		return s.allFixed(e.X, e.Y)
	case *ast.StarExpr:
		return s.isFlag(e.X)
	case *ast.Ident:
		return slices.Contains(s.justSet, e.Name) || s.isFixedName(e.Name)
	case *ast.CompositeLit:
		return s.slicesAreFixed && isSlice(e)
	case *ast.SelectorExpr:
		return s.isFixedSelector(e)
	case *ast.CallExpr:
		return s.isFixedCall(e)
	}
	return false
}

// changed reports whether tests may change a global or a field of some name, here or in the tested package.
func (s scope) changed(name string) bool {
	return s.pkg.changedByTests().touches(name) || s.tested.changedByTests().touches(name)
}

// isFlag reports whether an expression is a variable such as the result of flag.Bool, which no test sets.
func (s scope) isFlag(e ast.Expr) bool {
	variable, ok := e.(*ast.Ident)
	if !ok || s.changed(variable.Name) || s.changed(anyFlag) {
		return false
	}
	call, ok := s.pkg.globals[variable.Name].value.(*ast.CallExpr)
	if !ok {
		return false
	}
	importPath, _, _ := s.pkg.imported(call.Fun)
	return importPath == "flag"
}

// isFixedName reports whether a local or global name has a fixed value. A local one hides a global one.
func (s scope) isFixedName(name string) bool {
	definitions := s.definitions(name)
	if len(definitions) > 0 {
		isFixed := func(d definition) bool { return s.isFixedLocal(name, d) }
		return !s.changedLocally(name) && every(definitions, isFixed)
	}
	if declared, isGlobal := s.pkg.globals[name]; isGlobal {
		return declared.constant || !s.changed(name)
	}
	return name == "true" || name == "false" || name == "nil"
}

// changedLocally reports whether the declaration may change a name after defining it.
func (s scope) changedLocally(name string) bool {
	local := newChanges()
	s.pkg.noteChanges(local, s.declaration)
	return local.touches(name)
}

// A definition is one place where a local name gets its first value.
type definition struct {
	value     ast.Expr
	ranged    bool // the name takes each element of the value
	parameter bool
}

// isFixedLocal reports whether one definition gives a local name a fixed value.
func (s scope) isFixedLocal(name string, d definition) bool {
	switch {
	case d.parameter:
		return s.arguments[name]
	case d.ranged:
		return s.deeper().isFixedTable(d.value, "")
	}
	return s.deeper().isFixed(d.value)
}

// definitions returns all that define a name within the declaration, whichever of them a given use means.
func (s scope) definitions(name string) (found []definition) {
	if s.declaration == nil {
		return nil
	}
	is := func(e ast.Expr) bool {
		identifier, ok := e.(*ast.Ident)
		return ok && identifier.Name == name
	}
	named := func(identifier *ast.Ident) bool { return identifier.Name == name }
	for node := range ast.Preorder(s.declaration) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			i := slices.IndexFunc(n.Lhs, is)
			if i >= 0 && n.Tok == token.DEFINE && !is(valueAt(n.Rhs, i)) { // "c := c" only makes a copy
				found = append(found, definition{value: valueAt(n.Rhs, i)})
			}
		case *ast.ValueSpec:
			if i := slices.IndexFunc(n.Names, named); i >= 0 {
				found = append(found, definition{value: valueAt(n.Values, i)})
			}
		case *ast.RangeStmt:
			if is(n.Key) || is(n.Value) {
				found = append(found, definition{value: n.X, ranged: true})
			}
		case *ast.Field:
			if slices.ContainsFunc(n.Names, named) {
				found = append(found, definition{parameter: true})
			}
		}
	}
	return found
}

// isFixedSelector reports whether x.y is fixed, where x is an imported package or a row of a table.
func (s scope) isFixedSelector(e *ast.SelectorExpr) bool {
	importPath, name, isImported := s.pkg.imported(e)
	if isImported {
		if slices.Contains(fixedNames, importPath+"."+name) || slices.Contains(purePackages, importPath) {
			return true
		}
		other := s.pkg.load(importPath)
		return other != nil && s.inPackage(other).isFixedName(name)
	}
	// What is left is a field of a case in a table, as in "if c.skip".
	row, ok := e.X.(*ast.Ident)
	if !ok || s.changedLocally(row.Name) || s.changed(e.Sel.Name) {
		return false
	}
	definitions := s.definitions(row.Name)
	return s.areFixedRows(definitions, e.Sel.Name)
}

// areFixedRows reports whether a name has definitions, and each makes it a row of a table that has fixed values for a field.
func (s scope) areFixedRows(definitions []definition, field string) bool {
	isFixedRow := func(d definition) bool { return d.ranged && s.deeper().isFixedTable(d.value, field) }
	return len(definitions) > 0 && every(definitions, isFixedRow)
}

// isFixedTable reports whether a table is written out, with fixed values for a field of its rows, or for all if that is "".
func (s scope) isFixedTable(table ast.Expr, field string) bool {
	if s.depth > maxDepth {
		return false
	}
	switch t := table.(type) {
	case *ast.CompositeLit:
		return every(t.Elts, func(row ast.Expr) bool { return s.isFixedRow(row, field) })
	case *ast.Ident:
		definitions := s.definitions(t.Name)
		switch {
		case len(definitions) == 0:
			return !s.changed(t.Name) && s.deeper().isFixedTable(s.pkg.globals[t.Name].value, field)
		case len(definitions) > 1 || definitions[0].ranged || s.changedLocally(t.Name):
			return false
		case definitions[0].parameter:
			return s.arguments[t.Name]
		}
		return s.deeper().isFixedTable(definitions[0].value, field)
	}
	return false
}

// isFixedRow reports whether a row of a table has a fixed value for a field, or for all fields if that is "".
func (s scope) isFixedRow(row ast.Expr, field string) bool {
	if entry, inMap := row.(*ast.KeyValueExpr); inMap {
		return s.isFixed(entry.Key) && s.isFixedRow(entry.Value, field)
	}
	fields, isStruct := row.(*ast.CompositeLit)
	if !isStruct {
		return s.isFixed(row)
	}
	for _, value := range fields.Elts {
		if keyed, ok := value.(*ast.KeyValueExpr); ok {
			if key, named := keyed.Key.(*ast.Ident); named && field != "" && key.Name != field {
				continue
			}
			value = keyed.Value
		}
		if !s.isFixed(value) {
			return false
		}
	}
	return true
}

// isFixedCall reports whether a call has a fixed result. That takes fixed arguments, and a function
// that is known to depend on nothing else that a test can change.
func (s scope) isFixedCall(call *ast.CallExpr) bool {
	importPath, name, isImported := s.pkg.imported(call.Fun)
	_, isPlainName := call.Fun.(*ast.Ident)
	asksIfFailed := calledName(call) == "Failed" && len(call.Args) == 0
	readsVariable := importPath == "os" && (name == "Getenv" || name == "LookupEnv")
	switch {
	case s.inCleanRun && (asksIfFailed || s.pkg.isSubtestCall(call)):
		return true
	case !s.allFixed(call.Args...):
		return false
	case importPath == "os/exec" && name == "LookPath" && len(call.Args) == 1:
		isPath := strings.Contains(s.pkg.textOf(call.Args[0]), "/") // of a program that a test may build
		return !isPath && !s.maySet("PATH")
	case readsVariable && len(call.Args) == 1:
		return !s.maySet(s.pkg.textOf(call.Args[0]))
	case slices.Contains(fixedNames, importPath+"."+name), slices.Contains(purePackages, importPath):
		return true
	case isImported:
		other := s.pkg.load(importPath)
		return other != nil && s.returnsFixed(other, name, call.Args)
	case isPlainName && calledName(call) == "len":
		return !slices.ContainsFunc(namesIn(call), s.mayBeMap)
	case isPlainName:
		return slices.Contains(pureBuiltins, calledName(call)) || s.returnsFixed(s.pkg, calledName(call), call.Args)
	}
	return false
}

// mayBeMap reports whether a name may be of a global map or channel, whose length changes with no assignment to it.
func (s scope) mayBeMap(name string) bool {
	declared, isGlobal := s.pkg.globals[name]
	return isGlobal && !declared.constant
}

// returnsFixed reports whether a function returns only fixed values, and chooses among them by fixed conditions.
func (s scope) returnsFixed(pkg *Package, name string, arguments []ast.Expr) bool {
	if len(pkg.functions[name]) != 1 {
		return false
	}
	f := pkg.functions[name][0]
	inner := s.enter(pkg, f, arguments)
	for node := range ast.Preorder(f.Body) {
		returned, isReturn := node.(*ast.ReturnStmt)
		if isReturn && (len(returned.Results) == 0 || !inner.allFixed(returned.Results...)) {
			return false
		}
		if !inner.branchesAreFixed(node) {
			return false
		}
	}
	return true
}

// branchesAreFixed reports whether a node, if it chooses what runs, does so by fixed conditions.
func (s scope) branchesAreFixed(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IfStmt:
		return s.after(n.Init).isFixed(n.Cond)
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			if c, ok := clause.(*ast.CaseClause); ok && !s.allFixed(c.List...) {
				return false
			}
		}
		return s.isFixed(n.Tag)
	case *ast.RangeStmt:
		return s.hasFixedLength(n.X)
	case *ast.ForStmt:
		return s.countsToFixedEnd(n)
	case *ast.TypeSwitchStmt, *ast.SelectStmt:
		return false
	}
	return true
}
