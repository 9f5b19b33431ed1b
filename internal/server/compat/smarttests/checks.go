package smarttests

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
)

// discrepancy says how a session's events and reports differ, if one of them must have been lost, or else returns "".
// Retries add events, and namesakes share a path, so the two counts need not be equal.
func discrepancy(report result.Report, events []event) string {
	// An error outside tests blocks already, and may have come as an event.
	if len(report.Errors) > 0 {
		return ""
	}

	paths := map[string]bool{}
	failedNames := map[string]string{}
	for _, sent := range events {
		path := fmt.Sprintf("%q", sent.Path)
		paths[path] = true
		if sent.outcome() == result.Failed {
			failedNames[path] = sent.Path[len(sent.Path)-1].Name
		}
	}

	var failed []*result.Result
	for _, r := range report.Results {
		if r.FailedAnAttempt() {
			failed = append(failed, r)
		}
	}

	switch {
	case len(events) < len(report.Results):
		return fmt.Sprintf("the session's reports hold %d tests, and only %d came as events", len(report.Results), len(events))
	case len(paths) > len(report.Results):
		return fmt.Sprintf("%d tests came as events, and the session's reports hold only %d", len(paths), len(report.Results))
	case len(failedNames) > len(failed):
		return fmt.Sprintf("%d tests failed in the events, and only %d in the session's reports", len(failedNames), len(failed))
	case !allReported(failedNames, failed):
		return "a test failed in the events, and not in the session's reports"
	default:
		return ""
	}
}

// allReported reports whether each name of a failed event, which is the last component of its path, is of some failed result.
func allReported(namesByPath map[string]string, failed []*result.Result) bool {
	titles := map[string]bool{}
	for _, r := range failed {
		titles[r.Title()+r.Params] = true
	}

	for _, name := range namesByPath {
		// Runners differ in how much of a full name is in a path's last component.
		isAlike := func(r *result.Result) bool {
			return strings.Contains(name, r.Title()) || strings.Contains(r.Name(), name)
		}
		if !titles[name] && !slices.ContainsFunc(failed, isAlike) {
			return false
		}
	}
	return true
}

// lossesOf returns the signs that some of a session's results never reached the history.
func lossesOf(deliveries []delivery, reports []result.Report) []gate.LostResults {
	var losses []gate.LostResults
	for _, d := range deliveries {
		if d.Refusal != "" {
			losses = append(losses, gate.LostResults{Message: "one of the session's uploads was refused: " + d.Refusal})
		}
	}

	if difference := discrepancy(result.Merge(reports...), eventsOf(deliveries)); difference != "" {
		const advice = `Look in the output of "record tests" for an upload that failed, and run the job again.`
		losses = append(losses, gate.LostResults{Message: difference, Advice: advice})
	}
	return losses
}

func eventsOf(deliveries []delivery) []event {
	var events []event
	for _, d := range deliveries {
		events = append(events, d.Events...)
	}
	return events
}
