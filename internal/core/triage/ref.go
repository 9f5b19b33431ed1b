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

// name returns the test's name, or the scope of a reference that is only to a file.
func (r Ref) name() string {
	if len(r.Path) == 0 {
		return r.Scope
	}
	return r.Result().Lasting().Name()
}

// nearness returns how much two tests share: 0 for nothing, 1 for their file or class, and one more for each group.
func (r Ref) nearness(other Ref) int {
	if r.Scope != other.Scope || r.Project != other.Project {
		return 0
	}
	shared := 0
	depth := min(len(r.Path), len(other.Path))
	for shared < depth && result.LastingText(r.Path[shared]) == result.LastingText(other.Path[shared]) {
		shared++
	}
	return 1 + shared
}

// A refSet is a set of tests. The zero value is empty, and ready for use.
type refSet map[refKey]bool

type refKey struct {
	scope, path, params, project string
	ordinal                      int32
}

func (r Ref) key() refKey {
	test := result.Test{Path: r.Path, Params: r.Params}.Lasting()
	path := strings.Join(test.Path, "\x00")
	return refKey{scope: r.Scope, path: path, params: test.Params, project: r.Project, ordinal: r.Ordinal}
}

// add puts a test in the set, and reports whether it is new there.
func (s *refSet) add(test Ref) bool {
	if *s == nil {
		*s = refSet{}
	}
	isNew := !s.has(test)
	(*s)[test.key()] = true
	return isNew
}

func (s *refSet) has(test Ref) bool {
	return (*s)[test.key()]
}

// names returns the name of each test.
func names(tests []Ref) []string {
	var all []string
	for _, test := range tests {
		all = append(all, test.name())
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
