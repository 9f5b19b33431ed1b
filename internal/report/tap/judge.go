package tap

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A group is where the points of a stream belong.
type group struct {
	scope  string
	titles []string
	todo   bool // a point around it forgives its failures
}

// enter returns the group of a subtest. Some producers make a subtest of each file.
func (g group) enter(desc description) group {
	g.todo = g.todo || desc.todo
	if g.scope == "" && len(g.titles) == 0 && isScript(desc.title) {
		g.scope = desc.title
	} else {
		g.titles = append(slices.Clip(g.titles), desc.title)
	}
	return g
}

func isScript(title string) bool {
	switch path.Ext(title) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return !strings.Contains(title, " ")
	}
	return false
}

// judge records the points of a stream, and reports whether any of them failed or the plan was not met.
func (d *reader) judge(s *stream, g group) (failed bool) {
	for i, p := range s.points {
		pointFailed := d.judgePoint(p, p.describe(i+1), g)
		failed = failed || pointFailed
	}
	metPlan := d.checkPlan(s, g)
	return failed || !metPlan
}

// judgePoint records a point and its subtest, and reports whether either failed.
//
// It takes the innermost points for the tests, so that a rule for one cannot
// excuse its neighbours. A parent is a result only if it failed by itself.
func (d *reader) judgePoint(p *point, desc description, g group) (failed bool) {
	if g.todo && !p.ok {
		desc.todo = true
	}
	if d.tape && p.heading != "" {
		g.titles = []string{scan.Clip(p.heading)}
	}
	r := &result.Result{
		Test:    result.Test{Scope: g.scope, Path: append(slices.Clip(g.titles), desc.title)},
		Outcome: p.outcome(desc),
	}
	failed = r.Outcome == result.Failed

	subtestFailed := false
	if p.subtest != nil {
		hasFailure := d.judge(p.subtest, g.enter(desc))
		subtestFailed = hasFailure && !desc.todo
	}
	if meaning := d.errorOutsideTest(p, r, subtestFailed); meaning != "" {
		d.Fail(g.scope, r.Name()+" "+meaning, cmp.Or(p.detail, p.log.String()))
	}

	if p.isTest() {
		attempt := result.Attempt{Outcome: r.Outcome, Duration: cmp.Or(desc.duration, p.duration)}
		if failed {
			attempt.Failures = []result.Failure{p.failure()}
		}
		r.Attempts = []result.Attempt{attempt}
		r.File, r.Line = p.source()
		d.Add(r) // Descriptions repeat freely.
	}
	return failed || subtestFailed
}

// isTest reports whether a point gets a result of its own.
func (p *point) isTest() bool {
	if p.missing || p.suite {
		return false
	}
	return !p.isParent() || p.failedByItself()
}

func (p *point) isParent() bool { return p.subtest != nil && len(p.subtest.points) > 0 }

// failedByItself reports whether node:test blames the code of the point's own test.
func (p *point) failedByItself() bool {
	switch p.failureType {
	case "testCodeFailure", "testTimeoutFailure", "uncaughtException", "unhandledRejection":
		return !p.suite && !p.exited
	}
	return false
}
