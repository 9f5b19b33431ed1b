package junit

import (
	"strings"

	"sickbay/internal/report/gotest"
	"sickbay/internal/report/scan"
	"sickbay/internal/result"
)

// identifyGo reads a case from gotestsum or go-junit-report, whose failures say
// only "Failed" and hold the test's output. The name stays whole until nestGoTests.
func identifyGo(c *testcase, r *result.Result) {
	r.Path, r.Style = []string{c.name}, result.StyleGo
	for i, f := range c.failures {
		if f.Message == "Failed" {
			c.failures[i] = result.Failure{Detail: gotest.WithoutFrames(f.Detail)}
		}
	}
}

// nestGoTests splits names into titles, and marks the tests that failed with a
// subtest. It needs all cases, since a title may itself hold a slash.
func (d *reader) nestGoTests() {
	paths := map[*result.Result][]string{}
	for _, r := range d.Results {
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
		// A parent fails with its subtests, so a test that did not is a sibling.
		if parent != nil && (parent.Fails() || !r.Fails()) || start == 0 {
			path, start = append(path, name[start:end]), end+1
		}
		if parent != nil && parent.Fails() && r.Fails() && !parent.BySubtests {
			gotest.MarkParent(parent)
		}
	}
	return append(path, name[start:])
}
