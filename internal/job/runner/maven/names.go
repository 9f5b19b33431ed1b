package maven

import (
	"strings"

	"sickbay/internal/core/result"
)

// A class's name is dotted, and has "$" before each class that is declared in another: "shop.CartTest$WhenEmpty".

// A method is the least that Surefire can choose: a test with all its parameter sets.
type method struct{ class, name string }

func methodOf(t result.Test) method { return method{class: t.Scope, name: t.Title()} }

// methodsOf returns the set of some tests' methods.
func methodsOf(tests []result.Test) map[method]bool {
	methods := map[method]bool{}
	for _, t := range tests {
		methods[methodOf(t)] = true
	}
	return methods
}

// methodsOfResults returns the set of some results' methods.
func methodsOfResults(results []*result.Result) map[method]bool {
	methods := map[method]bool{}
	for _, r := range results {
		methods[methodOf(r.Test)] = true
	}
	return methods
}

// classFile returns the path of a class's file, within the folder that it was compiled to.
func classFile(class string) string { return strings.ReplaceAll(class, ".", "/") + ".class" }

// dotted returns the name of a class that is written with slashes, as in paths and in class files.
func dotted(name string) string { return strings.ReplaceAll(name, "/", ".") }

// isNested reports whether a class is declared in another, with or without @Nested.
func isNested(class string) bool { return strings.Contains(class, "$") }

// outermost returns the top-level class that a class is declared in, which may be itself.
func outermost(class string) string {
	outer, _, _ := strings.Cut(class, "$")
	return outer
}

// enclosingNames returns the classes that a class is declared in, from the outermost inward.
func enclosingNames(class string) []string {
	var names []string
	for i := range len(class) {
		if class[i] == '$' {
			names = append(names, class[:i])
		}
	}
	return names
}
