package triage

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A Ref names a test in a project.
type Ref struct {
	Scope   string       `json:"scope,omitempty"`
	Path    []string     `json:"path" minItems:"1"`
	Params  string       `json:"params,omitempty"`
	Ordinal int32        `json:"ordinal,omitzero"`
	Style   result.Style `json:"style,omitzero" enum:"arrow,space,python,go"`
	Project string       `json:"project,omitempty"`
}

// RefTo returns a reference to the test that gave a result.
func RefTo(r *result.Result) Ref {
	return Ref{Scope: r.Scope, Path: r.Path, Params: r.Params, Ordinal: r.Ordinal, Style: r.Style, Project: r.Project}
}

// Result returns a result that only identifies the test. Its outcome means nothing.
func (r Ref) Result() *result.Result {
	test := result.Test{Scope: r.Scope, Path: r.Path, Params: r.Params, Ordinal: r.Ordinal, Style: r.Style}
	return &result.Result{Test: test, Project: r.Project}
}

// Is reports whether two references name the same test in the same project.
func (r Ref) Is(other Ref) bool {
	return r.Project == other.Project && r.Result().Equal(other.Result().Test)
}

// names returns the name of each test.
func names(tests []Ref) []string {
	var all []string
	for _, test := range tests {
		all = append(all, test.Result().Name())
	}
	return all
}

// joinNames returns the names of the tests as a phrase, such as "a and b".
func joinNames(tests []Ref) string {
	return strings.Join(names(tests), " and ")
}

// containsAll reports whether every wanted test is in a list.
func containsAll(list, wanted []Ref) bool {
	for _, test := range wanted {
		if !slices.ContainsFunc(list, test.Is) {
			return false
		}
	}
	return true
}

// containsAny reports whether at least one wanted test is in a list.
func containsAny(list, wanted []Ref) bool {
	for _, test := range wanted {
		if slices.ContainsFunc(list, test.Is) {
			return true
		}
	}
	return false
}
