package junit

import (
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/gojson"
	"sickbay/internal/report/scan"
)

// identifyGo reads a case from gotestsum or go-junit-report, whose failures say
// only "Failed" and hold the test's output. The name stays whole until nestGoTests.
func identifyGo(c *testcase, r *result.Result) {
	r.Path = append(r.Path, c.name)
	r.Style = result.StyleGo
	for i, f := range c.failures {
		if f.Message == "Failed" {
			c.failures[i] = result.Failure{Detail: gojson.WithoutFrames(f.Detail)}
		}
	}
}

// nestGoTests splits names into titles, and marks the tests that failed with a
// subtest. It needs all cases, since a title may itself hold a slash.
func (d *reader) nestGoTests() {
	paths := map[*result.Result][]string{}
	for _, r := range d.Results {
		if r.Style != result.StyleGo {
			continue
		}
		if r.Fails() && gojson.RanSuite(r) {
			d.Errors = append(d.Errors, gojson.SuiteFailure(r))
		}
		if strings.Contains(r.Title(), "/") {
			paths[r] = d.splitGoName(r)
		}
	}

	// Parents are found by their whole names, so no path may change until all are known.
	for r, path := range paths {
		r.Path = path
	}
}

// splitGoName returns the titles in a subtest's name, and marks the parents that failed with it.
func (d *reader) splitGoName(r *result.Result) []string {
	name := r.Title()
	if strings.Count(name, "/") > scan.MaxDepth {
		d.xml.Fail(scan.ErrTooDeep)
		return r.Path
	}

	var path []string
	titleStart := 0
	for i, char := range name {
		if char != '/' {
			continue
		}
		parent := d.Find(result.Test{Scope: r.Scope, Path: []string{name[:i]}, Ordinal: r.Ordinal}, r.Project)
		// The first slash always ends a title, since the name of a function holds none.
		endsTitle := titleStart == 0 || isParent(parent, r)
		if !endsTitle {
			continue
		}
		path = append(path, name[titleStart:i])
		titleStart = i + 1

		failedTogether := parent != nil && parent.Fails() && r.Fails()
		if failedTogether && !parent.BySubtests {
			gojson.MarkParent(parent)
		}
	}
	return append(path, name[titleStart:])
}

// isParent reports whether a subtest whose name starts that of r is its parent, and not a sibling,
// as "a" is of "a/b".
func isParent(candidate, r *result.Result) bool {
	if candidate == nil {
		return false
	}
	if !r.Fails() {
		return true
	}
	// A parent fails with its subtests. A candidate that also logged may be a sibling that
	// failed by itself, whose entry must not cover r.
	return candidate.Fails() && !gojson.Logged(candidate.Failures())
}
