package result

import "strings"

// A Failure is one thing that went wrong in an attempt.
type Failure struct {
	Message string `json:"message,omitempty"` // what went wrong, usually in a line or two
	Detail  string `json:"detail,omitempty"`  // stack trace or output
	// QuotesSource marks a Detail that lists the test's code. A pattern would
	// match assertions there that did not fail, so guards leave it unread.
	QuotesSource bool `json:"quotesSource,omitzero"`
	// Guards says of each pattern that was tried before secrets were stripped whether the raw text matched it.
	Guards map[string]bool `json:"guards,omitempty"`
}

// Or returns the failure, or another if it says nothing.
func (f Failure) Or(other Failure) Failure {
	if f.Message == "" && f.Detail == "" {
		return other
	}
	return f
}

// NoteGuard keeps whether the failure's raw text matched a pattern.
func (f *Failure) NoteGuard(pattern string, matched bool) {
	if f.Guards == nil {
		f.Guards = map[string]bool{}
	}
	f.Guards[pattern] = matched
}

// Text returns all that is known of the failure, without saying anything twice.
func (f Failure) Text() string {
	if strings.Contains(f.Detail, f.Message) {
		return f.Detail
	}
	return strings.TrimSpace(f.Message + "\n" + f.Detail)
}

// Account returns what went wrong, without any listing of the source.
func (f Failure) Account() string {
	if f.QuotesSource && f.Message != "" {
		return f.Message
	}
	return f.Text()
}

// A failure that is kept out of a verdict is written to reports with one of
// these notes before its message, so that the truth can be read back.
const (
	MutedNote = "Quarantined failure"
	HeldNote  = "Failure held for retry"
)

// CutMuted returns the message that follows such a note, if text starts with one.
func CutMuted(text string) (message string, ok bool) {
	for _, note := range []string{MutedNote, HeldNote} {
		if rest, ok := strings.CutPrefix(text, note); ok {
			return strings.TrimLeft(rest, ": "), true
		}
	}
	return "", false
}
