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

// mostListed is how many failures of one kind, and how many flaky tests, the terminal shows. --json has them all.
const mostListed = 50

// outcomeWidth is the width of the column of outcomes, in a list of results.
const outcomeWidth = 8

// A color is the parameters of the escape sequence that turns it on.
type color string

const (
	red    color = "1;31"
	green  color = "1;32"
	yellow color = "1;33"
	faint  color = "2"
)

// A terminal writes the sections of a verdict as plain text.
type terminal struct {
	out     *bufio.Writer
	options Options
}

// Terminal writes a verdict for a person: what blocks and why, the quarantined tests, and the counts.
func Terminal(w io.Writer, v gate.Verdict, o Options) error {
	t := terminal{out: bufio.NewWriter(w), options: o}
	flaky := flakyResults(v)

	t.printf("%s\n", t.headline(v))
	t.writeReasons(v.Reasons)
	t.writeQuarantined(v)
	t.writeFlaky(flaky)
	t.writeWarnings(v.Warnings)

	wroteASection := len(v.Reasons)+len(v.Quarantined)+len(flaky)+len(v.Warnings) > 0
	if wroteASection {
		t.printf("\n")
	}
	t.writeSeeds(v.Orderings)
	if line := o.trustLine(v); line != "" {
		t.printf("%s\n", t.paint(faint, wording.Line(line)))
	}
	t.printf("%s\n", o.countsLine(v))
	return t.out.Flush()
}

// Findings writes only a verdict's reasons and warnings.
func Findings(w io.Writer, v gate.Verdict, o Options) error {
	t := terminal{out: bufio.NewWriter(w), options: o}
	t.writeReasons(v.Reasons)
	t.writeWarnings(v.Warnings)
	return t.out.Flush()
}

func (t terminal) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(t.out, format, args...) // Flush has the error
}

