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

// lazyRegexp compiles a pattern when it is first needed, which most commands never do.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// wordWithDigit matches what is likely to vary: an address, a number or a random name. It becomes "#".
	wordWithDigit = lazyRegexp(`0[xX][0-9a-fA-F]+|[A-Za-z]*[0-9][A-Za-z0-9]*`)
	// joinedNumbers matches what is then left of a time, a version or a UUID.
	joinedNumbers = lazyRegexp(`#([-.:]#)+`)
	// goLine matches the start of a message of a Go test's. go test prints what a test
	// logs and what fails it alike, and testify puts its message on a line of its own.
	goLine = lazyRegexp(`^\s*([\w./-]+\.go:\d+:|Error: +\t|panic: )`)
	// bareAssertion matches a signature that says nothing of its cause.
	bareAssertion = lazyRegexp(`(?i)^([\w.:]*(error|failure|exception): ?)?(assert|expect|(test )?failed$|$)`)
)

// These bound a signature.
const (
	mostSignatureLines = 10
	mostRunesInLine    = 200
)

// Sign returns a message's signature. The first line of a Go test's may only be a log, so each of its distinct lines counts.
func Sign(message string) Signature {
	first, rest, _ := strings.Cut(strings.TrimSpace(Plain(message)), "\n")
	lines := []string{withoutWhatVaries(first)}
	if !goLine().MatchString(first) {
		return Signature(lines[0])
	}

	for line := range strings.Lines(rest) {
		if !goLine().MatchString(line) {
			continue
		}
		line = withoutWhatVaries(line)
		if slices.Contains(lines, line) {
			continue
		}
		// The last line is the likeliest to be the failure, so it always gets a place.
		kept := min(len(lines), mostSignatureLines-1)
		lines = append(lines[:kept], line)
	}
	return Signature(strings.Join(lines, " | "))
}

func withoutWhatVaries(line string) string {
	line = wordWithDigit().ReplaceAllLiteralString(line, "#")
	line = joinedNumbers().ReplaceAllLiteralString(line, "#")
	line = strings.Join(strings.Fields(line), " ")
	runes := []rune(line)
	return string(runes[:min(len(runes), mostRunesInLine)])
}

// Signatures returns the distinct signatures of the result's failures, in order. A failure with no text has the empty one.
func (r *Result) Signatures() []Signature {
	var all []Signature
	for _, failure := range r.Failures() {
		if signature := Sign(failure.Account()); !slices.Contains(all, signature) {
			all = append(all, signature)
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
// reads the same in tests that have nothing in common, so it stands only for its own test.
func (s Signature) Cause(testID string) string {
	if bareAssertion().MatchString(string(s)) {
		s += Signature("\n" + testID)
	}
	return s.ID()
}
