package gate_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"

	"pgregory.net/rapid"
)

// readExecution reads "LABEL EXIT PROOF TEST...". A label of "-" is none, and an exit code of "?" is not known.
// A test that ends in "!" failed, and one that ends in "^" failed with its subtests, and logged something.
func readExecution(t *testing.T, text string) result.Execution {
	words := strings.Fields(text)
	execution := result.Execution{Runner: "go", Label: strings.TrimPrefix(words[0], "-")}
	if code, err := strconv.Atoi(words[1]); err == nil {
		execution.ExitCode = &code
	}
	if err := execution.Proof.UnmarshalText([]byte(words[2])); err != nil {
		t.Fatal(err)
	}
	for _, word := range words[3:] {
		name := strings.TrimRight(word, "!^")
		r := &result.Result{Test: result.Test{Path: strings.Split(name, "/"), Style: result.StyleGo}, Outcome: result.Passed}
		r.Label = execution.Label
		if name != word {
			r.Outcome = result.Failed
			r.BySubtests = strings.HasSuffix(word, "^")
			r.Attempts = []result.Attempt{{Failures: []result.Failure{{Message: "logged"}}}}
		}
		execution.Results = append(execution.Results, r)
	}
	return execution
}

// commandOf returns the part of a command that started some executions. Its own exit code and proof are those of whole.
func commandOf(whole result.Execution, executions []result.Execution) result.Part {
	part := result.Part{ExitCode: whole.ExitCode, Proof: whole.Proof, Executions: executions}
	part.Results = whole.Results
	for _, execution := range executions {
		part.Results = slices.Concat(part.Results, execution.Results)
	}
	return part
}

func TestEachExecutionAnswersForItself(t *testing.T) {
	snapshot := rule.Snapshot{Rules: []*rule.Rule{
		{Selector: rule.Selector{Test: "Q"}, Action: rule.Mute},
		{Selector: rule.Selector{Test: "P/q"}, Action: rule.Mute},
	}}
	for _, c := range []struct {
		name string
		// part is the command and then its executions, parted by commas. reasons holds some words of each reason.
		part    string
		reasons []string
	}{
		{name: "all clean", part: "- 0 muted, - 0 muted A, - 0 none B"},
		{name: "a clean one needs no proof", part: "- 0 muted, - 0 muted Q!, - 0 none B"},
		{name: "each has its own kind of proof", part: "- 1 confirmed, a 0 muted Q!, b 1 confirmed Q!"},
		{
			name: "a clean one vouches for no other", part: "- 0 muted, a 0 muted Q, b 0 none Q!",
			reasons: []string{"a quarantined test failed under go in b"},
		},
		{
			name: "nor does a proven one", part: "- 1 confirmed, a 1 confirmed Q!, b 1 unconsented Q!",
			reasons: []string{"failed under go in b"},
		},
		{
			name: "the command needs proof too", part: "- 1 none, - 1 confirmed Q!",
			reasons: []string{"a quarantined test failed, and nothing shows"},
		},
		{
			name: "a result of no execution is the command's", part: "- 1 none Q!, - 0 muted A",
			reasons: []string{"a quarantined test failed, and nothing shows"},
		},
		{
			name: "another's failure accounts for no exit code", part: "- 1 confirmed, a 1 confirmed Q!, b 1 confirmed A",
			reasons: []string{"go in b exited with code 1, and no test's failure"},
		},
		{
			name: "not even one that blocks", part: "- 1 muted, a 1 muted A!, b 1 muted Q!",
			reasons: []string{"A failed in a", "go in b exited with code 1"},
		},
		{
			name: "a muted failure does not account for the command's code", part: "- 1 confirmed, - 0 muted Q!, - 0 confirmed A",
			reasons: []string{"the command exited with code 1, and no test's failure"},
		},
		{name: "unless it blocks", part: "- 1 confirmed, - ? muted A!", reasons: []string{"A failed"}},
		{
			name: "a swallowed exit code is seen", part: "- 0 muted, - 137 confirmed Q!",
			reasons: []string{"go exited with code 137, which is not known"},
		},
		{
			name: "a later step fails", part: "- 2 muted, - 0 muted Q!",
			reasons: []string{"the command exited with code 2"},
		},
		{
			name: "a code that is passed on is told once", part: "- 3 confirmed, - 3 confirmed A",
			reasons: []string{"the command exited with code 3"},
		},
		{
			name: "a pass under one label lifts no failure under another", part: "- 0 muted, a ? muted A!, b ? muted A",
			reasons: []string{"A failed in a"},
		},
		{name: "a parent goes with its own subtests", part: "- 1 confirmed, a 1 confirmed P/q! P^, b 1 confirmed P/q! P^"},
		{
			name: "and not with another label's", part: "- 1 confirmed, a 1 confirmed P/q! P^, b 1 confirmed P/q P!",
			reasons: []string{"P failed in b"},
		},
		{
			name: "a parent's output is in doubt where it has only reports", part: "- 1 confirmed, a 1 reports P/q! P^",
			reasons: []string{"P failed in a"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var all []result.Execution
			for text := range strings.SplitSeq(c.part, ",") {
				all = append(all, readExecution(t, text))
			}
			v := gate.Judge(commandOf(all[0], all[1:]), snapshot)
			says := func(reason gate.Reason, words string) bool { return strings.Contains(reason.Message, words) }
			if !slices.EqualFunc(v.Reasons, c.reasons, says) {
				t.Errorf("got the reasons %+v, want %q", v.Reasons, c.reasons)
			}
		})
	}
}

