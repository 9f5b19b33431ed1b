package render

import (
	"fmt"
	"io"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/triage"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/experiment"
)

// A Verification is the JSON form of what "verify" has learned of a fix.
type Verification struct {
	Verified bool `json:"verified"`
	triage.Verification
	Fix      *api.Fix            `json:"fix,omitzero"`
	Unproven bool                `json:"unproven,omitzero"`
	OldCode  *experiment.OldCode `json:"oldCode,omitzero"`
	Pending  string              `json:"pending,omitempty"`
}

// NewVerification returns the JSON form of a verification.
func NewVerification(v experiment.Verification) Verification {
	return Verification{
		Verified:     v.Verified,
		Verification: v.Verification,
		Fix:          api.IfAny(v.Fix, api.FixOf),
		Unproven:     v.Unproven,
		OldCode:      v.OldCode,
		Pending:      v.Pending,
	}
}

// Proof writes a verification's checks, what the code that failed does now, and the failure that ended it.
func Proof(w io.Writer, v experiment.Verification) error {
	var b strings.Builder
	for _, check := range v.Checks {
		b.WriteString(wording.Line(describeCheck(check)) + "\n")
	}
	if v.OldCode != nil {
		b.WriteString(wording.Line(describeOldCode(*v.OldCode)) + "\n")
		b.WriteString(excerpt(v.OldCode.Trouble))
	}
	for _, line := range wording.Lead(v.Failure) {
		b.WriteString("  " + wording.Line(line) + "\n")
	}

	_, err := io.WriteString(w, b.String())
	return err
}

// describeCheck says how a test did under one set of conditions, and how it did under them in triage.
func describeCheck(c triage.Check) string {
	var text string
	if c.Failed > 0 {
		text = fmt.Sprintf("✗ %s: it failed in run %d", c.Conditions, c.Runs)
	} else {
		runs := wording.Count(c.Runs, "clean run", "clean runs")
		text = fmt.Sprintf("✓ %s: %s, which rule out a failure rate of %s or more", c.Conditions, runs, percent(c.RulesOut))
	}

	if c.Baseline.Runs > 0 {
		text += fmt.Sprintf("; in triage it failed %d of %d", c.Baseline.Failed, c.Baseline.Runs)
	}
	return text
}

// describeOldCode says whether the code that once failed still does.
func describeOldCode(old experiment.OldCode) string {
	if old.NotRun != "" {
		return "? the code that failed was not run again, since " + old.NotRun
	}
	start := fmt.Sprintf("before the fix, at commit %.7s, %s", old.Commit, old.Check.Conditions)
	if old.Check.Failed > 0 {
		return fmt.Sprintf("✓ %s: it still fails, in run %d", start, old.Check.Runs)
	}
	return fmt.Sprintf("✗ %s: it did not fail in %s", start, wording.Count(old.Check.Runs, "run", "runs"))
}

// BurnInFailures writes each test that failed in a burn-in, and what went wrong outside the tests.
func BurnInFailures(w io.Writer, burned experiment.Burned) error {
	var b strings.Builder
	for _, t := range burned.Tests {
		if t.Failed > 0 {
			fmt.Fprintf(&b, "✗ %s failed %d of %d runs\n", wording.Line(t.Name+" ("+t.Scope+")"), t.Failed, t.Runs)
			if t.Helper != "" {
				b.WriteString("  " + wording.Line("It was picked since "+t.Helper+" changed, so the fault may be older.") + "\n")
			}
			b.WriteString(excerpt(t.Failure))
		}
	}
	for _, flake := range burned.Flakes {
		fmt.Fprintf(&b, "✗ %s is flaky: %s\n", wording.Line(flake.Name+" ("+flake.Scope+")"), flake.Classification)
		b.WriteString("  " + wording.Line(flake.Summary) + "\n")
		b.WriteString("  " + wording.Line(flake.Action) + "\n")
		b.WriteString(excerpt(flake.Failure))
	}
	b.WriteString(excerpt(burned.Trouble))

	_, err := io.WriteString(w, b.String())
	return err
}

// DescribeBurnIn says in a line whether a burn-in passed, and what that proves.
func DescribeBurnIn(burned experiment.Burned) string {
	ran := 0
	for _, t := range burned.Tests {
		if t.Runs > 0 {
			ran++
		}
	}

	switch {
	case burned.Verdict != gate.Pass:
		return `blocked: the changed tests did not all run cleanly; "sickbay triage" finds why`
	case len(burned.Tests) == 0:
		return "passed: this branch adds and changes no test that is not quarantined"
	case burned.Runs == 0:
		return "passed, with nothing proven: there was no time to run the changed tests"
	case ran == 0:
		return "passed, with nothing proven: all the changed tests were skipped"
	}

	const passed = "passed: %s ran cleanly %s, which rules out a failure rate of %s or more"
	tests := wording.Count(ran, "changed test", "changed tests")
	return fmt.Sprintf(passed, tests, wording.Count(burned.Runs, "time", "times"), percent(burned.RulesOut))
}

// excerpt returns the start and end of a runner's message, as lines for a terminal.
func excerpt(message string) string {
	var b strings.Builder
	for _, line := range wording.ExcerptLines(message) {
		b.WriteString("  │ " + wording.Line(line) + "\n")
	}
	return b.String()
}
