package entrycheck_test

import (
	"fmt"
	"strings"
	"testing"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest/entrycheck"
)

// lane lists tests by name. One that starts with "-" is withheld.
func lane(names string) (part result.Part) {
	for name := range strings.FieldsSeq(names) {
		title, withheld := strings.CutPrefix(name, "-")
		part.Results = append(part.Results, &result.Result{
			Test:     result.Test{Path: []string{title}},
			Outcome:  result.Skipped,
			Withheld: withheld,
		})
	}
	return part
}

func TestLanesMustMakeUpTheSuite(t *testing.T) {
	snapshot := rule.Snapshot{Rules: []*rule.Rule{{Selector: rule.Selector{Test: "flaky"}}}}
	for _, c := range []struct{ required, quarantine, want string }{
		{"adds -flaky", "-adds flaky", "[]"},
		{"adds -flaky", "adds flaky", "[adds is in both lanes]"},
		{"adds -flaky", "-adds -flaky", "[flaky is in neither lane]"},
		{"port_1 -flaky", "-port_2 flaky", "[port_2 is in neither lane]"},
		{"", "", "[the command has no tests]"},
	} {
		var got []string
		listing := entrycheck.Listing{Required: lane(c.required), Quarantine: lane(c.quarantine)}
		for _, reason := range entrycheck.Check(snapshot, listing).Reasons {
			got = append(got, reason.Message)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAnAccentInAnotherEncodingIsNamed(t *testing.T) {
	snapshot := rule.Snapshot{Rules: []*rule.Rule{{Selector: rule.Selector{Test: "vide\u0301"}}}}
	failed := lane("vid\u00e9")
	failed.Results[0].Outcome = result.Failed
	listed := entrycheck.Check(snapshot, entrycheck.Listing{Required: lane("vid\u00e9")})
	for _, v := range []gate.Verdict{listed, gate.Judge(failed, snapshot)} {
		if len(v.Reasons) != 1 || !strings.Contains(v.Reasons[0].Advice, `it has "vide\u0301", and the test is "vid\u00e9"`) {
			t.Errorf("got %+v", v.Reasons)
		}
	}
}
