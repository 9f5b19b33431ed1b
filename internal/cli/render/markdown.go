package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
)

// MarkdownOptions say how a verdict is written as Markdown.
type MarkdownOptions struct {
	Options
	// Title says what was judged, such as a suite.
	Title string
	Now   time.Time
	// Since returns when a rule that does not say so itself was made, or the zero time.
	Since func(*rule.Rule) time.Time
}

// Markdown returns a verdict for a job's summary or a pull request's comment. All that comes from a test or a rule is in code.
func Markdown(v gate.Verdict, o MarkdownOptions) string {
	counts := ""
	if v.Counts.Tests > 0 || v.Decision == gate.Pass {
		counts = o.countsLine(v)
	}

	var b strings.Builder
	fmt.Fprintf(&b, "### %s\n\nsickbay, on %s. %s\n", o.heading(v), wording.Code(o.Title), counts)
	wording.WriteSection(&b, "", o.withCommands(v.Reasons), o.reason)

	tableHead := wording.TableHead("Quarantined test", "Result", "Tag or rule", "Owner", "Issue", "Expires", "Age")
	wording.WriteSection(&b, tableHead, failuresFirst(v.Quarantined), func(q gate.Quarantined) string {
		return o.quarantinedRow(q, o.letsThrough(v))
	})
	if o.restsOnProof(v) {
		fmt.Fprintf(&b, "\n%s\n", proofSentences[v.Proof])
	}

	wording.WriteSection(&b, "\nPassed only on a retry:\n\n", flakyResults(v), func(r *result.Result) string {
		return bullet(nameInProject(r))
	})
	wording.WriteSection(&b, "\nWarnings:\n\n", v.Warnings, bullet)
	if line := o.trustLine(v); line != "" && !o.Trust.Distrust.IsByDesign() {
		fmt.Fprintf(&b, "\n%s\n", wording.Code(line))
	}
	return b.String()
}

func (o MarkdownOptions) heading(v gate.Verdict) string {
	switch {
	case v.Decision == gate.Error:
		return "⛔ Could not be judged"
	case o.Observed:
		return "👀 Only observed. " + whatWouldHaveHappened(v)
	case v.Decision == gate.Block:
		return "⛔ Blocked, for " + countReasons(v)
	case v.Excused() > 0:
		capitalized := strings.ToUpper(excusedFailure[:1]) + excusedFailure[1:]
		return fmt.Sprintf("⚠️ %s (%d)", capitalized, v.Excused())
	}
	return "✅ Passed"
}

// reason returns a reason's message, and then its details in an indented block, which has no fence that its text could close.
func (o MarkdownOptions) reason(r shownReason) string {
	var b strings.Builder
	b.WriteString("\n❌ " + wording.Code(r.Message) + "\n")

	details := o.reasonDetails(r)
	if len(details) > 0 {
		b.WriteString("\n")
	}
	for _, line := range details {
		b.WriteString("    " + wording.Line(wording.Clip(line)) + "\n")
	}
	return b.String()
}

func (o MarkdownOptions) reasonDetails(r shownReason) []string {
	var lines []string
	for _, line := range wording.ExcerptLines(r.Detail) {
		lines = append(lines, "│ "+line)
	}
	if r.Advice != "" {
		lines = append(lines, strings.Split(r.Advice, "\n")...)
	}
	if r.History != "" {
		lines = append(lines, r.History)
	}
	if r.reach != "" {
		lines = append(lines, r.reach)
	}
	if r.command != "" {
		lines = append(lines, cmp.Or(r.Offer, "If it is flaky")+": "+r.command)
	}
	return lines
}

// failuresFirst sorts quarantined results so that a table which is cut short still has those that failed.
func failuresFirst(all []gate.Quarantined) []gate.Quarantined {
	var failed, others []gate.Quarantined
	for _, q := range all {
		if q.Result.Fails() {
			failed = append(failed, q)
		} else {
			others = append(others, q)
		}
	}
	return append(failed, others...)
}

func (o MarkdownOptions) quarantinedRow(q gate.Quarantined, letThrough bool) string {
	outcome := q.Result.Outcome.String()
	switch {
	case q.Result.Fails() && letThrough:
		outcome = "**" + excusedFailure + "**"
	case q.Result.Fails():
		outcome = "**quarantined test failed**"
	}

	return wording.TableRow(
		wording.Code(nameInProject(q.Result)),
		outcome,
		wording.Code(tagOrRule(q.Rule)),
		wording.Code(q.Rule.Owner),
		wording.Link(q.Rule.Issue),
		expiry(q.Rule),
		o.age(q.Rule),
	)
}

// tagOrRule names what excuses a test. An inherited failure's rule is written nowhere, so its reason stands for it.
func tagOrRule(q *rule.Rule) string {
	if q.Inherited != nil {
		return q.Source + ": " + q.Reason
	}
	return cmp.Or(q.Tag, q.Source) + rule.InVariants(q.Variant)
}

// age says for how many whole days a rule has been there.
func (o MarkdownOptions) age(q *rule.Rule) string {
	since := q.Since
	if since.IsZero() && o.Since != nil {
		since = o.Since(q)
	}
	if since.IsZero() {
		return "unknown"
	}

	const day = 24 * time.Hour
	days := int(o.Now.Sub(since) / day)
	return wording.Count(max(days, 0), "day", "days")
}

// bullet returns a text as code in an item of a list.
func bullet(text string) string {
	return "- " + wording.Code(text) + "\n"
}
