package gosource

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// keepLength are the functions of Go's own whose result is as long as their first argument.
var keepLength = strings.Fields(`maps.Keys maps.Values maps.All slices.Sorted slices.Collect slices.All slices.Values
	slices.Backward slices.Clone`)

// hasFixedLength reports whether no test can change how often a range over an expression goes round.
func (s scope) hasFixedLength(expression ast.Expr) bool {
	if s.depth > maxDepth {
		return false
	}
	switch e := expression.(type) {
	case *ast.BasicLit, *ast.CompositeLit:
		return true
	case *ast.Ident:
		return s.namesFixedLength(e.Name)
	case *ast.SelectorExpr:
		if importPath, name, isImported := s.pkg.imported(e); isImported {
			other := s.pkg.load(importPath)
			return other != nil && s.inPackage(other).namesFixedLength(name)
		}
		return s.fieldHasFixedLength(e)
	case *ast.CallExpr:
		return s.returnsFixedLength(e)
	}
	return false
}

// namesFixedLength is hasFixedLength for a local or global name.
func (s scope) namesFixedLength(name string) bool {
	definitions := s.definitions(name)
	if len(definitions) == 0 {
		declared := s.pkg.globals[name]
		var files []ast.Node
		for _, file := range s.pkg.files {
			files = append(files, file)
		}
		cannotGrow := isSlice(declared.value) || s.pkg.onlyReads(name, files...)
		return declared.constant || cannotGrow && !s.changed(name) && s.inPackage(s.pkg).hasFixedLength(declared.value)
	}

	isFixed := func(d definition) bool {
		if d.parameter {
			return s.lengths[name]
		}
		cannotGrow := isSlice(d.value) || s.pkg.onlyReads(name, s.declaration)
		return !d.ranged && cannotGrow && s.deeper().hasFixedLength(d.value)
	}
	return !s.changedLocally(name) && every(definitions, isFixed)
}

// isSlice reports whether an expression is a slice that is written out. Unlike a map, it cannot grow in the hands of others.
func isSlice(e ast.Expr) bool {
	literal, ok := e.(*ast.CompositeLit)
	if !ok {
		return false
	}
	_, ok = literal.Type.(*ast.ArrayType)
	return ok
}

// onlyReads reports whether some code hands a variable to nothing that could change it.
func (p *Package) onlyReads(name string, code ...ast.Node) bool {
	return usedOnly(name, code, func(node ast.Node) []ast.Expr {
		switch n := node.(type) {
		case *ast.RangeStmt:
			return []ast.Expr{n.X}
		case *ast.IndexExpr:
			return []ast.Expr{n.X}
		case *ast.CallExpr:
			importPath, function, _ := p.imported(n.Fun)
			if calledName(n) == "len" || slices.Contains(keepLength, importPath+"."+function) {
				return n.Args
			}
		}
		return nil
	})
}

// usedOnly reports whether a name, apart from its definitions, appears only in the places that allowed picks from each node.
func usedOnly(name string, code []ast.Node, allowed func(ast.Node) []ast.Expr) bool {
	accounted := map[ast.Expr]bool{}
	for _, root := range code {
		for node := range ast.Preorder(root) {
			places := allowed(node)
			switch n := node.(type) {
			case *ast.Ident:
				if n.Name == name && !accounted[n] {
					return false
				}
			case *ast.AssignStmt:
				if n.Tok == token.DEFINE {
					places = n.Lhs
				}
			case *ast.ValueSpec:
				for _, defined := range n.Names {
					places = append(places, defined)
				}
			}
			for _, place := range places {
				accounted[place] = true
			}
		}
	}
	return true
}

// fieldHasFixedLength is hasFixedLength for a table within the row of a table, as in "range c.steps".
func (s scope) fieldHasFixedLength(e *ast.SelectorExpr) bool {
	row, ok := e.X.(*ast.Ident)
	if !ok || s.changedLocally(row.Name) || s.changed(e.Sel.Name) {
		return false
	}
	definitions := s.definitions(row.Name)
	s.slicesAreFixed = true
	return s.areFixedRows(definitions, e.Sel.Name)
}

// returnsFixedLength is hasFixedLength for the result of a call.
func (s scope) returnsFixedLength(call *ast.CallExpr) bool {
	importPath, name, isImported := s.pkg.imported(call.Fun)
	_, isPlainName := call.Fun.(*ast.Ident)
	keepsLength := slices.Contains(keepLength, importPath+"."+name) || isPlainName && calledName(call) == "len"
	switch {
	case keepsLength && len(call.Args) == 1:
		return s.hasFixedLength(call.Args[0])
	case isImported:
		return slices.Contains(purePackages, importPath) && s.allFixed(call.Args...)
	case !isPlainName || len(s.pkg.functions[calledName(call)]) != 1:
		return false
	}
	f := s.pkg.functions[calledName(call)][0]
	inner := s.enter(s.pkg, f, call.Args)
	fixed := true
	ast.Inspect(f.Body, func(node ast.Node) bool {
		if returned, ok := node.(*ast.ReturnStmt); ok {
			fixed = fixed && len(returned.Results) == 1 && inner.hasFixedLength(returned.Results[0])
		}
		fixed = fixed && inner.branchesAreFixed(node)
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
	return fixed
}

// countsToFixedEnd reports whether a loop is of the kind "for i := 0; i < 3; i++".
func (s scope) countsToFixedEnd(loop *ast.ForStmt) bool {
	start, hasStart := loop.Init.(*ast.AssignStmt)
	comparison, hasEnd := loop.Cond.(*ast.BinaryExpr)
	_, steps := loop.Post.(*ast.IncDecStmt)
	hasAllClauses := hasStart && hasEnd && steps
	if !hasAllClauses || len(start.Lhs) != 1 {
		return false
	}
	counter := namesIn(start.Lhs[0])
	inBody := newChanges()
	s.pkg.noteChanges(inBody, loop.Body)
	comparesCounter := slices.Equal(namesIn(comparison.X), counter) && !inBody.touches(counter[0])
	isFixed := func(e ast.Expr) bool { return s.isFixed(e) || s.hasFixedLength(e) }
	return comparesCounter && isFixed(start.Rhs[0]) && isFixed(comparison.Y)
}
