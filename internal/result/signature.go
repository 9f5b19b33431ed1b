package result

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// A Signature is a failure's first line without what varies from one failure of a cause to the next, such as ports and times.
type Signature string

var (
	colors  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*m`) })
	varying = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`0[xX][0-9a-fA-F]+|[A-Za-z]*[0-9][A-Za-z0-9]*`) })
	joined  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#([-.:]#)+`) })
	bare    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^([\w.:]*(error|failure|exception): ?)?(assert|expect|(test )?failed$|$)`)
	})
)

// Sign returns a message's signature.
func Sign(message string) Signature {
	line, _, _ := strings.Cut(strings.TrimSpace(colors().ReplaceAllLiteralString(message, "")), "\n")
	line = joined().ReplaceAllLiteralString(varying().ReplaceAllLiteralString(line, "#"), "#")
	runes := []rune(strings.Join(strings.Fields(line), " "))
	return Signature(runes[:min(len(runes), 200)])
}

// Signature returns that of the result's first failure.
func (r *Result) Signature() Signature {
	if failures := r.Failures(); len(failures) > 0 {
		return Sign(failures[0].Account())
	}
	return ""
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
