package result

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Signature is a failure's first line without what varies from one failure of a cause to the next, such as ports and times.
type Signature string

var (
	varying = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`0[xX][0-9a-fA-F]+|[A-Za-z]*[0-9][A-Za-z0-9]*`) })
	joined  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#([-.:]#)+`) })
	// go test prints what a test logs and what fails it alike, and testify puts its message on a line of its own.
	goLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*([\w./-]+\.go:\d+:|Error: +\t|panic: )`) })
	bare   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^([\w.:]*(error|failure|exception): ?)?(assert|expect|(test )?failed$|$)`)
	})
)

// Sign returns a message's signature. The first line of a Go test's may only be a log, so each of its distinct lines counts.
func Sign(message string) Signature {
	first, rest, _ := strings.Cut(strings.TrimSpace(Plain(message)), "\n")
	lines := []string{steady(first)}
	if goLine().MatchString(first) {
		const most = 10
		for line := range strings.Lines(rest) {
			if goLine().MatchString(line) && !slices.Contains(lines, steady(line)) {
				lines = append(lines[:min(len(lines), most-1)], steady(line)) // the last is the likeliest to be the failure
			}
		}
	}
	return Signature(strings.Join(lines, " | "))
}

func steady(line string) string {
	line = joined().ReplaceAllLiteralString(varying().ReplaceAllLiteralString(line, "#"), "#")
	runes := []rune(strings.Join(strings.Fields(line), " "))
	return string(runes[:min(len(runes), 200)])
}

// Signatures returns the distinct ones of the result's failures, in order. A failure with no text has the empty one.
func (r *Result) Signatures() (all []Signature) {
	for _, f := range r.Failures() {
		if s := Sign(f.Account()); !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	if all == nil {
		return []Signature{""}
	}
	return all
}

// ID returns a key for the signature. It is stored, so a change to Sign needs a new prefix.
func (s Signature) ID() string { return fmt.Sprintf("s1-%.6x", sha256.Sum256([]byte(s))) }

// Cause returns a key that the failures of one cause share, across tests. A bare assertion
// reads the same in tests that have nothing in common, so it stands only for its own.
func (s Signature) Cause(testID string) string {
	if bare().MatchString(string(s)) {
		s += Signature("\n" + testID)
	}
	return s.ID()
}
