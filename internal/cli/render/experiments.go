package render

import (
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/triage"
	"sickbay/internal/core/wording"
)

// Proof writes a verification's checks, and the failure that ended it.
func Proof(w io.Writer, v triage.Verification) error {
	var b strings.Builder
	for _, check := range v.Checks {
		b.WriteString(wording.Line(describeCheck(check)) + "\n")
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

// Excerpt returns the start and end of a runner's message, as lines for a terminal.
func Excerpt(message string) string {
	var b strings.Builder
	for _, line := range wording.ExcerptLines(message) {
		b.WriteString("  │ " + wording.Line(line) + "\n")
	}
	return b.String()
}
