package gate_test

import (
	"flag"
	"regexp"
	"slices"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"

	"pgregory.net/rapid"
)

// A fixed seed keeps these from flaking. -rapid.seed tries others.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "3000")
	m.Run()
}

// Names are few, so that rules, namesakes and subtests meet often.
var (
	titles   = rapid.SampledFrom([]string{"a", "b", "c_@flake-1"})
	scopes   = rapid.SampledFrom([]string{"x", "y"})
	messages = rapid.SampledFrom([]string{"timeout", "wrong"})
)

func drawResult(t *rapid.T, o result.Outcome) *result.Result {
	r := &result.Result{
		Test:    result.Test{Scope: scopes.Draw(t, "scope"), Path: rapid.SliceOfN(titles, 1, 2).Draw(t, "path"), Style: result.StyleGo},
		Outcome: o, Attempts: []result.Attempt{{Outcome: o}},
	}
	if o == result.Failed {
		r.Attempts[0].Failures = []result.Failure{{Message: messages.Draw(t, "message")}}
		r.BySubtests = rapid.Bool().Draw(t, "by subtests")
	}
	return r
}

func drawRun(t *rapid.T) (result.Part, rule.Snapshot) {
	var b result.Builder
	for range rapid.IntRange(1, 4).Draw(t, "results") {
		b.Repeat(drawResult(t, rapid.SampledFrom([]result.Outcome{result.Passed, result.Failed, result.Skipped}).Draw(t, "outcome")))
	}
	part := result.Part{
		Report:   b.Report,
		ExitCode: rapid.SampledFrom([]*int{nil, new(0), new(1), new(2)}).Draw(t, "exit"),
		Proof:    rapid.SampledFrom([]result.Proof{result.ReportsAlone, result.Confirmed, result.Muted, result.NoProof}).Draw(t, "proof"),
	}
	var snapshot rule.Snapshot
	for range rapid.IntRange(0, 4).Draw(t, "rules") {
		q := &rule.Rule{Selector: rapid.SampledFrom([]rule.Selector{{Test: "a"}, {Test: "b"}, {Test: "a/b"}, {Tag: "@flake-1"}}).Draw(t, "selector")}
		if rapid.Bool().Draw(t, "scoped") {
			q.Scope = scopes.Draw(t, "scope")
		}
		if rapid.Bool().Draw(t, "guarded") {
			q.Failure = regexp.MustCompile("timeout")
		}
		snapshot.Rules = append(snapshot.Rules, q)
	}
	return part, snapshot
}

func passes(part result.Part, snapshot rule.Snapshot) bool {
	return gate.Judge(part, snapshot).Decision == gate.Pass
}

func TestRemovingARuleNeverHelps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part, snapshot := drawRun(t)
		for i := range snapshot.Rules {
			fewer := rule.Snapshot{Rules: slices.Delete(slices.Clone(snapshot.Rules), i, i+1)}
			if passes(part, fewer) && !passes(part, snapshot) {
				t.Fatalf("the run passes only without rule %d", i)
			}
		}
	})
}

// A test that passed now fails, and the runner's exit code follows suit.
func TestAddingAFailureNeverHelps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part, snapshot := drawRun(t)
		if part.ExitCode != nil && *part.ExitCode == 1 && part.Proof != result.Muted && !slices.ContainsFunc(part.Results, (*result.Result).Fails) {
			part.ExitCode = new(0) // a code with another cause is what proof is for; the live tests cover that
		}
		blocked := !passes(part, snapshot)
		for _, r := range part.Results {
			if r.Outcome != result.Passed || len(r.Path) > 1 && slices.ContainsFunc(part.Results, func(p *result.Result) bool { return p.BySubtests }) {
				continue // no runner marks a parent before a subtest has failed
			}
			r.Outcome, r.Attempts = result.Failed, []result.Attempt{{Failures: []result.Failure{{Message: messages.Draw(t, "message")}}}}
			if blocked && passes(part, snapshot) {
				t.Fatalf("the run passes only once %s fails", r)
			}
		}
	})
}

func TestAnUnquarantinedFailureOrErrorAlwaysBlocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part, snapshot := drawRun(t)
		if rapid.Bool().Draw(t, "outside tests") {
			part.Errors = []result.Error{{Message: "teardown failed"}}
		} else {
			part.Results = append(part.Results, outcome("never listed", result.Failed))
		}
		if passes(part, snapshot) {
			t.Fatal("the run passes")
		}
	})
}

// The promise: a run that passes would also pass, with no rules at all, had its excused tests passed.
func TestNeverGreenerThanHadTheyPassed(t *testing.T) {
	excusing := 0
	rapid.Check(t, func(t *rapid.T) {
		part, snapshot := drawRun(t)
		v := gate.Judge(part, snapshot)
		if c := v.Counts; c.Tests != c.Passed+c.Failed+c.Flaky+c.Skipped || c.Quarantined > c.Failed {
			t.Fatalf("the counts %+v do not add up", c)
		}
		if v.Decision != gate.Pass || v.Excused() == 0 {
			return
		}
		excusing++
		for _, q := range v.Quarantined {
			q.Result.Outcome = result.Passed
		}
		if part.ExitCode != nil && *part.ExitCode == 1 && part.Proof != result.Muted {
			part.ExitCode = new(0)
		}
		if !passes(part, rule.Snapshot{}) {
			t.Fatal("the run would have blocked")
		}
	})
	if excusing == 0 {
		t.Error("no run that was drawn had an excused failure")
	}
}
