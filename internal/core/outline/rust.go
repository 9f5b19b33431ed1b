package outline

import (
	"slices"
	"strings"
)

// readRust returns a file's module, where Cargo's usual layout says what that is called.
func readRust(file File, c code) []*Definition {
	folders := strings.Split(strings.TrimSuffix(file.Name, ".rs"), "/")
	start := len(folders) - 1 // The innermost src or tests is the package's, unless it is a module in src.
	for i, folder := range slices.Backward(folders[:start]) {
		if folder == "src" || folder == "tests" {
			start = i
		}
		if folder == "src" {
			break
		}
	}
	target, modules := folders[start], folders[start+1:]
	if file.Unit == "" || len(modules) == 0 || target == "src" && (modules[0] == "bin" || modules[0] == "main") {
		return nil
	}

	module := &Definition{Scope: file.Unit, IsGroup: true}
	if target == "tests" {
		module.Scope += "::" + modules[0]
		modules = modules[1:]
	}
	module.Path = slices.DeleteFunc(modules, func(name string) bool { return name == "lib" || name == "mod" || name == "main" })
	module.Children = rustItems(c, inside(module))
	if target == "src" && len(module.Path) == 0 { // The library's root would stand for all of its modules.
		return module.Children
	}
	return []*Definition{module}
}

// rustItems returns the modules in some code, and the functions that have an attribute such as #[test] or #[rstest].
func rustItems(c code, outer within) (found []*Definition) {
	isTest := false
	for i := 0; i < len(c); i = c.closing(i) + 1 {
		keyword := c.text(i)
		if keyword == "#" {
			attribute := c.between(i+1, c.closing(i+1)).joined()
			isTest = isTest || strings.Contains(attribute, "test") && !strings.HasPrefix(attribute, "[cfg")
		}
		if keyword != "mod" && keyword != "fn" {
			continue
		}

		open := c.find(i, "{", ";")
		declared := outer.declare(c.text(i+1), keyword == "mod", c.between(open+1, c.closing(open)))
		if declared.IsGroup {
			declared.Children = rustItems(declared.Body, inside(declared))
		}
		if isTest || len(declared.Children) > 0 {
			found = append(found, declared)
		}
		isTest = false
	}
	return found
}
