package rule

import (
	"slices"

	"sickbay/internal/core/result"
)

// A Shelter is where a change has moved protected tests to. They stay protected there while the change is judged.
type Shelter struct {
	Scope string `json:"scope"`
	// Path holds the titles that their names start with. With none, it is the whole scope.
	Path []string `json:"path,omitempty"`
}

func (s Shelter) has(r *result.Result) bool {
	return s.Scope == r.Scope && len(s.Path) <= len(r.Path) && slices.Equal(s.Path, r.Path[:len(s.Path)])
}

// shelters reports whether a result's test was protected before it moved.
func (p *Protection) shelters(r *result.Result) bool {
	return slices.ContainsFunc(p.Shelters, func(s Shelter) bool { return s.has(r) })
}
