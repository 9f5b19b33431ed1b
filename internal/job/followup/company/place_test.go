package company_test

import (
	"slices"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/company"
)

// inTwoProcesses returns a run in which one process has run a/1, and another b/1.
func inTwoProcesses(second result.Outcome) result.Part {
	results := []*result.Result{resultOf("a/1", result.Passed), resultOf("b/1", second)}
	order := map[string][]*result.Result{"1": results[:1], "2": results[1:]}
	report := result.Report{Results: results, Orderings: []result.Ordering{{Order: order}}}
	return result.Part{Report: report, ExitCode: new(0), Proof: result.Muted}
}

func TestRerunsAfterACommandThatLeftFiles(t *testing.T) {
	amid := slices.Repeat([]string{"amid"}, 3)
	for name, c := range map[string]struct {
		failsIn, reruns []string
		want            gate.Decision
	}{
		"the files do not matter":       {nil, []string{"copy", "amid"}, gate.Pass},
		"the test needs one":            {[]string{"copy"}, []string{"copy", "copy", "copy"}, gate.Block},
		"one that comes later harms it": {[]string{"amid"}, slices.Concat([]string{"copy"}, amid, []string{"suite"}), gate.Pass},
		"another process harms it by one": {
			[]string{"amid", "suite"}, slices.Concat([]string{"copy"}, amid, []string{"suite", "suite", "suite"}), gate.Block,
		},
	} {
		part := inTwoProcesses(result.Failed)
		snapshot := knowing("b/1")
		docket := company.NewDocket(part, snapshot)
		docket.MindLeftovers()

		var reruns []string
		for step, more := docket.Next(); more; step, more = docket.Next() {
			kind := "amid"
			if step.WithoutLeftovers && step.Tests == nil {
				kind = "suite"
			} else if step.WithoutLeftovers {
				kind = "copy"
			}
			reruns = append(reruns, kind)
			outcome := result.Passed
			if slices.Contains(c.failsIn, kind) {
				outcome = result.Failed
			}
			docket.Learn(step, inTwoProcesses(outcome))
		}
		docket.Apply()

		if got := gate.Judge(part, snapshot).Decision; got != c.want || !slices.Equal(reruns, c.reruns) {
			t.Errorf("%s: the decision is %v, after the reruns %q", name, got, reruns)
		}
	}
}
