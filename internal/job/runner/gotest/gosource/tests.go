package gosource

import (
	"go/ast"
	"math/rand"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var testName = regexp.MustCompile(`^(Test|Example|Fuzz)($|[^\p{Ll}])`)

// IsTestName reports whether go test would run a function of some name.
func IsTestName(name string) bool { return testName.MatchString(name) && name != "TestMain" }

// Tests returns the names of the top-level tests, in the order in which go test starts them.
// Seed is that of -shuffle, or "". A name comes twice if packages p and p_test both declare it.
func (p *Package) Tests(seed string) []string {
	var tests, fuzzTargets, examples []string
	for _, file := range p.files {
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			isFunction := ok && f.Recv == nil
			if !isFunction || !IsTestName(f.Name.Name) || !p.inTestFile(f) {
				continue
			}
			switch name := f.Name.Name; {
			case strings.HasPrefix(name, "Test"):
				tests = append(tests, name)
			case strings.HasPrefix(name, "Fuzz"):
				fuzzTargets = append(fuzzTargets, name)
			default:
				examples = append(examples, name)
			}
		}
	}
	return Shuffled(slices.Concat(tests, fuzzTargets, examples), seed)
}

// Shuffled returns tests in the order that a seed of -shuffle gives them, given them in their usual order.
// Fuzz targets and examples are not shuffled, and stay at the end.
func Shuffled(usual []string, seed string) []string {
	number, err := strconv.ParseInt(seed, 10, 64)
	if err != nil {
		return usual
	}
	names := slices.Clone(usual)
	plainTests := len(names)
	for plainTests > 0 && !strings.HasPrefix(names[plainTests-1], "Test") {
		plainTests--
	}
	rand.New(rand.NewSource(number)).Shuffle(plainTests, func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names
}

// StartsParallel reports whether a top-level test calls t.Parallel before it does anything else.
func (p *Package) StartsParallel(test string) bool {
	for _, f := range p.functions[test] {
		if len(f.Body.List) == 0 {
			continue
		}
		if first, ok := f.Body.List[0].(*ast.ExprStmt); ok {
			call, isCall := first.X.(*ast.CallExpr)
			return isCall && calledName(call) == "Parallel"
		}
	}
	return false
}

// reachOf returns the body of a function, and all that it names.
func (p *Package) reachOf(function string) (reached []ast.Node) {
	for _, f := range p.functions[function] {
		reached = append(reached, p.reach(f.Body)...)
	}
	return reached
}

// Strings returns the string literals of a top-level test and of all that it names. Its subtests' titles are made of those.
func (p *Package) Strings(test string) (literals []string) {
	for _, root := range p.reachOf(test) {
		for node := range ast.Preorder(root) {
			if text, ok := stringOf(node); ok {
				literals = append(literals, text)
			}
		}
	}
	return literals
}

// TestsThatCall returns the top-level tests that call a function whose name starts with a prefix, or name something that does.
func (p *Package) TestsThatCall(prefix string) []string {
	matches := func(call *ast.CallExpr) bool { return strings.HasPrefix(calledName(call), prefix) }
	anyFileCalls := slices.ContainsFunc(p.files, func(file *ast.File) bool { return slices.ContainsFunc(callsIn(file), matches) })
	if !anyFileCalls {
		return nil
	}
	return slices.DeleteFunc(p.Tests(""), func(test string) bool {
		return !slices.ContainsFunc(callsIn(p.reachOf(test)...), matches)
	})
}
