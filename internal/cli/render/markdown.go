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

// Exception is how an excused failure is worded wherever a reviewer sees it.
const Exception = "quarantined test failed, merge exception active"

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
func Markdown(v gate.Verdict, p MarkdownOptions) string {
	var b strings.Builder
	status := "✅ Passed"
	switch excused := v.Excused(); {
	case v.Decision == gate.Error:
		status = "⛔ Could not be judged"
	case p.Observed:
		status = "👀 Only observed. " + supposed(v)
	case v.Decision == gate.Block:
		status = "⛔ Blocked, for " + wording.Count(len(v.Reasons), "reason", "reasons")
	case excused > 0:
		status = fmt.Sprintf("⚠️ %s (%d)", strings.ToUpper(Exception[:1])+Exception[1:], excused)
	}
	fmt.Fprintf(&b, "### %s\n\nsickbay, on %s. %s\n", status, wording.Code(p.Title), wording.IfSo(v.Counts.Tests > 0 || v.Decision == gate.Pass, p.counts(v)))
	wording.WriteSection(&b, "", v.Reasons, p.reason)
	wording.WriteSection(&b, "\n| Quarantined test | Result | Tag or rule | Owner | Issue | Expires | Age |\n|---|---|---|---|---|---|---|\n", failedFirst(v.Quarantined),
		func(q gate.Quarantined) string { return p.quarantined(q, v.Decision) })
	if v.Decision == gate.Pass && v.Excused() > 0 && !p.Observed {
		fmt.Fprintf(&b, "\n%s\n", proofs[v.Proof])
	}
	wording.WriteSection(&b, "\nPassed only on a retry:\n\n", flaky(v), func(r *result.Result) string { return "- " + wording.Code(inProject(r)) + "\n" })
	wording.WriteSection(&b, "\nWarnings:\n\n", v.Warnings, func(warning string) string { return "- " + wording.Code(warning) + "\n" })
	return b.String()
}

func failedFirst(all []gate.Quarantined) (sorted []gate.Quarantined) {
	for _, failed := range []bool{true, false} {
		for _, q := range all {
			if q.Result.Fails() == failed {
				sorted = append(sorted, q)
			}
		}
	}
	return sorted
}

func (p MarkdownOptions) reason(r gate.Reason) string {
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
	if r.Quarantine != nil {
		lines = append(lines, cmp.Or(r.Offer, "If it is flaky")+": "+p.quarantineCommand(*r.Quarantine))
	}
	for i, line := range lines {
		lines[i] = "    " + wording.Line(wording.Clip(line)) + "\n" // an indented block has no fence that its text could close
	}
	return "\n❌ " + wording.Code(r.Message) + "\n" + wording.IfSo(lines != nil, "\n") + strings.Join(lines, "")
}

func (p MarkdownOptions) quarantined(q gate.Quarantined, decision gate.Decision) string {
	outcome := q.Result.Outcome.String()
	if q.Result.Fails() && decision == gate.Pass && !p.Observed {
		outcome = "**" + Exception + "**"
	} else if q.Result.Fails() {
		outcome = "**quarantined test failed**"
	}
	age, since := "unknown", q.Rule.Since
	if since.IsZero() && p.Since != nil {
		since = p.Since(q.Rule)
	}
	if !since.IsZero() {
		age = wording.Count(max(int(p.Now.Sub(since).Hours()/24), 0), "day", "days")
	}
	cells := []string{wording.Code(inProject(q.Result)), outcome, wording.Code(cmp.Or(q.Rule.Tag, q.Rule.Source)), wording.Code(q.Rule.Owner), wording.Link(q.Rule.Issue), expiry(q.Rule), age}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func inProject(r *result.Result) string {
	return r.String() + wording.IfSo(r.Project != "", " in "+r.Project)
}
