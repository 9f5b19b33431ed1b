package cargo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/job/process"
)

// The flags of "nextest run" that "nextest list" refuses: those with no value, and those with one.
var (
	runSwitches = []string{
		"--fail-fast", "--ff", "--no-fail-fast", "--nff", "--no-capture", "--nocapture",
		"--no-output-indent", "--hide-progress-bar", "--no-input-handler",
	}
	runOptions = []string{
		"-R", "--rerun", "-j", "--test-threads", "--jobs", "--retries", "--flaky-result", "--max-fail", "--debugger", "--tracer",
		"--no-tests", "--stress-count", "--stress-duration", "--failure-output", "--success-output", "--status-level",
		"--final-status-level", "--show-progress", "--max-progress-running", "--message-format", "--message-format-version",
	}
)

// A nextestListing is what "nextest list" prints as JSON.
type nextestListing struct {
	Binaries map[string]struct {
		Tests map[string]struct {
			Filter struct{ Status string } `json:"filter-match"`
		} `json:"testcases"`
	} `json:"rust-suites"`
}

// list returns the tests that a command would run, by binary and then by name. It builds them, and says so on stderr.
func (n *nextestRun) list(ctx context.Context, c command, stderr io.Writer) (tests []*test, exitCode int, err error) {
	c.verb = []string{"nextest", "list"}
	c.options = c.options.without(runSwitches...).withoutValued(runOptions...).withoutValued("--cargo-message-format")
	if c.options.value("--extract-to") != "" { // The listing and the run both unpack the archive.
		c.options = c.options.withoutValued("--extract-to").without("--extract-overwrite")
	}
	c.options = c.options.with("--message-format=json")
	c.harness = c.harness.without("--no-capture", "--nocapture")

	var output bytes.Buffer
	lister := n.Launch(c.words()...)
	lister.Stdin = nil
	lister.Stdout = &output
	lister.Stderr = stderr
	if exitCode, err = process.Run(ctx, lister); err != nil || exitCode != 0 {
		return nil, exitCode, err
	}

	var listing nextestListing
	if err := json.Unmarshal(output.Bytes(), &listing); err != nil {
		return nil, 0, fmt.Errorf("reading nextest's list of tests: %w", err)
	}
	for _, binary := range slices.Sorted(maps.Keys(listing.Binaries)) {
		cases := listing.Binaries[binary].Tests
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			if cases[name].Filter.Status == "matches" {
				tests = append(tests, newTest(binary, name))
			}
		}
	}
	return tests, 0, nil
}

var filtersetFlags = []string{"-E", "--filterset", "--filter-expr"}

// withFilterset narrows a command's tests to those of a filterset. Several -E flags would make a union.
func withFilterset(options words, filterset string) words {
	own, options := options.cut(filtersetFlags...)
	if len(own) > 0 {
		filterset = "((" + strings.Join(own, ") | (") + ")) & (" + filterset + ")"
	}
	return options.with("-E", filterset)
}

// filtersetFor returns the shorter of two filtersets that keep the wanted tests and none of the unwanted.
func filtersetFor(wanted, unwanted []*test) string {
	keeping := filtersetOf(wanted, wholeBinaries(wanted, unwanted))
	dropping := "not (" + filtersetOf(unwanted, wholeBinaries(unwanted, wanted)) + ")"
	if len(keeping) < len(dropping) {
		return keeping
	}
	return dropping
}

// wholeBinaries returns the scopes of some tests in which there are none of some others.
func wholeBinaries(some, others []*test) map[string]bool {
	whole := map[string]bool{}
	for _, one := range some {
		whole[one.Scope] = true
	}
	for _, other := range others {
		delete(whole, other.Scope)
	}
	return whole
}

// filtersetOf returns the filterset of some tests. It names no tests of a binary that is to be taken whole.
func filtersetOf(tests []*test, whole map[string]bool) string {
	byBinary := map[string][]string{}
	for _, one := range tests {
		byBinary[one.Scope] = append(byBinary[one.Scope], "test(="+asLiteral(one.name)+")")
	}

	var sets []string
	for _, binary := range slices.Sorted(maps.Keys(byBinary)) {
		set := "binary_id(=" + asLiteral(binary) + ")"
		if !whole[binary] {
			set += " & (" + strings.Join(byBinary[binary], " | ") + ")"
		}
		sets = append(sets, set)
	}
	return strings.Join(sets, " | ")
}

// asLiteral escapes all that a filterset could take for its own syntax.
func asLiteral(text string) string {
	var escaped strings.Builder
	for _, letter := range text {
		if unicode.IsLetter(letter) || unicode.IsDigit(letter) || strings.ContainsRune("_-:/.", letter) {
			escaped.WriteRune(letter)
		} else {
			fmt.Fprintf(&escaped, `\u{%x}`, letter)
		}
	}
	return escaped.String()
}
