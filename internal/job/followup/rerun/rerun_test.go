package rerun_test

import (
	"strconv"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/rerun"
)

var snapshot = rule.Snapshot{Rules: []*rule.Rule{
	{Selector: rule.Selector{Test: "flaky"}, Action: rule.Mute},
	{Selector: rule.Selector{Test: "shaky"}, Action: rule.Mute},
}}

// part reads a run written as its tests and then its exit code. A test that ends in "!" failed, and one in "-" was skipped.
func part(text string) result.Part {
	words := strings.Fields(text)
	code, _ := strconv.Atoi(words[len(words)-1])
	p := result.Part{ExitCode: &code, Proof: result.Unconsented}
	for _, word := range words[:len(words)-1] {
		r := &result.Result{Test: result.Test{Path: []string{strings.TrimRight(word, "!-")}}, Outcome: result.Passed}
		if strings.HasSuffix(word, "!") {
			r.Outcome = result.Failed
		} else if strings.HasSuffix(word, "-") {
			r.Outcome = result.Skipped
		}
		p.Results = append(p.Results, r)
	}
	return p
}

// Each case lists exactly the runs that are made, and the first reason to block, if there is one.
func TestConfirmation(t *testing.T) {
	for text, want := range map[string]gate.ReasonKind{
		"flaky a 0":                               "",
		"flaky! a 1, flaky a 0":                   "",
		"flaky! 1, flaky! 1, flaky a b 0":         "",
		"flaky! 1, flaky shaky! 1, flaky shaky 0": "",
		"flaky! seed1 1, flaky seed2 0":           "",
		"flaky! a! 1":                             gate.KindFailure,
		"flaky! 1, flaky a! 1":                    gate.KindFailure,
		"flaky! 137":                              gate.KindExitCode,
		"flaky! 1, flaky! 1, flaky! 1":            gate.KindUnproven,
		"flaky! 0, flaky! 0, flaky! 0":            gate.KindUnproven,
		"flaky! 1, flaky 1":                       gate.KindOutside,
		"flaky! 1, flaky! 137":                    gate.KindOutside,
		"flaky! a 1, flaky a! 1":                  gate.KindOutside,
		"flaky! a 1, flaky 0":                     gate.KindOutside,
		"flaky! a 1, flaky a- 0":                  gate.KindOutside,
		"flaky! a 1, flaky- a b 0":                gate.KindOutside,
		"flaky! 1, 0":                             gate.KindOutside,
	} {
		runs := strings.Split(text, ",")
		c := rerun.New(part(runs[0]), snapshot)
		for c.Needed() && c.Runs+1 < len(runs) {
			c.Learn(part(runs[c.Runs+1]), nil, "")
		}
		if c.Needed() || c.Runs+1 != len(runs) {
			t.Errorf("%s: it made %d reruns, and wants another: %t", text, c.Runs, c.Needed())
		}
		var got gate.ReasonKind
		if v := gate.Judge(c.Part(), snapshot); v.Decision != gate.Pass {
			got = v.Reasons[0].Kind
		}
		if got != want {
			t.Errorf("%s: the first reason is %q, want %q", text, got, want)
		}
	}
}
