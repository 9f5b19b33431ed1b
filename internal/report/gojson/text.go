package gojson

import (
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// This file tells what the lines of a Go test's output are. They reach sickbay through JUnit reports as well.

// logPlace returns the "file.go:12" that starts a line from t.Log or t.Error, or "".
func logPlace(line string) string {
	text := strings.TrimLeft(line, " \t")
	isIndented := len(text) < len(line)
	if !isIndented {
		return ""
	}

	// The lines of a stack name places too, but have no colon after them.
	place, _, hasColon := strings.Cut(strings.TrimRight(text, "\r\n")+" ", ": ")
	_, lineNumber, isGoFile := strings.Cut(place, ".go:")
	if !hasColon || !isGoFile || scan.Count(lineNumber) == 0 {
		return ""
	}
	return place
}

// IsLog reports whether a line starts a message from t.Log or t.Error.
func IsLog(line string) bool { return logPlace(line) != "" }

var framePrefixes = []string{
	"=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "=== ATTR ", "=== ARTIFACTS ",
	"--- PASS: ", "--- FAIL: ", "--- SKIP: ",
}

// IsFrame reports whether a line only says that a test starts, goes on or ends.
func IsFrame(line string) bool {
	line = strings.TrimLeft(line, " ")
	for _, prefix := range framePrefixes {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

// WithoutFrames returns a test's output without the lines that IsFrame accepts.
func WithoutFrames(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if !IsFrame(line) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

// MarkParent marks a failed test as having a failed subtest. Its output remains
// a possible failure of its own only if some came from t.Log or t.Error.
func MarkParent(r *result.Result) {
	r.BySubtests = true
	for i, a := range r.Attempts {
		if !Logged(a.Failures) {
			r.Attempts[i].Failures = nil
		}
	}
}

// Logged reports whether some of a test's output came from t.Log or t.Error.
func Logged(failures []result.Failure) bool {
	for _, f := range failures {
		output := " " + f.Detail // The first line lost its indent when the detail was trimmed.
		for line := range strings.Lines(output) {
			if IsLog(line) {
				return true
			}
		}
	}
	return false
}
