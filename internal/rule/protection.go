package rule

import (
	"slices"
	"strings"

	"sickbay/internal/result"

	"github.com/bmatcuk/doublestar/v4"
)

// A Protection marks tests that may be quarantined only briefly.
type Protection struct {
	Tags  []string
	Paths []string // glob patterns
}

// HasTag reports whether tag is protected.
func (p *Protection) HasTag(tag string) bool { return slices.Contains(p.Tags, tag) }

// HasScope reports whether a file, package or class is under a protected path.
// An import path or class name has no known root, so a pattern may match from
// any of its segments on: protecting too much is the safe mistake.
func (p *Protection) HasScope(scope string) bool {
	return scope != "" && slices.ContainsFunc(p.Paths, func(pattern string) bool {
		pattern = "**/" + strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
		for _, path := range []string{strings.ReplaceAll(scope, `\`, "/"), strings.ReplaceAll(scope, ".", "/")} {
			if doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path) {
				return true
			}
		}
		return false
	})
}

func (p *Protection) covers(r *result.Result) bool {
	for tag := range Tags(r) {
		if p.HasTag(tag) {
			return true
		}
	}
	return p.HasScope(r.Scope) || p.HasScope(r.File)
}
