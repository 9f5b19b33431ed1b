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
	rest, not := strings.CutPrefix(line, "not ")
	rest, found := strings.CutPrefix(rest, "ok")
	if !found || rest != "" && rest[0] != ' ' && rest[0] != '\t' {
		return nil
	}
	p := &point{ok: !not, text: strings.TrimSpace(rest)}
	if word := p.text[:strings.IndexAny(p.text+" ", " \t")]; isNumber(word) {
		p.number, p.text = word, strings.TrimSpace(p.text[len(word):])
	}
	return p
}

// explain adds a line to what is known of a failure that has no YAML block.
func (p *point) explain(line string) {
	if !p.ok && p.detail == "" {
		p.log.Add(line + "\n")
	}
}

func (p *point) failure() result.Failure {
	said := result.Failure{Message: p.message, Detail: cmp.Or(p.detail, p.log.String())}
	return said.Or(result.Failure{Message: "not ok"})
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

// describe reads the text of the point at a position, which counts from 1.
func (p *point) describe(position int) (desc description) {
	text := p.text
	if strings.Contains(text, "#") {
		if m := timing().FindStringSubmatchIndex(text); m != nil {
			desc.duration = duration(text[m[2]:m[3]])
			text = text[:m[0]] + text[m[1]:]
		}
		if m := directive().FindStringSubmatchIndex(text); m != nil {
			text, desc.skip, desc.todo = text[:m[0]], m[2] >= 0, m[2] < 0
		}
	}
	text = strings.TrimPrefix(text+" ", "- ")
	desc.title = cmp.Or(scan.Clip(escapes().Replace(text)), "#"+strconv.Itoa(position))
	return desc
}

// duration reads a time with its unit. What it cannot read is 0.
func duration(s string) time.Duration {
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
