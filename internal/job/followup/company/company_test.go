package company_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/company"

	"pgregory.net/rapid"
)

// A suite is a simulated process. Its tests are called "file/name".
type suite struct {
	tests []string
	// fails says whether a test fails in its nth execution, from 1, after some others.
	fails func(test string, nth int, before []string) bool
	// reorder, if set, changes which tests a rerun really runs.
	reorder       func(asked []string) []string
	loadsAllFiles bool

	executions map[string]int
	reruns     []string
}

func resultOf(test string, outcome result.Outcome) *result.Result {
	file, name, _ := strings.Cut(test, "/")
	attempt := result.Attempt{Outcome: outcome}
	if outcome == result.Failed {
		attempt.Failures = []result.Failure{{Message: "timed out"}}
	}
	return &result.Result{Test: result.Test{Scope: file, Path: []string{name}}, Outcome: outcome, Attempts: []result.Attempt{attempt}}
}

func (s *suite) run(tests []string) result.Part {
	if s.executions == nil {
		s.executions = map[string]int{}
	}
	part := result.Part{ExitCode: new(0), Proof: result.Muted}
	for i, test := range tests {
		s.executions[test]++
		outcome := result.Passed
		if s.fails(test, s.executions[test], tests[:i]) {
			outcome = result.Failed
		}
		part.Results = append(part.Results, resultOf(test, outcome))
	}
	part.Orderings = []result.Ordering{{LoadsAllFiles: s.loadsAllFiles, Order: map[string][]*result.Result{"1": part.Results}}}
	return part
}

// hear runs the suite, and makes all the reruns that its docket asks for.
func (s *suite) hear(snapshot rule.Snapshot) (result.Part, *company.Docket) {
	part := s.run(s.tests)
	docket := company.NewDocket(part, snapshot)
	for step, more := docket.Next(); more; step, more = docket.Next() {
		var asked []string
		for _, r := range step.Tests {
			asked = append(asked, r.Scope+"/"+r.Path[0])
		}
		s.reruns = append(s.reruns, strings.Join(asked, " "))
		if s.reorder != nil {
			asked = s.reorder(asked)
		}
		docket.Learn(step, s.run(asked))
	}
	docket.Apply()
	return part, docket
}

func (s *suite) judge(snapshot rule.Snapshot) gate.Verdict {
	part, _ := s.hear(snapshot)
	return gate.Judge(part, snapshot)
}

// knowing returns rules for tests that fail 10 runs in 100. Every condition on history is against them.
func knowing(flakes ...string) rule.Snapshot {
	var snapshot rule.Snapshot
	for _, test := range flakes {
		evidence := &rule.Evidence{
			Signatures: []string{"another"}, FailedLast: true, Hard: 9, NeedsPass: true, Record: rule.FlakeRecord{Runs: 100, Failed: 10},
		}
		selector := rule.Selector{Test: resultOf(test, result.Failed).ID()}
		snapshot.Rules = append(snapshot.Rules, &rule.Rule{Selector: selector, Action: rule.Mute, Automatic: true, Evidence: evidence})
	}
	return snapshot
}

var fourTests = []string{"a/1", "a/2", "a/3", "b/1"}

func failsAtFirst(times int, tests ...string) func(string, int, []string) bool {
	return func(test string, nth int, _ []string) bool { return slices.Contains(tests, test) && nth <= times }
}

func TestRerunsOfKnownFlakes(t *testing.T) {
	polluted := func(test string, _ int, before []string) bool { return test == "a/3" && slices.Contains(before, "a/1") }
	for name, c := range map[string]struct {
		suite  suite
		reruns []string
		// blocks is a part of the advice, or "" if the run passes.
		blocks string
	}{
		"a pass in company excuses, whatever the history says": {
			suite:  suite{fails: failsAtFirst(2, "a/2")},
			reruns: []string{"a/1 a/2", "a/1 a/2"},
		},
		"one rerun serves two flakes of a process": {
			suite:  suite{fails: failsAtFirst(1, "a/2", "a/3")},
			reruns: []string{"a/1 a/2 a/3"},
		},
		"files that the process had loaded are loaded again": {
			suite:  suite{fails: failsAtFirst(1, "a/2"), loadsAllFiles: true},
			reruns: []string{"a/1 a/2 b/1"},
		},
		"any test of a file shows that the file was loaded": {
			suite: suite{fails: failsAtFirst(1, "a/2"), loadsAllFiles: true, reorder: func(asked []string) []string {
				return append(asked[:2], "b/2")
			}},
			reruns: []string{"a/1 a/2 b/1"},
		},
		"more failures than the record explains": {
			suite:  suite{fails: polluted},
			reruns: slices.Repeat([]string{"a/1 a/2 a/3"}, 3),
			blocks: "failed all 3 reruns in its usual company too, which its record of 10 failed in 100 runs cannot explain",
		},
		"a rerun that left the polluter out": {
			suite:  suite{fails: polluted, reorder: func(asked []string) []string { return asked[1:] }},
			reruns: []string{"a/1 a/2 a/3"},
			blocks: "1 (a) did not have its usual place",
		},
		"a rerun that put the polluter last": {
			suite:  suite{fails: polluted, reorder: func(asked []string) []string { return slices.Concat(asked[1:], asked[:1]) }},
			reruns: []string{"a/1 a/2 a/3"},
			blocks: "1 (a) did not have its usual place",
		},
		"a polluter that fails before it does its harm": {
			suite: suite{fails: func(test string, nth int, _ []string) bool {
				return test == "a/1" && nth > 1 || test == "a/2" && nth == 1
			}},
			reruns: slices.Repeat([]string{"a/1 a/2"}, 8),
			blocks: "it passed only in reruns in which 1 (a) failed",
		},
		"nothing is rerun beside a failure that blocks anyway": {
			suite:  suite{fails: failsAtFirst(1, "a/2", "b/1")},
			blocks: "it has passed no rerun",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.suite.tests = fourTests
			verdict := c.suite.judge(knowing("a/2", "a/3"))
			if !slices.Equal(c.suite.reruns, c.reruns) {
				t.Errorf("the reruns were %q, and should be %q", c.suite.reruns, c.reruns)
			}
			advice := ""
			if len(verdict.Reasons) > 0 {
				advice = "blocked: " + verdict.Reasons[0].Advice
			}
			if (advice == "") != (c.blocks == "") || !strings.Contains(advice, c.blocks) {
				t.Errorf("the advice is %q, and should have %q", advice, c.blocks)
			}
		})
	}
}

