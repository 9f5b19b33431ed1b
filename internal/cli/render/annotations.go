package render

import (
	"fmt"
	"io"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/wording"
)

// GitHub keeps so many annotations of each level for a step.
const mostAnnotations = 10

// A Locator finds the file and line that something is about. Either may be unknown.
type Locator interface {
	OfResult(*result.Result) (file string, line int)
	OfMessage(string) (file string, line int)
}

// Annotations writes GitHub's workflow commands: an error for each reason, and a warning for each quarantined failure.
func Annotations(w io.Writer, v gate.Verdict, at Locator, o Options) error {
	var b strings.Builder
	level, blocks := "error", "sickbay: this blocks the merge"
	if o.Observed {
		level, blocks = "warning", "sickbay: this would block the merge"
	}
	for _, r := range v.Reasons[:min(len(v.Reasons), mostAnnotations)] {
		file, line := at.OfMessage(r.Message)
		if r.Result != nil {
			file, line = at.OfResult(r.Result)
		}
		annotate(&b, level, blocks, file, line, r.Message, r.Detail, strings.TrimSpace(r.Advice+"\n"+r.History))
	}
	warned := 0
	for _, q := range v.Quarantined {
		if q.Result.Fails() && !q.Result.BySubtests && warned < mostAnnotations {
			warned++
			file, line := at.OfResult(q.Result)
			title := "sickbay: " + Exception
			if v.Decision != gate.Pass || o.Observed {
				title = "sickbay: quarantined test failed"
			}
			annotate(&b, "warning", title, file, line, inProject(q.Result), describe(q.Result.Failures(), result.Failure.Account), terms(q.Rule))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func annotate(b *strings.Builder, level, title, file string, line int, message, detail, advice string) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	fmt.Fprintf(b, "::%s ", level)
	if file != "" {
		fmt.Fprintf(b, "file=%s,%s", property.Replace(wording.Line(file)), wording.IfSo(line > 0, fmt.Sprintf("line=%d,", line)))
	}
	lines := append([]string{wording.Clip(message)}, wording.ExcerptLines(detail)...)
	if advice != "" {
		lines = append(lines, strings.Split(wording.Clip(advice), "\n")...)
	}
	for i := range lines {
		lines[i] = wording.Line(lines[i])
	}
	fmt.Fprintf(b, "title=%s::%s\n", property.Replace(title), data.Replace(strings.Join(lines, "\n")))
}
