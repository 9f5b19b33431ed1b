// Package render writes a verdict for a terminal, as JSON, and as JUnit XML.
package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/rule"

	"al.essio.dev/pkg/shellescape"
)

// Options say how a verdict is shown.
type Options struct {
	Color bool
	// ManifestFlags are the flags that another command needs to find the same manifest.
	ManifestFlags []string
}

// quarantineCommand returns the command that adds an entry, with what only a person can know left in capitals.
func (o Options) quarantineCommand(s rule.Selector) string {
	args := append([]string{"sickbay", "manifest", "add", s.Test, "--scope", s.Scope}, o.ManifestFlags...)
	return shellescape.QuoteCommand(args) + " --owner OWNER --issue ISSUE --reason REASON"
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

// flaky returns the tests that passed only on a retry.
func flaky(v gate.Verdict) (results []*result.Result) {
	for _, r := range v.Results {
		if r.Outcome == result.Flaky {
			results = append(results, r)
		}
	}
	return results
}

// troubled reports whether an attempt failed in a session, so that someone may want to replay it.
func troubled(s result.Session) bool {
	for _, results := range s.Order {
		if slices.ContainsFunc(results, func(r *result.Result) bool { return r.Outcome == result.Failed || r.Outcome == result.Flaky }) {
			return true
		}
	}
	return false
}

// Count returns a number with its noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
