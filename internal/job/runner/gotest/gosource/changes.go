package gosource

import (
	"go/ast"
	"go/token"
	"strings"
)

// changes are what some code may alter.
type changes struct {
	// assigned holds each variable and field that is assigned to, or whose address is taken.
	assigned map[string]bool
	// receivers holds each variable that a method is called on, which may change it.
	receivers map[string]bool
	// environment holds the variables that are set for good. The key "" stands for one whose name is computed.
	environment map[string]bool
}

func newChanges() *changes {
	return &changes{assigned: map[string]bool{}, receivers: map[string]bool{}, environment: map[string]bool{}}
}

// changedByTests returns what the package may alter once its tests have begun, which init and TestMain come before.
func (p *Package) changedByTests() *changes {
	if p.changes != nil {
		return p.changes
	}
	p.changes = newChanges()
	for _, code := range p.runByTests() {
		p.noteChanges(p.changes, code)
	}
	return p.changes
}

// runByTests returns all the code but that of init and TestMain, of which only the function literals may be called later.
func (p *Package) runByTests() (code []ast.Node) {
	for _, file := range p.files {
		for _, declaration := range file.Decls {
			f, isFunction := declaration.(*ast.FuncDecl)
			comesFirst := isFunction && f.Recv == nil && (f.Name.Name == "init" || f.Name.Name == "TestMain")
			if !comesFirst {
				code = append(code, declaration)
				continue
			}
			for node := range ast.Preorder(f) {
				if literal, ok := node.(*ast.FuncLit); ok {
					code = append(code, literal)
				}
			}
		}
	}
	return code
}

// noteChanges adds to some changes all that the code within a node may alter. It follows no calls.
func (p *Package) noteChanges(c *changes, root ast.Node) {
	for node := range ast.Preorder(root) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			if n.Tok != token.DEFINE {
				c.assign(n.Lhs...)
			}
		case *ast.RangeStmt:
			if n.Tok == token.ASSIGN {
				c.assign(n.Key, n.Value)
			}
		case *ast.IncDecStmt:
			c.assign(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				c.assign(n.X)
			}
		case *ast.CallExpr:
			p.noteCall(c, n)
		}
	}
}

// assign notes every name on the way to what is assigned: both "shop" and "orders" for shop.orders[id].
func (c *changes) assign(targets ...ast.Expr) {
	for _, target := range targets {
		switch t := target.(type) {
		case *ast.Ident:
			c.assigned[t.Name] = true
		case *ast.SelectorExpr:
			c.assign(t.X, t.Sel)
		case *ast.IndexExpr:
			c.assign(t.X)
		case *ast.StarExpr:
			c.assign(t.X)
		case *ast.ParenExpr:
			c.assign(t.X)
		}
	}
}

// noteCall adds to some changes what a call may alter: its receiver, the environment or a flag.
func (p *Package) noteCall(c *changes, call *ast.CallExpr) {
	importPath, name, isImported := p.imported(call.Fun)
	if !isImported {
		if selector, isMethod := call.Fun.(*ast.SelectorExpr); isMethod {
			if receiver, ok := selector.X.(*ast.Ident); ok {
				c.receivers[receiver.Name] = true
			}
		}
		return
	}
	loadsDotenv := strings.Contains(importPath, "dotenv")
	setsEnvironment := strings.Contains(strings.ToLower(name), "setenv") || name == "Clearenv" || loadsDotenv
	switch {
	case setsEnvironment && importPath == "os" && len(call.Args) > 0:
		c.environment[p.textOf(call.Args[0])] = true
	case setsEnvironment:
		c.environment[""] = true
	case importPath == "flag" && name == "Set":
		c.assigned[anyFlag] = true
	}
}

// anyFlag is among the assigned names if a flag is set by its name.
const anyFlag = "flag.Set"

// touches reports whether a variable or field of some name may be altered.
func (c *changes) touches(name string) bool { return c.assigned[name] || c.receivers[name] }

// setsVariable reports whether a variable of the environment may be set. One whose name is not known is "".
func (c *changes) setsVariable(name string) bool {
	if name == "" {
		return len(c.environment) > 0
	}
	return c.environment[name] || c.environment[""]
}
