package tap

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A point is an "ok" or "not ok" line, with what belongs to it.
type point struct {
	ok      bool
	missing bool // stands in for the point that a subtest never got
	indent  int
	number  string
	text    string // description and directives
	heading string // the last comment before it
	subtest *stream

	diagnostics
	log scan.Text // comments and indented text after a failure
}

// parsePoint returns the point that a line holds, or nil.
func parsePoint(line string) *point {
	rest, negated := strings.CutPrefix(line, "not ")
	rest, found := strings.CutPrefix(rest, "ok")
	isWholeWord := rest == "" || rest[0] == ' ' || rest[0] == '\t'
	if !found || !isWholeWord {
		return nil
	}

	p := &point{ok: !negated, text: strings.TrimSpace(rest)}
	firstWord := p.text[:strings.IndexAny(p.text+" ", " \t")]
	if isNumber(firstWord) {
		p.number = firstWord
		p.text = strings.TrimSpace(p.text[len(firstWord):])
	}
	return p
}

// addToLog adds a line to what is known of a failure that has no YAML block.
func (p *point) addToLog(line string) {
	if !p.ok && p.detail == "" {
		p.log.Add(line + "\n")
	}
}

func (p *point) failure() result.Failure {
	reported := result.Failure{Message: p.message, Detail: cmp.Or(p.detail, p.log.String())}
	return reported.Or(result.Failure{Message: "not ok"})
}

// A description is the text of a point, taken apart.
type description struct {
	title      string
	skip, todo bool
	duration   time.Duration
}

var (
	directive = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:^|\s)#\s*(?:(skip)|todo\b)`) })
	timing    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)# time=(\S*)`) })
	escapes   = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\#`, "#", `\\`, `\`) })
)

// describe takes apart the text of the point at a position, which counts from 1.
// A point with no title is named after its position.
func (p *point) describe(position int) description {
	var desc description
	text := p.text
	if strings.Contains(text, "#") { // Most points have no directive, and need no regular expression.
		text, desc.duration = cutTiming(text)
		text, desc.skip, desc.todo = cutDirective(text)
	}

	text = strings.TrimPrefix(text+" ", "- ")
	desc.title = cmp.Or(scan.Clip(escapes().Replace(text)), "#"+strconv.Itoa(position))
	return desc
}

// cutTiming takes a "# time=12ms" out of a point's text.
func cutTiming(text string) (rest string, took time.Duration) {
	m := timing().FindStringSubmatchIndex(text)
	if m == nil {
		return text, 0
	}
	return text[:m[0]] + text[m[1]:], parseDuration(text[m[2]:m[3]])
}

// cutDirective takes a SKIP or TODO, and the reason after it, off the end of a point's text.
func cutDirective(text string) (rest string, skip, todo bool) {
	m := directive().FindStringSubmatchIndex(text)
	if m == nil {
		return text, false, false
	}
	skip = m[2] >= 0 // The pattern's one group is the word "skip".
	return text[:m[0]], skip, !skip
}

// parseDuration reads a time with its unit. What it cannot read is 0.
func parseDuration(s string) time.Duration {
	d, _ := time.ParseDuration(s)
	return max(d, 0)
}

// outcome follows Perl's harness: TODO forgives a failure, and SKIP does not.
func (p *point) outcome(desc description) result.Outcome {
	switch {
	case desc.todo || desc.skip && p.ok:
		return result.Skipped
	case p.ok:
		return result.Passed
	}
	return result.Failed
}
