package result_test

import (
	"slices"
	"testing"

	"sickbay/internal/core/result"
)

func resultNamed(name string, outcome result.Outcome) *result.Result {
	return &result.Result{Test: result.Test{Path: []string{name}}, Outcome: outcome}
}

func TestMeansFailedTests(t *testing.T) {
	twoFailed := []*result.Result{resultNamed("a", result.Failed), resultNamed("b", result.Failed)}
	for _, c := range []struct {
		execution result.Execution
		code      int
		want      bool
	}{
		{execution: result.Execution{}, code: 1, want: true},
		{execution: result.Execution{Results: twoFailed}, code: 2},
		{execution: result.Execution{FailureCodes: []int{100}}, code: 100, want: true},
		{execution: result.Execution{Results: twoFailed, CountsFailures: true}, code: 2, want: true},
		{execution: result.Execution{Results: twoFailed, CountsFailures: true}, code: 3},
		{execution: result.Execution{Results: twoFailed, CountsFailures: true, Recovered: 1}, code: 3, want: true},
		{execution: result.Execution{CountsFailures: true, Recovered: 137}, code: 137},
	} {
		if got := c.execution.MeansFailedTests(c.code); got != c.want {
			t.Errorf("%+v with code %d: got %t", c.execution, c.code, got)
		}
	}
}

func TestAMergedResultBelongsToEachOfItsExecutions(t *testing.T) {
	first := []*result.Result{resultNamed("a", result.Passed), resultNamed("b", result.Passed)}
	second := []*result.Result{resultNamed("b", result.Failed)}
	executions := []result.Execution{{Results: first}, {Results: second}}
	merged := result.Merge(result.Report{Results: first}, result.Report{Results: second})
	result.Relink(executions, merged.Results)
	if !slices.Equal(executions[0].Results, merged.Results) || !slices.Equal(executions[1].Results, merged.Results[1:]) {
		t.Errorf("got %+v, of %v", executions, merged.Results)
	}
}

func TestRelinkGivesAnExecutionEachResultOnce(t *testing.T) {
	merged := []*result.Result{resultNamed("a", result.Failed)}
	executions := []result.Execution{{Results: []*result.Result{resultNamed("a", result.Passed), merged[0]}}}
	result.Relink(executions, merged)
	if !slices.Equal(executions[0].Results, merged) {
		t.Errorf("got %v, want %v", executions[0].Results, merged)
	}
}

func TestWithProofLeavesTheOriginalAlone(t *testing.T) {
	part := result.Part{Proof: result.Muted, Executions: []result.Execution{{Proof: result.Muted}}}
	changed := part.WithProof(result.NoProof)
	if changed.Executions[0].Proof != result.NoProof || part.Executions[0].Proof != result.Muted {
		t.Errorf("got %+v from %+v", changed.Executions, part.Executions)
	}
}

func TestRetried(t *testing.T) {
	for _, c := range []struct {
		attempts []result.Outcome
		want     result.Outcome
	}{
		{want: result.Skipped},
		{attempts: []result.Outcome{result.Passed}, want: result.Passed},
		{attempts: []result.Outcome{result.Failed, result.Passed}, want: result.Flaky},
		{attempts: []result.Outcome{result.Passed, result.Failed}, want: result.Failed},
		{attempts: []result.Outcome{result.Failed, result.Skipped}, want: result.Failed},
	} {
		var attempts []result.Attempt
		for _, outcome := range c.attempts {
			attempts = append(attempts, result.Attempt{Outcome: outcome})
		}
		if got := result.Retried(attempts); got != c.want {
			t.Errorf("%v: got %s, want %s", c.attempts, got, c.want)
		}
	}
}

func TestParseShard(t *testing.T) {
	const refused = "refused"
	for text, want := range map[string]string{
		"2/3": "2/3", "1/1": "", "0/0": refused, "0/2": refused, "3/2": refused, "1/10001": refused, "1": refused,
	} {
		shard, err := result.ParseShard(text)
		got := shard.String()
		if err != nil {
			got = refused
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
