package maven

import (
	"strings"
	"testing"

	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
)

func TestChoose(t *testing.T) {
	rules := []*rule.Rule{
		{Selector: rule.Selector{Test: "skipped"}, Action: rule.Skip},
		{Selector: rule.Selector{Test: "muted"}, Action: rule.Mute},
	}
	for _, c := range []struct {
		name     string
		task     task
		withheld string
	}{
		{"no rules", task{}, ""},
		{"the required lane", task{RunRequest: runner.RunRequest{Rules: rules}}, "skipped"},
		{"the quarantine lane", task{RunRequest: runner.RunRequest{Rules: rules, Others: runner.Omit}}, "skipped sound"},
		{"a parameter set brings its method", task{Only: testsNamed("A#sound[2]")}, "skipped muted"},
	} {
		var withheld []string
		chosen := choose(c.task, testsNamed("A#skipped A#muted A#sound"))
		for _, test := range chosen.tests {
			if test.Withheld {
				withheld = append(withheld, test.Title())
			}
		}
		if got := strings.Join(withheld, " "); got != c.withheld || len(chosen.leftOut) != len(withheld) {
			t.Errorf("%s: withheld %q and left out %v, want %q", c.name, got, chosen.leftOut, c.withheld)
		}
	}
}
