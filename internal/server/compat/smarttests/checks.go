package smarttests

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/result"
)

// discrepancy says how a session's events and reports differ, if one of them must have been lost.
// Retries add events, and namesakes share a path, so the two counts need not be equal.
func discrepancy(report result.Report, events []event) string {
	failed := slices.DeleteFunc(slices.Clone(report.Results), func(r *result.Result) bool { return r.Outcome > result.Flaky })
	paths, failing := map[string]bool{}, map[string]string{}
	for _, v := range events {
		path := fmt.Sprintf("%q", v.Path)
		if paths[path] = true; v.outcome() == result.Failed {
			failing[path] = v.Path[len(v.Path)-1].Name
		}
	}
	switch {
	case len(report.Errors) > 0: // which block, and may have come as events
		return ""
	case len(events) < len(report.Results):
		return fmt.Sprintf("the session's reports hold %d tests, and only %d came as events", len(report.Results), len(events))
	case len(paths) > len(report.Results):
		return fmt.Sprintf("%d tests came as events, and the session's reports hold only %d", len(paths), len(report.Results))
	case len(failing) > len(failed):
		return fmt.Sprintf("%d tests failed in the events, and only %d in the session's reports", len(failing), len(failed))
	}
	reported := map[string]bool{}
	for _, r := range failed {
		reported[r.Title()+r.Params] = true
	}
	for _, name := range failing {
		// Runners differ in how much of a full name is in a path's last component.
		alike := func(r *result.Result) bool {
			return strings.Contains(name, r.Title()) || strings.Contains(r.Name(), name)
		}
		if !reported[name] && !slices.ContainsFunc(failed, alike) {
			return "a test failed in the events, and not in the session's reports"
		}
	}
	return ""
}

// missing names the tests of a baseline that did not run. With no checkout, none is taken to be gone.
// A baseline that has none of the same tests is of another shard or suite, and says nothing.
func missing(baseline api.Baseline, ran []*result.Result) (names []string) {
	have, overlaps := map[[2]string]*result.Result{}, false
	for _, r := range ran {
		have[[2]string{r.ID(), r.Project}] = r
	}
	for _, e := range baseline.Tests {
		r := have[[2]string{e.Test().ID(), e.Project}]
		if overlaps = overlaps || r != nil; !e.Newer && (r == nil || r.Outcome == result.Skipped && !e.Skipped) {
			names = append(names, e.Test().String())
		}
	}
	if !overlaps {
		return nil
	}
	return names
}