func TestATestThatSkippedKeepsItsPlaceInTheCompany(t *testing.T) {
	s := suite{fails: failsAtFirst(1, "a/3")}
	part := s.run([]string{"a/1", "a/3"})
	part.Results = []*result.Result{part.Results[0], resultOf("a/2", result.Skipped), part.Results[1], resultOf("a/4", result.Skipped)}

	step, _ := company.NewDocket(part, knowing("a/3")).Next()
	if !slices.Equal(step.Tests, part.Results[:3]) {
		t.Errorf("the rerun has %v", step.Tests)
	}
}

func TestFailuresAllowed(t *testing.T) {
	for record, want := range map[rule.FlakeRecord]int{
		{Runs: 100, Failed: 1}: 2, {Runs: 100, Failed: 10}: 3, {Runs: 100, Failed: 45}: 8, {Runs: 1, Failed: 1}: 12, {}: 12,
	} {
		if got := company.FailuresAllowed(record); got != want {
			t.Errorf("%+v allows %d failures, and should allow %d", record, got, want)
		}
	}
}

func TestOnlyTheBaseCommitExcusesANewcomer(t *testing.T) {
	for name, c := range map[string]struct {
		failures int
		base     company.BaseShowing
		want     gate.Decision
	}{
		"it flakes there":                {1, company.BaseShowing{Record: rule.FlakeRecord{Runs: 20, Failed: 3}}, gate.Pass},
		"there is a doubt":               {1, company.BaseShowing{Doubt: "it passed all 300 runs"}, gate.Block},
		"it flakes far less often there": {3, company.BaseShowing{Record: rule.FlakeRecord{Runs: 300, Failed: 1}}, gate.Block},
	} {
		snapshot := rule.Snapshot{Admission: &rule.Admission{}}
		s := suite{tests: fourTests, fails: failsAtFirst(c.failures, "a/2")}
		part, docket := s.hear(snapshot)
		if gate.Judge(part, snapshot).Decision != gate.Block {
			t.Errorf("%s: a rerun alone has excused it", name)
		}

		if admitted := docket.Newcomers()[0].Admit(c.base); admitted != nil {
			snapshot.Rules = append(snapshot.Rules, admitted)
		}
		if got := gate.Judge(part, snapshot).Decision; got != c.want {
			t.Errorf("%s: the decision is %v", name, got)
		}
	}
}

func TestASparedTestIsNoNewcomer(t *testing.T) {
	s := suite{tests: fourTests, fails: failsAtFirst(1, "a/2")}
	_, docket := s.hear(rule.Snapshot{Admission: &rule.Admission{Spared: []string{resultOf("a/2", result.Failed).ID()}}})
	if len(s.reruns) > 0 || len(docket.Newcomers()) > 0 {
		t.Errorf("it was rerun as %q", s.reruns)
	}
}

// Whatever the other flakes do, and however a runner strays from the order, a test that always fails after another blocks.
func TestAPollutedFlakeAlwaysBlocks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tests []string
		for i := range rapid.IntRange(2, 8).Draw(t, "size") {
			tests = append(tests, fmt.Sprintf("f%d/%d", i/3, i))
		}
		victim := rapid.IntRange(1, len(tests)-1).Draw(t, "victim")
		polluter := tests[rapid.IntRange(0, victim-1).Draw(t, "polluter")]

		s := suite{tests: tests, loadsAllFiles: rapid.Bool().Draw(t, "loads all")}
		s.fails = func(test string, _ int, before []string) bool {
			if test == tests[victim] {
				return slices.Contains(before, polluter)
			}
			return rapid.IntRange(0, 3).Draw(t, "luck") == 3
		}
		if rapid.Bool().Draw(t, "strays") {
			s.reorder = func(asked []string) []string {
				shuffled := rapid.Permutation(asked).Draw(t, "order")
				return shuffled[rapid.IntRange(0, 1).Draw(t, "dropped"):]
			}
		}
		if s.judge(knowing(tests...)).Decision != gate.Block {
			t.Fatalf("it passed after the reruns %q", s.reruns)
		}
	})
}