func TestAVerdictHasTheWeakestProofOfItsExcuses(t *testing.T) {
	snapshot := rule.Snapshot{Rules: []*rule.Rule{{Selector: rule.Selector{Test: "Q"}, Action: rule.Mute}}}
	for _, c := range []struct {
		first, second string
		want          result.Proof
	}{
		{first: "a 1 reports Q!", second: "b 0 confirmed A", want: result.ReportsAlone},
		{first: "a 1 confirmed Q!", second: "b 1 reports Q!", want: result.ReportsAlone},
		{first: "a 1 confirmed Q!", second: "b 0 reports A", want: result.Confirmed},
	} {
		executions := []result.Execution{readExecution(t, c.first), readExecution(t, c.second)}
		job := &gate.RecordedPart{Part: commandOf(readExecution(t, "- 1 confirmed"), executions), Snapshot: snapshot}
		if v := gate.Judge(job.Part, snapshot); v.Decision != gate.Pass || v.Proof != c.want {
			t.Errorf("%s, %s: got %s on %s, want a pass on %s", c.first, c.second, v.Decision, v.Proof, c.want)
		}

		needs := gate.JudgeBuild([]*gate.RecordedPart{job}, gate.Facts{}).Needs
		if asked := len(needs.Baselines) > 0; asked != (c.want == result.ReportsAlone) {
			t.Errorf("%s, %s: asked for a baseline: %t", c.first, c.second, asked)
		}
	}
}

func TestATestHasAResultForEachLabel(t *testing.T) {
	executions := []result.Execution{
		readExecution(t, "a 0 muted Q!"), readExecution(t, "b 0 muted Q!"), readExecution(t, "c 0 muted Q"),
	}
	part := commandOf(readExecution(t, "- 0 muted"), executions)
	v := gate.Judge(part, rule.Snapshot{Rules: []*rule.Rule{{Selector: rule.Selector{Test: "Q"}, Action: rule.Mute}}})
	if want := (gate.Counts{Tests: 3, Passed: 1, Failed: 2, Quarantined: 2}); v.Decision != gate.Pass || v.Counts != want {
		t.Errorf("got %s with %+v, want a pass with %+v", v.Decision, v.Counts, want)
	}
	if attempts := len(part.Results[0].Attempts); attempts != 1 {
		t.Errorf("the first result has %d attempts, want only its own", attempts)
	}
}

// The command's own exit code and proof are beyond doubt here, so the executions decide.
func TestAPartPassesOnlyIfEachExecutionWouldAlone(t *testing.T) {
	excusing := 0
	rapid.Check(t, func(t *rapid.T) {
		var executions []result.Execution
		var snapshot rule.Snapshot
		var alone []result.Part
		for i := range rapid.IntRange(2, 3).Draw(t, "executions") {
			part, rules := drawRun(t)
			part.MayBeEmpty = true
			execution := part.AsExecution()
			execution.Label = strconv.Itoa(i)
			for _, r := range execution.Results {
				r.Label = execution.Label
			}
			executions = append(executions, execution)
			alone = append(alone, part)
			snapshot.Rules = append(snapshot.Rules, rules.Rules...)
		}

		whole := commandOf(result.Execution{ExitCode: new(0), Proof: result.Confirmed}, executions)
		v := gate.Judge(whole, snapshot)
		if v.Decision != gate.Pass {
			return
		}
		if v.Excused() > 0 {
			excusing++
		}
		for i, part := range alone {
			if !passes(part, snapshot) {
				t.Fatalf("the part passes, and execution %d alone would block", i)
			}
		}
	})
	if excusing == 0 {
		t.Error("no part that was drawn had an excused failure")
	}
}

func TestListingTheCommandAsItsExecutionChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part, snapshot := drawRun(t)
		want := gate.Judge(part, snapshot)
		part.Executions = []result.Execution{part.AsExecution()}
		got := gate.Judge(part, snapshot)
		same := func(a, b gate.Reason) bool { return a.Message == b.Message && a.Advice == b.Advice }
		if !slices.EqualFunc(got.Reasons, want.Reasons, same) || got.Counts != want.Counts {
			t.Fatalf("got %+v, want %+v", got.Reasons, want.Reasons)
		}
	})
}
