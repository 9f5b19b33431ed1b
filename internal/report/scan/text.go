package scan

import (
	"strings"
	"sync"
	"unicode/utf8"

	"sickbay/internal/core/result"
)

// halfText is how much is kept of each end of a message that is too long.
const halfText = MaxText / 2

// A Text gathers a message of any length and keeps its start and its end,
// where runners put what matters. The zero value is empty.
type Text struct {
	kept          []byte
	middleDropped bool
}

// Add appends to the message.
func (t *Text) Add(s string) {
	t.kept = append(t.kept, s...)
	// The text may grow past its limit for a while, so that adding stays linear.
	if len(t.kept) > 2*MaxText {
		t.dropMiddle()
	}
}

func (t *Text) dropMiddle() {
	t.kept = append(t.kept[:halfText], t.kept[len(t.kept)-halfText:]...)
	t.middleDropped = true
}

// String returns the message as plain, valid UTF-8, without blank space around it.
func (t *Text) String() string {
	if len(t.kept) > MaxText {
		t.dropMiddle()
	}
	s := string(t.kept)
	if t.middleDropped {
		// The cut may have gone through a character.
		s = strings.ToValidUTF8(s[:halfText], "") + "\n[…]\n" + strings.ToValidUTF8(s[halfText:], "")
	}
	return strings.TrimSpace(result.Plain(validUTF8(s)))
}

// A SharedText is a Text that several streams can write to at once.
type SharedText struct {
	mu   sync.Mutex
	text Text
}

func (s *SharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text.Add(string(p))
	return len(p), nil
}

// String returns the message, once the writers are done.
func (s *SharedText) String() string { return s.text.String() }

// Clip returns a message within the limit of MaxText.
func Clip(s string) string {
	var t Text
	t.Add(s)
	return t.String()
}

// validUTF8 replaces the bytes of s that are not UTF-8.
func validUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}
