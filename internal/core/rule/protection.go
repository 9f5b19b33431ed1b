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
	Tags []string `json:"tags,omitempty"`
	// Paths are glob patterns of files, packages or classes.
	Paths []string `json:"paths,omitempty"`
	// Days is the longest that a rule for a protected test may last. With 0, nothing is protected.
	Days int `json:"maxExpiryDays"`
	// Shelters are set by a job, for its own run. No manifest has them.
	Shelters []Shelter `json:"shelters,omitempty"`
}

// IsTooLong reports whether a rule that lasts from start to end is too long for protected tests.
// A zero end means that the rule never ends. The protection may be nil.
func (p *Protection) IsTooLong(start, end time.Time) bool {
	if p == nil || p.Days <= 0 {
		return false
	}
	return end.IsZero() || end.After(start.AddDate(0, 0, p.Days))
}

// HasTag reports whether a tag is protected, however its accents are encoded.
func (p *Protection) HasTag(tag string) bool {
	for _, protected := range p.Tags {
		if norm.NFC.String(protected) == norm.NFC.String(tag) {
			return true
		}
	}
	return false
}

// HasScope reports whether a file, package or class is under a protected path.
//
// An import path or a class name has no known root, so a pattern may match from any of its segments on.
// An accent matches in any encoding. Protecting too much is the safe mistake.
func (p *Protection) HasScope(scope string) bool {
	if scope == "" || len(p.Paths) == 0 {
		return false
	}
	scope = norm.NFC.String(scope)
	asFile := strings.ReplaceAll(scope, `\`, "/")
	asClass := strings.ReplaceAll(scope, ".", "/")

	for _, path := range p.Paths {
		relative := strings.Trim(strings.TrimPrefix(norm.NFC.String(path), "./"), "/")
		pattern := "**/" + relative
		if isAtOrUnder(pattern, asFile) || isAtOrUnder(pattern, asClass) {
			return true
		}
	}
	return false
}

// isAtOrUnder reports whether a pattern matches a path, or a folder that holds the path.
func isAtOrUnder(pattern, path string) bool {
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

// Covers reports whether a result's test is protected, by a tag or by its place.
func (p *Protection) Covers(r *result.Result) bool {
	for tag := range Tags(r) {
		if p.HasTag(tag) {
			return true
		}
	}
	return p.HasScope(r.Scope) || p.HasScope(r.File) || p.shelters(r)
}

// With returns a protection for the tests of both, with the shorter of their limits. The receiver may be nil.
func (p *Protection) With(other *Protection) *Protection {
	if p == nil {
		return other
	}
	return &Protection{
		Tags:  sortedUnion(p.Tags, other.Tags),
		Paths: sortedUnion(p.Paths, other.Paths),
		Days:  min(p.Days, other.Days),
	}
}

func sortedUnion(a, b []string) []string {
	union := slices.Concat(a, b)
	slices.Sort(union)
	return slices.Compact(union)
}
