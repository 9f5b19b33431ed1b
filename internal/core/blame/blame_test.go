package blame_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/blame"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"

	"pgregory.net/rapid"
)

var noon = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)

func idOf(message string) string { return result.Sign(message).ID() }

// trailOf reads one letter for each commit, from the base c0 back, each an hour older than the last.
// The test passed (.), failed with the message x or y, both passed and failed with x (~), or was not in a whole
// run (-) or in a partial one (?). A commit with no trusted run is a space.
func trailOf(commits string) blame.Trail {
	trail := blame.Trail{Base: "c0"}
	for distance, letter := range commits {
		stop := blame.Stop{Commit: fmt.Sprint("c", distance), Distance: distance, Whole: letter != '?'}
		stop.Passed = letter == '.' || letter == '~'
		if strings.ContainsRune("xy~", letter) {
			stop.Failures = 1
			stop.FirstFailed = noon.Add(-time.Duration(distance) * time.Hour)
			stop.Signatures = []string{idOf(strings.ReplaceAll(string(letter), "~", "x"))}
		}
		if letter != ' ' {
			trail.Stops = append(trail.Stops, stop)
		}
	}
	return trail
}

func flakingWith(message string, trail blame.Trail) blame.Trail {
	trail.FlakeSignatures = []string{idOf(message)}
	return trail
}

var pays = result.Case{Scope: "cart.py", Path: []string{"pays"}}

func failing(messages ...string) *result.Result {
	r := pays.With(result.Failed)
	for _, message := range messages {
		r.Attempts = append(r.Attempts, result.Attempt{Failures: []result.Failure{{Message: message}}})
	}
	return r
}

func rerun(reruns result.Reruns) *result.Result {
	r := failing("x", "x", "x")
	r.Reruns = &reruns
	return r
}

func TestAssign(t *testing.T) {
	tooFar := strings.Repeat(" ", blame.Near+1)
	for name, c := range map[string]struct {
		failed *result.Result
		trail  blame.Trail
		want   string
	}{
		"passed at the base":             {failing("x"), trailOf(".x"), "new"},
		"passed near the base":           {failing("x"), trailOf("  ."), "new"},
		"not in the base":                {failing("x"), trailOf("--"), "new"},
		"another signature":              {failing("x"), trailOf("y."), "new"},
		"one more signature":             {failing("x", "y"), trailOf("x."), "new"},
		"broken at the base":             {failing("x"), trailOf("xx ."), "inherited c3..c1"},
		"broken near the base":           {failing("x"), trailOf(" ?x."), "inherited c3..c2"},
		"added broken":                   {failing("x"), trailOf("x--"), "inherited c1..c0"},
		"left out for a while":           {failing("x"), trailOf("x-x."), "inherited c3..c2"},
		"broken otherwise before":        {failing("x"), trailOf("xy."), "inherited c1..c0"},
		"broken for all that is known":   {failing("x"), trailOf("xx"), "inherited ..c1"},
		"no run":                         {failing("x"), trailOf(""), "unknown"},
		"only a partial run":             {failing("x"), trailOf("?"), "unknown"},
		"a pass too far back":            {failing("x"), trailOf(tooFar + "."), "unknown"},
		"no base":                        {failing("x"), blame.Trail{}, "unknown"},
		"both at the base":               {failing("x"), trailOf("~."), "unknown"},
		"a flake":                        {failing("x"), flakingWith("x", trailOf(".")), "known-flake"},
		"a flake with no base":           {failing("x"), flakingWith("x", blame.Trail{}), "known-flake"},
		"a flake of another kind":        {failing("x"), flakingWith("y", trailOf(".")), "new"},
		"a flake that failed its reruns": {rerun(result.Reruns{Failed: 2}), flakingWith("x", trailOf("~")), "new"},
		"the same, broken at the base":   {rerun(result.Reruns{Failed: 2}), flakingWith("x", trailOf("x.")), "inherited c1..c0"},
		"the same, with no run":          {rerun(result.Reruns{Failed: 2}), flakingWith("x", trailOf("")), "unknown"},
		"reruns that were cut short":     {rerun(result.Reruns{Failed: 1, Doubt: "no time"}), flakingWith("x", trailOf(".")), "known-flake"},
		"the same, after more failures":  {rerun(result.Reruns{Failed: 2, Doubt: "no time"}), flakingWith("x", trailOf(".")), "unknown"},
		"a flake that failed thrice":     {failing("x", "x", "x"), flakingWith("x", trailOf(".")), "new"},
		"a rerun passed":                 {rerun(result.Reruns{Passed: true}), trailOf("x."), "unknown"},
	} {
		whose := blame.Assign(blame.ChargeOf(c.failed), c.trail)
		got := string(whose.Kind)
		if whose.FirstBad != "" {
			got += " " + whose.LastGood + ".." + whose.FirstBad
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s: %s", name, got, c.want, whose.Message)
		}
	}
}

var forADay = blame.Pardon{Lasts: 24 * time.Hour, Now: noon}

