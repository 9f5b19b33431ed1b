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
	r.Path, r.Style = []string{c.name}, result.StyleGo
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
		if r.Style == result.StyleGo && r.Fails() && gojson.RanSuite(r) {
			d.Errors = append(d.Errors, gojson.SuiteFailure(r))
		}
		if r.Style == result.StyleGo && strings.Contains(r.Title(), "/") {
			paths[r] = d.goPath(r)
		}
	}
	for r, path := range paths {
		r.Path = path
	}
}

func (d *reader) goPath(r *result.Result) (path []string) {
	name, start := r.Title(), 0
	if strings.Count(name, "/") > scan.MaxDepth {
		d.xml.Fail(scan.ErrTooDeep)
		return r.Path
	}
	for end, c := range name {
		if c != '/' {
			continue
		}
		parent := d.Find(result.Test{Scope: r.Scope, Path: []string{name[:end]}, Ordinal: r.Ordinal}, r.Project)
		if start > 0 && !isParent(parent, r) {
			continue
		}
		path, start = append(path, name[start:end]), end+1
		if parent != nil && parent.Fails() && r.Fails() && !parent.BySubtests {
			gojson.MarkParent(parent)
		}
	}
	return append(path, name[start:])
}

// isParent reports whether a subtest whose name starts that of r is its parent, and not a sibling such as "a" is of "a/b".
// A parent fails with its subtests. One that also logged may be a sibling that failed by itself, whose entry must not cover r.
func isParent(candidate, r *result.Result) bool {
	if candidate == nil {
		return false
	}
	return !r.Fails() || candidate.Fails() && !gojson.Logged(candidate.Failures())
}
