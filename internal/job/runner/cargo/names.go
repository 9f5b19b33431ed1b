package cargo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A test is a result, with the name by which its harness knows it.
type test struct {
	*result.Result
	name string
	fate fate
}

// newTest returns a test that has not run. It has the identity that nextest's JUnit report gives it.
func newTest(scope, name string) *test {
	title, params := result.SplitParams(name)
	identity := result.Test{Scope: scope, Path: []string{title}, Params: params}
	if isPath := strings.Contains(title, "::") && !strings.Contains(title, " "); isPath {
		identity.Path = strings.Split(title, "::")
		identity.Style = result.StylePython
	}
	return &test{Result: &result.Result{Test: identity, Outcome: result.Skipped}, name: name}
}

func newTests(scope string, names []string) []*test {
	var tests []*test
	for _, name := range names {
		tests = append(tests, newTest(scope, name))
	}
	return tests
}

// doctestName matches a name such as "src/cart.rs - cart::add (line 12)". The crate's own documentation has no item.
var doctestName = regexp.MustCompile(`^(.+?) - (?:(.+) )?\(line (\d+)\)$`)

// newDoctests returns a crate's doctests. Each is named by its item, and not by its line, which any edit above it changes.
// Those of one item are told apart by their order in the source.
func newDoctests(scope string, names []string) []*test {
	tests := newTests(scope, names)
	for _, one := range tests {
		parts := doctestName.FindStringSubmatch(one.name)
		if parts == nil {
			continue
		}
		one.File = parts[1]
		one.Line = scan.Count(parts[3])
		path := strings.Split(cmp.Or(parts[2], one.File), "::")
		one.Test = result.Test{Scope: scope, Path: path, Style: result.StylePython}
	}

	inSource := slices.Clone(tests)
	slices.SortStableFunc(inSource, func(a, b *test) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	earlier := map[string]int32{}
	for _, one := range inSource {
		item := strings.Join(one.Path, "::")
		one.Ordinal = earlier[item]
		earlier[item]++
	}
	return tests
}

// isDoctest reports whether a result is in the scope of a crate's doctests.
func isDoctest(r *result.Result) bool { return strings.Contains(r.Scope, "::"+doctestKind+"/") }

func resultsOf(tests []*test) []*result.Result {
	var results []*result.Result
	for _, one := range tests {
		results = append(results, one.Result)
	}
	return results
}

func namesOf(tests []*test) []string {
	var names []string
	for _, one := range tests {
		names = append(names, one.name)
	}
	return names
}

// divide parts the tests that are to run from those that are not.
func divide(tests []*test) (wanted, unwanted []*test) {
	for _, one := range tests {
		if one.fate.leavesOut() {
			unwanted = append(unwanted, one)
		} else {
			wanted = append(wanted, one)
		}
	}
	return wanted, unwanted
}

// withheldAmong returns the results of those tests that are left out and must be reported.
func withheldAmong(leftOut []*test) []*result.Result {
	var results []*result.Result
	for _, one := range leftOut {
		if one.fate == withheld {
			one.Withheld = true
			one.Attempts = []result.Attempt{{Outcome: result.Skipped}}
			results = append(results, one.Result)
		}
	}
	return results
}
