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

// String returns what bktec compares, in which two keys can become one.
func (k Key) String() string { return k.Scope + "/" + k.Name }

// Keys returns all that bktec may call a test under one of its runners, the likeliest first.
// For any other runner, it returns the keys of all.
func Keys(runner string, r *result.Result) []Key {
	whole := Key{r.Scope, r.Name()}
	grouped := Key{strings.Join(r.Path[:len(r.Path)-1], " "), r.Title() + r.Params}
	switch {
	case r.Style == result.StyleGo:
		return []Key{whole}
	case r.Style == result.StylePython && strings.HasSuffix(r.Scope, ".py"):
		return pytestKeys(r)
	case runner == "jest", runner == "vitest", runner == "rspec":
		return []Key{grouped}
	case runner == "cucumber": // an outline's rows may share its name
		return []Key{{grouped.Scope, r.Title()}}
	case runner == "playwright":
		return playwrightKeys(r)
	case r.Scope != r.File:
		return []Key{whole, grouped}
	case r.Style == result.StyleArrow && r.Project != "":
		return append(playwrightKeys(r), grouped, whole)
	}
	return []Key{grouped, whole}
}

// ends returns a path, and what is left of it below each folder. A runner names a file from a root that a history does not know.
func ends(file string) (all []string) {
	for more := true; more; _, file, more = strings.Cut(file, "/") {
		all = append(all, file)
	}
	return all
}

// pytestKeys returns a test's node ID, which the collector uses, and its name in JUnit XML.
func pytestKeys(r *result.Result) (keys []Key) {
	classes, name := r.Path[:len(r.Path)-1], r.Title()+r.Params
	for _, file := range ends(r.Scope) {
		module := strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
		keys = append(keys,
			Key{strings.Join(slices.Concat([]string{file}, classes), "::"), name},
			Key{strings.Join(slices.Concat([]string{module}, classes), "."), name})
	}
	return keys
}

func playwrightKeys(r *result.Result) (keys []Key) {
	for _, file := range slices.Backward(ends(r.Scope)) {
		keys = append(keys, Key{" " + r.Project + " " + file + " " + strings.Join(r.Path, " "), r.Title()})
	}
	return keys
}