func TestExcuse(t *testing.T) {
	protected := forADay
	protected.Protections = []*rule.Protection{nil, {Paths: []string{"cart.py"}, Days: 3}}
	forTwoHours := blame.Pardon{Lasts: 2 * time.Hour, Now: noon}
	fixedSince := func(trail blame.Trail) blame.Trail {
		trail.FixedAt = "later"
		return trail
	}
	silent := trailOf("x.")
	silent.Stops[0].Signatures = []string{idOf("")}

	for name, c := range map[string]struct {
		pardon    blame.Pardon
		trail     blame.Trail
		touch     blame.Touch
		objection string
	}{
		"broken":                       {forADay, trailOf("x."), blame.Untouched, ""},
		"fixed after the base":         {forADay, fixedSince(trailOf("x.")), blame.Untouched, ""},
		"perhaps fixed before it":      {forADay, fixedSince(trailOf(" x.")), blame.Untouched, "may have been fixed"},
		"touched":                      {forADay, trailOf("x."), blame.Touched, "touches the test's file"},
		"perhaps touched":              {forADay, trailOf("x."), blame.TouchUnknown, "git cannot say"},
		"protected":                    {protected, trailOf("x."), blame.Untouched, "protected"},
		"just in time":                 {forTwoHours, trailOf("xx."), blame.Untouched, ""},
		"too late":                     {forTwoHours, trailOf("xxx."), blame.Untouched, "ended at 2030-01-07T12:00:00Z"},
		"a new message starts no time": {forTwoHours, trailOf("xyy."), blame.Untouched, "ended at"},
		"with no beginning":            {forADay, trailOf("xx"), blame.Untouched, "when it broke"},
		"with no message":              {forADay, silent, blame.Untouched, "no message"},
		"a flake's bad luck":           {forADay, flakingWith("x", trailOf("xxx.")), blame.Untouched, "known flake"},
		"a flake that broke":           {forADay, flakingWith("x", trailOf("xxxx.")), blame.Untouched, ""},
	} {
		broken, _ := blame.BreakageOf(pays, "", c.trail)
		excuse, objection := c.pardon.Excuse(broken, c.touch)
		if (excuse == nil) != (c.objection != "") || !strings.Contains(objection, c.objection) {
			t.Errorf("%s: got the objection %q, want %q", name, objection, c.objection)
		}
	}
}

func TestOnlyAPullRequestToTheTrunkIsPardoned(t *testing.T) {
	for job, want := range map[result.Origin]bool{
		{Event: result.EventPullRequest, Branch: "fix", Target: "main"}:      true,
		{Event: result.EventPullRequest, Branch: "fork:main"}:                true,
		{Event: result.EventPullRequest, Branch: "fix", Target: "release"}:   false,
		{Event: result.EventPullRequest, Branch: "main"}:                     false,
		{Event: result.EventMergeQueue, Branch: "main", PullRequest: "4"}:    false,
		{Event: result.EventMergeQueue, Branch: "gh-readonly-queue/main/pr"}: false,
		{Event: result.EventPush, Branch: "fix"}:                             false,
		{Branch: "fix"}:                                                      false,
	} {
		if got := blame.MayBePardoned(job, "main"); got != want {
			t.Errorf("%+v: got %v", job, got)
		}
	}
}

// The gate excuses a failure by such a rule only if it is inherited, and only with proof.
func TestWhatIsExcusedIsInherited(t *testing.T) {
	excusedAny := false
	rapid.Check(t, func(t *rapid.T) {
		trail := trailOf(rapid.StringMatching(`[xxy ]{0,3}[-.xy~? ]{0,4}`).Draw(t, "commits"))
		failed := failing(rapid.SliceOfN(rapid.SampledFrom([]string{"x", "y"}), 1, 2).Draw(t, "messages")...)
		failed.Label = rapid.SampledFrom([]string{"", "", "py39"}).Draw(t, "label")
		proof := rapid.SampledFrom([]result.Proof{result.Confirmed, result.Muted, result.Unconsented}).Draw(t, "proof")

		var snapshot rule.Snapshot
		if broken, isBroken := blame.BreakageOf(pays, "", trail); isBroken {
			if excuse, _ := forADay.Excuse(broken, blame.Untouched); excuse != nil {
				snapshot.Rules = []*rule.Rule{excuse}
			}
		}
		part := result.Part{Report: result.Report{Results: []*result.Result{failed}}, Proof: proof}
		passes := gate.Judge(part, snapshot).Decision == gate.Pass

		isInherited := blame.Assign(blame.ChargeOf(failed), trail).Kind == result.BlameInherited
		want := len(snapshot.Rules) > 0 && isInherited && failed.Label == "" && proof != result.Unconsented
		if passes != want {
			t.Fatalf("the gate passes: %v, want %v", passes, want)
		}
		excusedAny = excusedAny || passes
	})
	if !excusedAny {
		t.Error("no case was excused")
	}
}
