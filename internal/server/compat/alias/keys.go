package alias

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A Key is what Buildkite's clients call a test.
type Key struct {
	Scope string `json:"scope"`
	Name  string `json:"name"`
}

// String returns the text that bktec compares. Two keys can give the same text.
func (k Key) String() string { return k.Scope + "/" + k.Name }

// Keys returns all that bktec may call a test under one of its runners, the likeliest first.
// For any other runner, it returns the keys of all.
func Keys(runner string, r *result.Result) []Key {
	byScope := Key{Scope: r.Scope, Name: r.Name()}
	byGroups := Key{Scope: strings.Join(groupsOf(r), " "), Name: r.Title() + r.Params}

	switch {
	case r.Style == result.StyleGo:
		return []Key{byScope}
	case r.Style == result.StylePython && strings.HasSuffix(r.Scope, ".py"):
		return pytestKeys(r)
	}

	switch runner {
	case "jest", "vitest", "rspec":
		return []Key{byGroups}
	case "cucumber": // An outline's rows may share its name, so the parameters are left out.
		return []Key{{Scope: byGroups.Scope, Name: r.Title()}}
	case "playwright":
		return playwrightKeys(r)
	}

	scopeIsFile := r.Scope == r.File
	looksLikePlaywright := r.Style == result.StyleArrow && r.Project != ""
	switch {
	case !scopeIsFile:
		return []Key{byScope, byGroups}
	case looksLikePlaywright:
		return append(playwrightKeys(r), byGroups, byScope)
	default:
		return []Key{byGroups, byScope}
	}
}

// groupsOf returns the titles above a test's own, such as its classes or its describe blocks.
func groupsOf(r *result.Result) []string { return r.Path[:len(r.Path)-1] }

// pytestKeys returns a test's node ID, which the collector uses, and its name in JUnit XML, from each possible root.
func pytestKeys(r *result.Result) []Key {
	classes := groupsOf(r)
	name := r.Title() + r.Params

	var keys []Key
	for _, file := range PathSuffixes(r.Scope) {
		module := strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
		nodeID := Key{Scope: strings.Join(slices.Concat([]string{file}, classes), "::"), Name: name}
		inJUnit := Key{Scope: strings.Join(slices.Concat([]string{module}, classes), "."), Name: name}
		keys = append(keys, nodeID, inJUnit)
	}
	return keys
}

// playwrightKeys returns a test's key from each possible root, the shortest path first.
// Its scope has the form " PROJECT FILE GROUPS TITLE".
func playwrightKeys(r *result.Result) []Key {
	var keys []Key
	for _, file := range slices.Backward(PathSuffixes(r.Scope)) {
		keys = append(keys, Key{Scope: " " + r.Project + " " + file + " " + strings.Join(r.Path, " "), Name: r.Title()})
	}
	return keys
}
