package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
)

// How much the terminal shows. --json has it all.
const (
	mostFailures = 50
)

type color string

const (
	red    color = "1;31"
	green  color = "1;32"
	yellow color = "1;33"
	faint  color = "2"
)

type terminal struct {
	*bufio.Writer
	Options
}

// Terminal writes a verdict for a person: what blocks and why, the quarantined tests, and the counts.
func Terminal(w io.Writer, v gate.Verdict, o Options) error {
	t := terminal{bufio.NewWriter(w), o}
	t.printf("%s\n", t.headline(v))
	t.reasons(v.Reasons)
	t.quarantined(v)
	flakes := flaky(v)
	t.flaky(flakes)
	t.warnings(v.Warnings)
	if len(v.Reasons)+len(v.Quarantined)+len(flakes)+len(v.Warnings) > 0 {
		t.printf("\n")
	}
	t.seeds(v.Orderings)
	t.printf("%s\n", t.counts(v))
	return t.Flush()
}

// Findings writes only a verdict's reasons and warnings.
func Findings(w io.Writer, v gate.Verdict, o Options) error {
	t := terminal{bufio.NewWriter(w), o}
	t.reasons(v.Reasons)
	t.warnings(v.Warnings)
	return t.Flush()
}

func (t terminal) printf(format string, args ...any) { _, _ = fmt.Fprintf(t, format, args...) } // Flush has the error

func (t terminal) paint(c color, text string) string {
	if !t.Color {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func (t terminal) headline(v gate.Verdict) string {
	switch excused := v.Excused(); {
	case t.Observed:
		return t.paint(yellow, "sickbay: only observed. "+supposed(v))
	case v.Decision != gate.Pass:
		return t.paint(red, "sickbay: blocked, for "+wording.Count(len(v.Reasons), "reason", "reasons"))
	case excused > 0:
		return t.paint(yellow, "sickbay: passed with "+wording.Count(excused, "quarantined failure", "quarantined failures"))
	}
	return t.paint(green, "sickbay: passed")
}

// supposed says what would have become of a run that was only observed.
func supposed(v gate.Verdict) string {
	switch excused := v.Excused(); {
	case v.Decision != gate.Pass:
		return "It would have blocked, for " + wording.Count(len(v.Reasons), "reason", "reasons")
	case excused > 0:
		return "Quarantine would have excused " + wording.Count(excused, "failure", "failures") + ", given proof that nothing was hidden"
	}
	return "It would have passed"
}

func (t terminal) reasons(reasons []gate.Reason) {
	shown, hidden := map[gate.ReasonKind]int{}, 0
	for _, r := range reasons {
		if shown[r.Kind]++; shown[r.Kind] > mostFailures && (r.Kind == gate.KindFailure || r.Kind == gate.KindOutside) {
			hidden++
			continue
		}
		t.printf("\n%s %s\n", t.paint(red, "✗"), wording.Line(r.Message))
		for _, line := range wording.ExcerptLines(r.Detail) {
			t.printf("  %s %s\n", t.paint(faint, "│"), wording.Line(line))
		}
		t.attachments("  ", r.Result)
		t.paragraph("  ", r.Advice)
		t.paragraph("  ", r.History)
		if r.Quarantine != nil {
			t.printf("  %s:\n    %s\n", cmp.Or(r.Offer, "If it is flaky, quarantine it"), wording.Line(t.quarantineCommand(*r.Quarantine)))
			if command := t.ruleCommand(r.Result); command != "" {
				t.printf("  or, for a day and with no commit, run this and then the job again:\n    %s\n", wording.Line(command))
			}
		}
	}
	if hidden > 0 {
		t.printf("\n%s and %d more, which --json lists\n", t.paint(red, "✗"), hidden)
	}
}

// paragraph writes sickbay's own text, whose later lines are the items of a list.
func (t terminal) paragraph(prefix, text string) {
	for line := range strings.Lines(text) {
		t.printf("%s%s\n", prefix, wording.Line(strings.TrimSpace(line)))
		prefix = "  - "
	}
}

var proofs = map[result.Proof]string{
	result.Muted:        "Muted inside the runner, whose own verdict covers all the rest.",
	result.Confirmed:    "Confirmed: all that these failures could have hidden ran again, cleanly.",
	result.ReportsAlone: "Excused on reports alone, by consent. They cannot show a run that stopped early or a failure that they leave out.",
}

func (t terminal) quarantined(v gate.Verdict) {
	if len(v.Quarantined) == 0 {
		return
	}
	var order []*rule.Rule
	byRule := map[*rule.Rule][]*result.Result{}
	for _, q := range v.Quarantined {
		if byRule[q.Rule] == nil {
			order = append(order, q.Rule)
		}
		byRule[q.Rule] = append(byRule[q.Rule], q.Result)
	}
	t.printf("\nQuarantined:\n")
	for _, q := range order {
		for _, r := range byRule[q] {
			t.outcome(r)
		}
		t.printf("  %-8s %s\n", "", t.paint(faint, wording.Line(terms(q))))
	}
	if v.Decision == gate.Pass && v.Excused() > 0 && !t.Observed {
		t.printf("  %s\n", proofs[v.Proof])
	}
}

func (t terminal) outcome(r *result.Result) {
	outcome, name := fmt.Sprintf("%-8s", r.Outcome), r.String()
	if r.Fails() {
		outcome = t.paint(yellow, outcome)
	}
	if r.Project != "" {
		name += " in " + r.Project
	}
	if r.BySubtests {
		name += ", through its subtests"
	}
	t.printf("  %s %s\n", outcome, wording.Line(name))
	t.attachments(strings.Repeat(" ", len("  skipped  ")), r)
}

func (t terminal) attachments(indent string, r *result.Result) {
	if r != nil && r.Outcome != result.Passed {
		for _, path := range r.Attachments() {
			t.printf("%s%s\n", indent, t.paint(faint, "see "+wording.Line(path)))
		}
	}
}

func (t terminal) flaky(results []*result.Result) {
	if len(results) > 0 {
		t.printf("\nPassed only on a retry:\n")
	}
	for i, r := range results {
		if i == mostFailures {
			t.printf("  and %d more, which --json lists\n", len(results)-i)
			break
		}
		t.outcome(r)
	}
}

// seeds says how to replay a shuffled run. Of many sessions, such as Go's packages, only those with a failure matter.
func (t terminal) seeds(sessions []result.Ordering) {
	for _, s := range sessions {
		if s.Seed != "" && (len(sessions) == 1 || s.Troubled()) {
			t.printf("%s\n", wording.Line(fmt.Sprintf("Seed of %s: %s. To replay it: %s", s.Name, s.Seed, s.Replay)))
		}
	}
}

func (t terminal) warnings(warnings []string) {
	for i, warning := range warnings {
		if i == 0 {
			t.printf("\n")
		}
		t.paragraph(t.paint(yellow, "warning:")+" ", warning)
	}
}

func (o Options) counts(v gate.Verdict) string {
	c := v.Counts
	text := fmt.Sprintf("%s: %d passed, %d failed", wording.Count(c.Tests, "test", "tests"), c.Passed, c.Failed)
	if c.Quarantined > 0 {
		text += fmt.Sprintf(" (%d quarantined)", c.Quarantined)
	}
	if c.Flaky > 0 {
		text += fmt.Sprintf(", %d flaky", c.Flaky)
	}
	if c.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", c.Skipped)
	}
	if v.Lane != "" {
		text += fmt.Sprintf(", in the %s lane", v.Lane)
	}
	if v.Decision == gate.Block && !o.Observed { // the end of a log is what people read
		text += ". Blocked."
	}
	return text
}
