// Package wording has the phrases that the command line, the dashboard and the tools for agents share.
package wording

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"sickbay/internal/core/rule"
)

func IfSo(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}

func Join(words []string) string { return strings.Join(words, ", ") }

// These bound an excerpt.
const (
	mostDetailLines = 12
	mostLineLength  = 300
)

// ExcerptLines returns the first and last lines of a runner's message.
func ExcerptLines(detail string) (lines []string) {
	for line := range strings.Lines(detail) {
		if line = strings.TrimRight(line, " \t\r\n"); len(line) > mostLineLength {
			line = strings.ToValidUTF8(line[:mostLineLength], "") + "…"
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	if n := len(lines) - mostDetailLines; n > 1 {
		const first = mostDetailLines * 2 / 3
		return slices.Replace(lines, first, first+n, fmt.Sprintf("… %d more lines", n))
	}
	return lines
}

// Line returns text from a report or manifest so that it stays one line of
// plain text: it cannot steer a terminal, or give a CI system a command.
func Line(text string) string {
	var b strings.Builder
	for _, c := range text {
		if c != '\t' && (unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			b.WriteRune(c)
		}
	}
	// Azure Pipelines and GitHub Actions obey these anywhere in a line.
	return strings.NewReplacer("##vso[", `#\#vso[`, "##[", `#\#[`).Replace(b.String())
}

// Count returns a number with its noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// RemoveCommand returns the command that takes an entry out of the manifest. The flags are added to it.
func RemoveCommand(q *rule.Rule, flags ...string) string {
	args := []string{"sickbay", "manifest", "remove", q.String()}
	if q.Scope != "" {
		args = append(args, "--scope", q.Scope)
	}
	return shellescape.QuoteCommand(append(args, flags...))
}
