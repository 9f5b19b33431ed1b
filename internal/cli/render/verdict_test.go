package render_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

var now = time.Date(2027, 1, 12, 9, 30, 0, 0, time.UTC)

// ran returns a result with one attempt for each outcome. A failed attempt has a message that needs escaping everywhere.
func ran(title string, outcome result.Outcome, attempts ...result.Outcome) *result.Result {
	test := result.Test{Scope: "cart.spec.ts", Path: []string{"cart", title}, Style: result.StyleSpace}
	r := &result.Result{Test: test, File: "cart.spec.ts", Line: 12, Outcome: outcome}
	for _, outcome := range attempts {
		attempt := result.Attempt{Outcome: outcome, Duration: 250 * time.Millisecond}
		if outcome == result.Failed {
			attempt.Failures = []result.Failure{{Message: "got <10%>\nwant `15%`", Detail: "at cart.spec.ts:14"}}
			attempt.Attachments = []string{"test-results/trace.zip"}
		}
		r.Attempts = append(r.Attempts, attempt)
	}
	return r
}

func passed() gate.Verdict {
	v := gate.Verdict{Decision: gate.Pass, Counts: gate.Counts{Tests: 1, Passed: 1}}
	v.Results = []*result.Result{ran("starts empty", result.Passed, result.Passed)}
	return v
}

// excused has a rule of each source, a flaky test, a seed and a warning.
func excused() gate.Verdict {
	failed := ran("applies a coupon | twice", result.Failed, result.Failed)
	failed.Project = "webkit"
	failed.Tags = []string{"@flake-77"}
	parent := ran("totals", result.Failed, result.Failed)
	parent.BySubtests = true
	skipped := ran("pays", result.Skipped)
	well := ran("empties", result.Passed, result.Passed)
	flaky := ran("loads", result.Flaky, result.Failed, result.Passed)

	expires := time.Date(2027, 1, 20, 0, 0, 0, 0, time.UTC)
	entry := &rule.Rule{
		Selector: rule.Selector{Tag: "@flake-77"}, Action: rule.Mute, Source: "test-quarantine.json:4",
		Owner: "@shop/cart", Issue: "https://issues.example.com/412", Reason: "Depends on map order", Expires: expires,
	}
	stored := &rule.Rule{Action: rule.Skip, Source: "q-1", Stored: true, Expires: expires, Since: now.Add(-30 * time.Hour)}
	automatic := &rule.Rule{Action: rule.Mute, Source: "q-2", Stored: true, Automatic: true, Reason: "2 flakes in 40 runs"}

	v := gate.Verdict{
		Decision: gate.Pass,
		Counts:   gate.Counts{Tests: 5, Passed: 1, Failed: 2, Flaky: 1, Skipped: 1, Quarantined: 2},
		Quarantined: []gate.Quarantined{
			{Result: skipped, Rule: stored},
			{Result: failed, Rule: entry},
			{Result: well, Rule: automatic},
			{Result: parent, Rule: entry},
		},
		Warnings: []string{"2 entries expire soon:\n@flake-77\n@flake-78"},
	}
	v.Results = []*result.Result{failed, parent, skipped, well, flaky}
	v.Proof = result.Muted
	v.Lane = result.LaneQuarantine
	order := map[string][]*result.Result{"1": {well, failed}}
	v.Orderings = []result.Ordering{{Name: "jest", Seed: "7", Workers: 2, Replay: "jest --seed=7", Order: order}}
	return v
}

// blocked has a failure whose text tries to steer a terminal and CI, beside all that excused has.
func blocked() gate.Verdict {
	failed := ran("checks out \x1b[2J ##[error]", result.Failed, result.Failed, result.Failed)
	failed.Project = "firefox"

	v := excused()
	v.Decision = gate.Block
	v.Results = append(v.Results, failed)
	v.Reasons = []gate.Reason{
		{
			Kind:       gate.KindFailure,
			Message:    failed.String() + " failed",
			Detail:     "got <10%>\n::error::want `15%`",
			History:    "It has not failed on main in 30 days.",
			Result:     failed,
			Quarantine: &rule.Selector{Test: "checks out", Scope: failed.Scope},
		},
		{Kind: gate.KindExpired, Message: "test-quarantine.json:9: an entry has expired", Advice: "Do one of:\nrenew it\nremove it"},
	}
	return v
}

// locator finds results in their own files, and messages in the manifest.
type locator struct{}

func (locator) OfResult(r *result.Result) (string, int) { return r.File, int(r.Line) }

func (locator) OfMessage(message string) (string, int) {
	if strings.HasPrefix(message, "test-quarantine.json:") {
		return "a,b/test-quarantine.json", 0
	}
	return "", 0
}

func TestVerdictInEveryForm(t *testing.T) {
	tests := []struct {
		name    string
		verdict gate.Verdict
		options render.Options
	}{
		{"passed", passed(), render.Options{Color: true}},
		{"excused", excused(), render.Options{}},
		{"blocked", blocked(), render.Options{Suite: "shop", ManifestFlags: []string{"-C", "my shop"}}},
		{"observed", blocked(), render.Options{Observed: true, Color: true}},
		{"unjudged", gate.Unjudged(errors.New("the run did not finish")), render.Options{}},
	}
	entryDate := func(q *rule.Rule) time.Time {
		if q.Stored {
			return time.Time{}
		}
		return now.AddDate(0, 0, -6)
	}

	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			v, o := test.verdict, test.options
			forms := map[string]func(io.Writer) error{
				".txt":         func(w io.Writer) error { return render.Terminal(w, v, o) },
				".json":        func(w io.Writer) error { return render.JSON(w, render.NewVerdict(v, o)) },
				".xml":         func(w io.Writer) error { return render.JUnit(w, v) },
				".annotations": func(w io.Writer) error { return render.Annotations(w, v, locator{}, o) },
			}
			for extension, write := range forms {
				matchGolden(t, "verdict-"+test.name+extension, written(t, write))
			}

			page := render.MarkdownOptions{Options: o, Title: "shop", Now: now, Since: entryDate}
			matchGolden(t, "verdict-"+test.name+".md", render.Markdown(v, page))
		})
	}
}

func TestManyFailuresAreCutToFit(t *testing.T) {
	v := gate.Verdict{Decision: gate.Block}
	for i := range 500 {
		message := fmt.Sprintf("test %d failed", i)
		v.Reasons = append(v.Reasons, gate.Reason{Kind: gate.KindFailure, Message: message, Detail: strings.Repeat("x", 200)})
	}
	v.Reasons = append(v.Reasons, gate.Reason{Kind: gate.KindExpired, Message: "an entry has expired"})

	terminal := written(t, func(w io.Writer) error { return render.Terminal(w, v, render.Options{}) })
	for _, want := range []string{"test 49 failed", "an entry has expired", "and 450 more"} {
		if !strings.Contains(terminal, want) {
			t.Errorf("the terminal lacks %q", want)
		}
	}

	annotations := written(t, func(w io.Writer) error { return render.Annotations(w, v, locator{}, render.Options{}) })
	if got := strings.Count(annotations, "\n"); got != 10 {
		t.Errorf("there are %d annotations, want the 10 that GitHub keeps", got)
	}

	const mostInAComment = 65_536
	markdown := render.Markdown(v, render.MarkdownOptions{})
	if len(markdown) > mostInAComment || !strings.Contains(markdown, "more, which `--json` lists") {
		t.Errorf("the Markdown has %d bytes, and ends with %q", len(markdown), markdown[len(markdown)-80:])
	}
}
