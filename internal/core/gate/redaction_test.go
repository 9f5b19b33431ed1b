package gate_test

import (
	"regexp"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"

	"pgregory.net/rapid"
)

var twoSecrets = []string{"A_TOKEN=madeUp1st", "B_TOKEN=other2nd"}

var redaction = rule.Redaction{Text: redact.With(twoSecrets), Name: redact.InNames(twoSecrets)}

// drawFamilies returns a run in which each Go subtest has its parents, which fail with it.
func drawFamilies(t *rapid.T) result.Part {
	words := rapid.SampledFrom([]string{"a", "madeUp1st", "other2nd"})
	var b result.Builder
	for range rapid.IntRange(1, 4).Draw(t, "leaves") {
		test := result.Test{Scope: words.Draw(t, "scope"), Path: rapid.SliceOfN(words, 1, 3).Draw(t, "path"), Style: result.StyleGo}
		if rapid.IntRange(0, 3).Draw(t, "style") == 0 {
			test.Style, test.Params = result.StylePython, "["+words.Draw(t, "params")+"]"
		}
		project := rapid.SampledFrom([]string{"", "", "madeUp1st", "other2nd"}).Draw(t, "project")
		outcome := rapid.SampledFrom([]result.Outcome{result.Failed, result.Passed}).Draw(t, "outcome")
		leaf := &result.Result{Test: test, Project: project, Outcome: outcome, Attempts: []result.Attempt{{Outcome: outcome}}}
		if leaf.Fails() {
			leaf.Attempts[0].Failures = []result.Failure{{Message: words.Draw(t, "message")}}
		}
		b.Repeat(leaf)
		for parent, ok := test.Parent(); ok && test.Style == result.StyleGo; parent, ok = parent.Parent() {
			attempts := []result.Attempt{{Outcome: outcome}}
			b.Repeat(&result.Result{Test: parent, Project: project, Outcome: outcome, Attempts: attempts, BySubtests: leaf.Fails()})
		}
	}
	return result.Part{Report: b.Report, Proof: result.Confirmed}
}

func drawRuleFor(t *rapid.T, r *result.Result) *rule.Rule {
	q := &rule.Rule{Selector: rule.Selector{
		Test:    rapid.SampledFrom([]string{r.Name(), r.Title(), r.ID()}).Draw(t, "test"),
		Scope:   rapid.SampledFrom([]string{"", r.Scope}).Draw(t, "rule's scope"),
		Project: rapid.SampledFrom([]string{"", r.Project}).Draw(t, "rule's project"),
	}}
	switch rapid.IntRange(0, 7).Draw(t, "kind") {
	case 5:
		q.Failure = regexp.MustCompile(rapid.SampledFrom([]string{"madeUp", "redacted"}).Draw(t, "guard"))
	case 6:
		q.ExceptProtected = &rule.Protection{Paths: []string{"made*"}, Days: 1}
	case 7:
		q.Automatic = true
	}
	return q
}

func TestRedactionChangesNoVerdict(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part := drawFamilies(t)
		var snapshot rule.Snapshot
		for range rapid.IntRange(0, 3).Draw(t, "rules") {
			snapshot.Rules = append(snapshot.Rules, drawRuleFor(t, rapid.SampledFrom(part.Results).Draw(t, "subject")))
		}
		before := gate.Judge(part, snapshot)
		redaction.Failures(part.Results, snapshot)
		redaction.AllButFailures(&part.Report, snapshot)
		after := gate.Judge(part, snapshot)
		if after.Decision != before.Decision || after.Counts != before.Counts || len(after.Reasons) != len(before.Reasons) {
			t.Fatalf("%+v became %+v", before.Reasons, after.Reasons)
		}
		for _, r := range part.Results {
			if shown := r.String() + r.Project; len(snapshot.Rules) == 0 && redaction.Name(shown) != shown {
				t.Fatalf("%s holds a secret", shown)
			}
		}
	})
}

func TestTheOfferForARedactedTestFitsItsRealName(t *testing.T) {
	for _, c := range []struct {
		test result.Test
		want string // the selector's name and scope
	}{
		{result.Test{Scope: "a.py", Path: []string{"test_a"}, Params: "[madeUp1st]", Style: result.StylePython}, "test_a a.py"},
		{result.Test{Scope: "m", Path: []string{"TestA", "madeUp1st", "x"}, Style: result.StyleGo}, "TestA m"},
		{result.Test{Scope: "m", Path: []string{"TestA", "https:", "", "app:unknown3rd@db"}, Style: result.StyleGo}, "TestA m"},
		{result.Test{Scope: "Login[madeUp1st]", Path: []string{"works"}}, "works"},
		{result.Test{Scope: "a.js", Path: []string{"gets https://app:unknown3rd@db"}}, ""},
	} {
		r := &result.Result{Test: c.test, Outcome: result.Failed}
		part := result.Part{Report: result.Report{Results: []*result.Result{r}}}
		redaction.AllButFailures(&part.Report, rule.Snapshot{})
		reason := gate.Judge(part, rule.Snapshot{}).Reasons[0]
		got := ""
		if offer := reason.Quarantine; offer != nil {
			got = strings.TrimSpace(offer.Test + " " + offer.Scope)
		}
		if got != c.want || got == "" && !strings.Contains(reason.Advice, "holds a secret") {
			t.Errorf("%s: offered %q with the advice %q, want %q", r, got, reason.Advice, c.want)
		}
	}
}
