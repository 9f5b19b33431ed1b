package rule

import (
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// A Protection marks tests that may be quarantined only briefly.
type Protection struct {
	Tags  []string `json:"tags,omitempty"`
	Paths []string `json:"paths,omitempty"` // glob patterns
	// Days is the longest that a rule for them may last. With 0, nothing is protected.
	Days int `json:"maxExpiryDays"`
}

// Outlasted reports whether a rule from start to end, or with no end, is too long for protected tests.
func (p *Protection) Outlasted(start, end time.Time) bool {
	return p != nil && p.Days > 0 && (end.IsZero() || end.After(start.AddDate(0, 0, p.Days)))
}

// HasTag reports whether tag is protected.
func (p *Protection) HasTag(tag string) bool {
	return slices.ContainsFunc(p.Tags, func(own string) bool { return norm.NFC.String(own) == norm.NFC.String(tag) })
}

// HasScope reports whether a file, package or class is under a protected path.
// An import path or class name has no known root, so a pattern may match from
// any of its segments on, and an accent in any encoding: protecting too much is the safe mistake.
func (p *Protection) HasScope(scope string) bool {
	scope = norm.NFC.String(scope)
	return scope != "" && slices.ContainsFunc(p.Paths, func(pattern string) bool {
		pattern = "**/" + strings.Trim(strings.TrimPrefix(norm.NFC.String(pattern), "./"), "/")
		for _, path := range []string{strings.ReplaceAll(scope, `\`, "/"), strings.ReplaceAll(scope, ".", "/")} {
			if doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path) {
				return true
			}
		}
		return false
	})
}

// Covers reports whether a result's test is protected.
func (p *Protection) Covers(r *result.Result) bool {
	for tag := range Tags(r) {
		if p.HasTag(tag) {
			return true
		}
	}
	return p.HasScope(r.Scope) || p.HasScope(r.File)
}

// With returns what protects the tests of both. The first may be nil.
func (p *Protection) With(other *Protection) *Protection {
	if p == nil {
		return other
	}
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return &Protection{union(p.Tags, other.Tags), union(p.Paths, other.Paths), min(p.Days, other.Days)}
}
