package render

import (
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/wording"
)

// mostAnnotations is how many annotations of each level GitHub keeps for a step.
const mostAnnotations = 10

// A Locator finds the file and line that something is about. Either may be unknown.
type Locator interface {
	OfResult(*result.Result) (file string, line int)
	OfMessage(string) (file string, line int)
}

// An annotation is a remark that GitHub shows on a run's page, and beside a line of a pull request.
type annotation struct {
	level, title string
	file         string
	line         int
	// message is one line, detail is what the runner printed, and advice is sickbay's own text.
	message, detail, advice string
}

// Annotations writes GitHub's workflow commands: an error for each reason, and a warning for each quarantined failure.
func Annotations(w io.Writer, v gate.Verdict, at Locator, o Options) error {
	var b strings.Builder
	for _, r := range v.Reasons[:min(len(v.Reasons), mostAnnotations)] {
		b.WriteString(reasonAnnotation(r, at, o).command())
	}

	warned := 0
	for _, q := range v.Quarantined {
		failedItself := q.Result.Fails() && !q.Result.BySubtests
		if failedItself && warned < mostAnnotations {
			warned++
			b.WriteString(quarantinedAnnotation(q, at, o.letsThrough(v)).command())
		}
	}

	_, err := io.WriteString(w, b.String())
	return err
}

func reasonAnnotation(r gate.Reason, at Locator, o Options) annotation {
	a := annotation{
		level:   "error",
		title:   "sickbay: this blocks the merge",
		message: r.Message,
		detail:  r.Detail,
		advice:  strings.TrimSpace(r.Advice + "\n" + r.History),
	}
	if o.Observed {
		a.level = "warning"
		a.title = "sickbay: this would block the merge"
	}

	if r.Result != nil {
		a.file, a.line = at.OfResult(r.Result)
	} else {
		a.file, a.line = at.OfMessage(r.Message)
	}
	return a
}

func quarantinedAnnotation(q gate.Quarantined, at Locator, letThrough bool) annotation {
	a := annotation{
		level:   "warning",
		title:   "sickbay: quarantined test failed",
		message: nameInProject(q.Result),
		detail:  joinFailures(q.Result.Failures(), result.Failure.Account),
		advice:  ruleTerms(q.Rule),
	}
	if letThrough {
		a.title = "sickbay: " + excusedFailure
	}
	a.file, a.line = at.OfResult(q.Result)
	return a
}

// command returns the line that makes GitHub show the annotation.
func (a annotation) command() string {
	escapeProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
	escapeText := strings.NewReplacer("%", "%25", "\n", "%0A").Replace

	var properties []string
	if a.file != "" {
		properties = append(properties, "file="+escapeProperty(wording.Line(a.file)))
		if a.line > 0 {
			properties = append(properties, fmt.Sprintf("line=%d", a.line))
		}
	}
	properties = append(properties, "title="+escapeProperty(a.title))
	return fmt.Sprintf("::%s %s::%s\n", a.level, strings.Join(properties, ","), escapeText(a.text()))
}

// text returns the annotation's message, an excerpt of its detail, and its advice.
func (a annotation) text() string {
	lines := []string{wording.Clip(a.message)}
	lines = append(lines, wording.ExcerptLines(a.detail)...)
	if a.advice != "" {
		lines = append(lines, strings.Split(wording.Clip(a.advice), "\n")...)
	}

	for i, line := range lines {
		lines[i] = wording.Line(line)
	}
	return strings.Join(lines, "\n")
}
