package rule

import (
	"strings"
	"unicode"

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
		byName[i] = &Rule{Selector: Selector{Test: some[i].Lasting().Name(), Scope: some[i].Scope}}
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
