package jest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A test is one item of assertionResults, as written.
type test struct {
	Groups   []string    `json:"ancestorTitles"`
	Title    string      `json:"title"`
	Status   string      `json:"status"`
	Millis   scan.Number `json:"duration"`
	Messages []string    `json:"failureMessages"`
	Tags     []string    `json:"tags"`
	WouldRun bool        `json:"wouldRun"`
	Location struct {
		Line scan.Number `json:"line"`
	} `json:"location"`

	Invocations  int32    `json:"invocations"`
	RetryReasons []string `json:"retryReasons"` // only with logErrorsBeforeRetry
}

// result returns the test's result, which still lacks its file.
func (t *test) result() *result.Result {
	r := &result.Result{Line: t.Location.Line.Line(), Attempts: t.attempts()}
	r.Outcome = result.Retried(r.Attempts)
	r.Path = slices.Concat(t.Groups, []string{t.Title})
	r.Style = result.StyleSpace
	if len(t.Groups) > 0 && t.Groups[0] == "" { // before version 2, Vitest lists the file's unnamed root
		r.Path = r.Path[1:]
	}
	for _, tag := range t.Tags {
		r.Tags = append(r.Tags, result.Tag(tag))
	}
	return r
}

// attempts returns the test's attempts. Those before the last all failed, but the report may not say how.
func (t *test) attempts() []result.Attempt {
	last := result.Attempt{Outcome: result.Failed, Duration: t.Millis.Of(time.Millisecond)}
	reasons := t.RetryReasons
	switch muted := t.mutedFailures(); {
	case muted != nil:
		last.Failures = failuresFrom(muted)
	case t.WouldRun, slices.Contains([]string{"pending", "skipped", "todo", "disabled"}, t.Status):
		last.Outcome = result.Skipped
		return []result.Attempt{last}
	case t.Status == "passed":
		last.Outcome = result.Passed
		if len(reasons) == 0 {
			reasons = t.Messages // what is left of Vitest's earlier attempts
		}
	case len(t.Messages) == 0:
		last.Failures = []result.Failure{{Message: fmt.Sprintf("status: %.40q", t.Status)}}
	default:
		last.Failures = failuresFrom(t.Messages)
	}

	earlier := make([]result.Attempt, max(len(reasons), min(int(t.Invocations)-1, scan.MaxRetries)))
	for i := range reasons {
		earlier[i].Failures = failuresFrom(reasons[i : i+1])
	}
	return append(earlier, last)
}

// mutedFailures returns the failures of a test that sickbay's hook made pending, or in Vitest skipped.
func (t *test) mutedFailures() (stacks []string) {
	if t.Status != "pending" && t.Status != "skipped" {
		return nil
	}
	for _, message := range t.Messages {
		if stack, ok := result.CutMuted(message); ok {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

// failuresFrom returns a failure for each stack. Its message is what comes before the first frame.
func failuresFrom(stacks []string) (all []result.Failure) {
	for _, stack := range stacks {
		stack = scan.Clip(stack)
		message, _, _ := strings.Cut(stack, "\n    at ")
		all = append(all, result.Failure{Message: strings.TrimSpace(message), Detail: stack})
	}
	return all
}

func (t *test) mentionsSnapshot() bool {
	return slices.ContainsFunc(t.Messages, func(m string) bool { return strings.Contains(m, "Snapshot") })
}
