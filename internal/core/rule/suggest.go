package rule

import (
	"strings"
	"unicode"

	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
)

// mostByName is the most tests for which a name is tried. It bounds the work when a whole suite of like-named tests fails.
const mostByName = 100

// Selectors returns, for each of some results, a selector that picks its test and no other among all the results.
// It goes by the test's name where that will do, and otherwise by its ID.
func Selectors(some, all []*result.Result) []Selector {
	if len(some) == 0 {
		return nil
	}

	selectors := make([]Selector, len(some))
	for i, r := range some {
		selectors[i] = Selector{Test: r.ID(), Scope: r.Scope}
	}

	byName := make([]*Rule, min(len(some), mostByName))
	for i := range byName {
		byName[i] = &Rule{Selector: Selector{Test: some[i].Name(), Scope: some[i].Scope}}
	}
	matches := Match(byName, inScopesOf(byName, all))
	for i, rule := range byName {
		fits := matches.Fits(rule)
		picksOnlyItsTest := len(fits) == 1 && fits[0].Equal(some[i].Test)
		if picksOnlyItsTest && isTypable(rule.Test) {
			selectors[i] = rule.Selector
		}
	}
	return selectors
}

// inScopesOf returns the results that lie in the scope of one of some rules, so that the rest need not be matched.
func inScopesOf(rules []*Rule, results []*result.Result) []*result.Result {
	scopes := map[string]bool{}
	for _, rule := range rules {
		if rule.Scope == "" {
			return results
		}
		scopes[rule.Scope] = true
	}

	var inScope []*result.Result
	for _, r := range results {
		if scopes[r.Scope] || scopes[r.File] {
			inScope = append(inScope, r)
		}
	}
	return inScope
}

// longestTypable is the length in bytes of the longest name that is offered for a person to type or copy.
const longestTypable = 500

// isTypable reports whether a name can be shown, and given as an argument, as it is.
func isTypable(name string) bool {
	if name == "" || len(name) > longestTypable || name != strings.TrimSpace(name) {
		return false
	}
	if looksLikeFlagOrTag := name[0] == '-' || name[0] == '@'; looksLikeFlagOrTag {
		return false
	}
	for _, c := range name {
		if !unicode.IsGraphic(c) || c == unicode.ReplacementChar {
			return false
		}
	}
	return true
}

// Offers returns, for each of some results, the selector to suggest for it, or nil if there is none that would work.
// A runner knows a test only by its real name. So for a test whose name was redacted, the offer is for the nearest test
// that it is a part of.
func Offers(some, all []*result.Result) []*Selector {
	nameable := make([]*result.Result, len(some))
	for i, r := range some {
		nameable[i] = &result.Result{Test: nearestUnredacted(r.Test)}
	}

	offers := make([]*Selector, len(some))
	var unscoped []*Rule
	var unscopedPositions []int
	for i, selector := range Selectors(nameable, all) {
		test := nameable[i].Test
		if HasRedactedName(test) {
			continue
		}
		if !strings.Contains(test.Scope, redact.Mark) {
			offers[i] = &selector
			continue
		}

		// An ID depends on the scope too. So with a redacted scope only the name is left, if it fits no other test.
		if isTypable(test.Name()) && len(unscoped) < mostByName {
			unscoped = append(unscoped, &Rule{Selector: Selector{Test: test.Name()}})
			unscopedPositions = append(unscopedPositions, i)
		}
	}

	matches := Match(unscoped, all)
	for i, rule := range unscoped {
		if len(matches.Fits(rule)) == 1 {
			offers[unscopedPositions[i]] = &rule.Selector
		}
	}
	return offers
}

// nearestUnredacted returns a test if its name is whole, or else the nearest test around it whose name is whole.
// If there is none, it returns the outermost test.
func nearestUnredacted(test result.Test) result.Test {
	for HasRedactedName(test) {
		parent, hasParent := test.Parent()
		if !hasParent {
			break
		}
		test = parent

		// The slashes of a URL only seem to start Go subtests: "https://" gives the titles "https:" and "".
		last := len(test.Path) - 1
		endsInURLScheme := test.Style == result.StyleGo && last > 1 && test.Path[last] == ""
		if endsInURLScheme {
			test.Path = test.Path[:last-1]
		}
	}
	return test
}