func (t terminal) paint(c color, text string) string {
	if !t.options.Color {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func (t terminal) headline(v gate.Verdict) string {
	switch {
	case t.options.Observed:
		return t.paint(yellow, "sickbay: only observed. "+whatWouldHaveHappened(v))
	case v.Decision != gate.Pass:
		return t.paint(red, "sickbay: blocked, for "+countReasons(v))
	case v.Excused() > 0:
		failures := wording.Count(v.Excused(), "quarantined failure", "quarantined failures")
		return t.paint(yellow, "sickbay: passed with "+failures)
	}
	return t.paint(green, "sickbay: passed")
}

// writeReasons writes all that blocks. It cuts short only the kinds of which a bad run can have thousands.
func (t terminal) writeReasons(reasons []gate.Reason) {
	seen := map[gate.ReasonKind]int{}
	hidden := 0
	for _, r := range t.options.withCommands(reasons) {
		seen[r.Kind]++
		mayBeMany := r.Kind == gate.KindFailure || r.Kind == gate.KindOutside
		if mayBeMany && seen[r.Kind] > mostListed {
			hidden++
			continue
		}
		t.writeReason(r)
	}

	if hidden > 0 {
		t.printf("\n%s and %d more, which --json lists\n", t.paint(red, "✗"), hidden)
	}
}

func (t terminal) writeReason(r shownReason) {
	t.printf("\n%s %s\n", t.paint(red, "✗"), wording.Line(r.Message))
	for _, line := range wording.ExcerptLines(r.Detail) {
		t.printf("  %s %s\n", t.paint(faint, "│"), wording.Line(line))
	}
	if r.Result != nil {
		t.writeAttachments("  ", r.Result)
	}
	t.writeParagraph("  ", r.Advice)
	t.writeParagraph("  ", r.History)
	t.writeHowToQuarantine(r)
}

// writeHowToQuarantine writes the commands that would excuse a reason's failure.
func (t terminal) writeHowToQuarantine(r shownReason) {
	if r.reach != "" {
		t.printf("  %s\n", wording.Line(r.reach))
	}
	if r.command != "" {
		t.printf("  %s:\n    %s\n", cmp.Or(r.Offer, "If it is flaky, quarantine it"), wording.Line(r.command))
	}
	if r.ruleCommand != "" {
		t.printf("  or, for a day and with no commit, run this and then the job again:\n    %s\n", wording.Line(r.ruleCommand))
	}
}

// writeParagraph writes sickbay's own text, whose later lines are the items of a list.
func (t terminal) writeParagraph(prefix, text string) {
	for line := range strings.Lines(text) {
		t.printf("%s%s\n", prefix, wording.Line(strings.TrimSpace(line)))
		prefix = "  - "
	}
}

// writeQuarantined writes the quarantined results rule by rule, each rule's followed by its terms.
func (t terminal) writeQuarantined(v gate.Verdict) {
	if len(v.Quarantined) == 0 {
		return
	}

	var rules []*rule.Rule
	resultsOf := map[*rule.Rule][]*result.Result{}
	for _, q := range v.Quarantined {
		if resultsOf[q.Rule] == nil {
			rules = append(rules, q.Rule)
		}
		resultsOf[q.Rule] = append(resultsOf[q.Rule], q.Result)
	}

	t.printf("\nQuarantined:\n")
	for _, q := range rules {
		for _, r := range resultsOf[q] {
			t.writeResult(r)
		}
		t.printf("%s%s\n", indentUnderName(), t.paint(faint, wording.Line(ruleTerms(q))))
	}
	if t.options.restsOnProof(v) {
		t.printf("  %s\n", proofSentences[v.Proof])
	}
}

// writeResult writes one item of a list of results.
func (t terminal) writeResult(r *result.Result) {
	outcome := fmt.Sprintf("%-*s", outcomeWidth, r.Outcome)
	if r.Fails() {
		outcome = t.paint(yellow, outcome)
	}
	name := nameInProject(r)
	if r.BySubtests {
		name += ", through its subtests"
	}
	if r.Reruns != nil && r.Reruns.Passed {
		name += fmt.Sprintf(", which passed rerun %d in its usual company", r.Reruns.Failed+1)
	}

	t.printf("  %s %s\n", outcome, wording.Line(name))
	t.writeAttachments(indentUnderName(), r)
}

// indentUnderName returns the spaces that put a line under a name in a list of results.
func indentUnderName() string {
	return fmt.Sprintf("  %*s ", outcomeWidth, "")
}

// writeAttachments names the traces and screenshots of a result, unless it simply passed.
func (t terminal) writeAttachments(indent string, r *result.Result) {
	if r.Outcome == result.Passed {
		return
	}
	for _, path := range r.Attachments() {
		t.printf("%s%s\n", indent, t.paint(faint, "see "+wording.Line(path)))
	}
}

func (t terminal) writeFlaky(results []*result.Result) {
	if len(results) == 0 {
		return
	}

	t.printf("\nPassed only on a retry:\n")
	shown := min(len(results), mostListed)
	for _, r := range results[:shown] {
		t.writeResult(r)
	}
	if hidden := len(results) - shown; hidden > 0 {
		t.printf("  and %d more, which --json lists\n", hidden)
	}
}

// writeSeeds says how to replay a shuffled run. Of many orderings, such as those of Go's packages, only those with a
// failure matter.
func (t terminal) writeSeeds(orderings []result.Ordering) {
	for _, o := range orderings {
		if o.Seed == "" {
			continue
		}
		if len(orderings) == 1 || o.Troubled() {
			t.printf("%s\n", wording.Line(fmt.Sprintf("Seed of %s: %s. To replay it: %s", o.Name, o.Seed, o.Replay)))
		}
	}
}

func (t terminal) writeWarnings(warnings []string) {
	if len(warnings) == 0 {
		return
	}

	t.printf("\n")
	for _, warning := range warnings {
		t.writeParagraph(t.paint(yellow, "warning:")+" ", warning)
	}
}
