//go:build unix

package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// A guidePage is a page of docs/guides, cut into the commands of its console blocks.
type guidePage struct {
	steps []guideStep
	after string // The text that follows the last command's output.
}

// A guideStep is one command of a guide.
type guideStep struct {
	before  string // The text since the previous command's output.
	typed   string // The command as the page shows it, with its prompts.
	command string // The command as a shell takes it.
	output  string
}

// parseGuide reads a page. In a console block, "$ " starts a command, ">" continues it, and all else is its output.
func parseGuide(text string) (guidePage, error) {
	var page guidePage
	var prose strings.Builder
	var step *guideStep // The command that is being read, if the block has had one.
	language := ""      // The language of the code block that is being read, if any.

	for line := range strings.Lines(text) {
		fenceLanguage, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		opensBlock := isFence && language == ""

		switch {
		case opensBlock && (fenceLanguage == "" || fenceLanguage == "text"):
			return guidePage{}, errors.New("a guide shows output only in console blocks, which are played")
		case isFence:
			language = fenceLanguage
			step = nil
			prose.WriteString(line)
		case language != "console":
			prose.WriteString(line)
		case strings.HasPrefix(line, "$ "):
			page.steps = append(page.steps, guideStep{before: prose.String(), typed: line, command: line[len("$ "):]})
			step = &page.steps[len(page.steps)-1]
			prose.Reset()
		case step == nil:
			return guidePage{}, fmt.Errorf("no command printed %q", line)
		case strings.HasPrefix(line, ">") && step.output == "":
			step.typed += line
			step.command += strings.TrimPrefix(line[len(">"):], " ")
		default:
			step.output += line
		}
	}

	if len(page.steps) == 0 {
		return guidePage{}, errors.New("the guide has no console block, so nothing in it is checked")
	}
	page.after = prose.String()
	return page, nil
}

// String returns the page's text.
func (p guidePage) String() string {
	var text strings.Builder
	for _, step := range p.steps {
		text.WriteString(step.before + step.typed + step.output)
	}
	return text.String() + p.after
}

// guideWildcards are all that may differ between a guide's output and the real one. They are applied in order.
var guideWildcards = []struct {
	name    string
	pattern *regexp.Regexp
}{
	// A guide may leave a secret out.
	{name: "<token>", pattern: regexp.MustCompile(`\b(sickbay_|code=)(\w{20,}|…)`)},
	// A run or a triage outside CI.
	{name: "<id>", pattern: regexp.MustCompile(`\b\d{8}-\d{6}-[0-9a-f]{4,}\b`)},
	// A commit, test, rule or token.
	{name: "<id>", pattern: regexp.MustCompile(`\b[0-9a-f]{7,}\b`)},
	{name: "<time>", pattern: regexp.MustCompile(`\b\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?`)},
	{name: "<duration>", pattern: regexp.MustCompile(`\b(\d+(\.\d+)?(ns|µs|ms|s|m|h))+\b`)},
}

// sameOutput reports whether two outputs differ only in IDs, times and durations, and in the spaces that pad a
// table's columns around them.
func sameOutput(shown, printed string) bool {
	return withWildcards(shown) == withWildcards(printed)
}

func withWildcards(output string) string {
	for _, wildcard := range guideWildcards {
		output = wildcard.pattern.ReplaceAllString(output, wildcard.name)
	}

	var text strings.Builder
	for line := range strings.Lines(output) {
		text.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
	}
	return text.String()
}

func TestParseGuide(t *testing.T) {
	const text = "# A guide\n\n```sh\n$ not played\n```\n\n```console\n$ cat <<END\n> a\n> END\na\n> b\n$ true\n```\n\nThe end.\n"
	page, err := parseGuide(text)
	if err != nil || len(page.steps) != 2 {
		t.Fatalf("got %+v, %v; want two commands", page, err)
	}
	if first := page.steps[0]; first.command != "cat <<END\na\nEND\n" || first.output != "a\n> b\n" {
		t.Errorf("the first command is %+v", first)
	}
	if page.String() != text {
		t.Errorf("the page is written back as %q", page.String())
	}

	for name, refused := range map[string]string{
		"nothing to play":           "# A guide\n\n```sh\nsickbay tests\n```\n",
		"output with no command":    "```console\nsickbay: passed\n$ true\n```\n",
		"output that is not played": "```console\n$ true\n```\n\n```text\nsickbay: passed\n```\n",
	} {
		if _, err := parseGuide(refused); err == nil {
			t.Errorf("a guide with %s was accepted", name)
		}
	}
}

func TestSameOutput(t *testing.T) {
	for _, c := range []struct {
		shown, printed string
		same           bool
	}{
		{shown: "rule q-4f1c09b2e7aa on 7b2a5a3\n", printed: "rule q-0123456789ab on 1234567\n", same: true},
		{shown: "ok  0.003s  2027-01-02 12:00\n", printed: "ok  1m5s    2031-12-31 23:59\n", same: true},
		{shown: "3 tests: 3 passed\n", printed: "3 tests: 2 passed\n", same: false},
		{shown: "sickbay: passed\n", printed: "sickbay: passed\nwarning: no tests\n", same: false},
		{shown: "a\nb\n", printed: "b\na\n", same: false},
		{shown: "", printed: "anything\n", same: false},
	} {
		if got := sameOutput(c.shown, c.printed); got != c.same {
			t.Errorf("sameOutput(%q, %q) = %v", c.shown, c.printed, got)
		}
	}
}
