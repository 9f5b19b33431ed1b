package rule

import (
	"strings"

	"sickbay/internal/core/result"
)

// A Selector picks tests by exactly one of Test, Tag and All. Scope, Project and Variant narrow it.
type Selector struct {
	// Test is a test's name or its ID.
	Test    string `json:"test,omitempty"`
	Tag     string `json:"tag,omitempty"`
	All     bool   `json:"all,omitzero"`
	Scope   string `json:"scope,omitempty"`
	Project string `json:"project,omitempty"`
	// Variant is a pattern of the variants in which the selector holds. A result does not say which it is of,
	// so Match does not read this field: Snapshot.InVariant does, for all of a job's results at once.
	Variant string `json:"variant,omitempty"`
}

// IsName reports whether the selector picks a test by its name, which may fit several tests.
func (s Selector) IsName() bool {
	return s.Test != "" && !result.IsID(s.Test)
}

func (s Selector) String() string {
	if s.All {
		return "every test"
	}
	return s.Test + s.Tag // One of the two is empty.
}

// narrowsTo reports whether a result is within the selector's scope and project.
func (s Selector) narrowsTo(r *result.Result) bool {
	if s.Project != "" && s.Project != r.Project {
		return false
	}
	return s.Scope == "" || s.Scope == r.Scope || s.scopeIsFile(r.File)
}

// scopeIsFile reports whether the selector's scope names a file.
// A file whose path is still absolute comes from another machine's checkout, so only its end can be compared.
func (s Selector) scopeIsFile(file string) bool {
	scope := result.CleanPath(s.Scope)
	if scope == file {
		return true
	}
	return result.IsAbs(file) && strings.HasSuffix(file, "/"+scope)
}
