package triage

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
)

// A FailureKind is what a failure's text says went wrong.
type FailureKind string

// The kinds, from the one that says most of the product.
const (
	DataRace   FailureKind = "data-race"
	WrongValue FailureKind = "wrong-value"
	Late       FailureKind = "late"
	OtherError FailureKind = "other"
)

// A Lead is a failure for a person to follow up.
type Lead struct {
	Kind     FailureKind `json:"kind" enum:"data-race,wrong-value,late,other"`
	Message  string      `json:"message"`
	Open     []string    `json:"open" doc:"Its trace or log"`
	Question string      `json:"question"`
}

var questions = map[FailureKind]string{
	DataRace:   "Which two accesses does it name, and what should have put them in order?",
	WrongValue: "Who wrote that value last, and could a user have seen it too?",
	Late:       "Did what the test waited for come just after it gave up, or never?",
	OtherError: "What did the failing step take for granted, and what could have changed that?",
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + expression) })
}

var (
	racing = pattern(`data race|race detected|concurrent map|ConcurrentModification|changed size during iteration`)
	// The others of those are as often a plain bug, of one thread.
	detected = pattern(`WARNING: DATA RACE|race detected during|concurrent map`)
	// A timeout's message often has "expected" in it too, so this is asked first.
	late  = pattern(`\btim(ed|e)[ -]?out|Timeout(Error|Exception)|deadline|never (satisfied|became|arrived|came)|\b(not ready|too (late|slow)|waiting for|took too|did not (finish|arrive|complete))`)
	wrong = pattern(`assert|expect|\bgot\b|\bwant|\breceived\b|mismatch|\bwrong\b|!=|not equal|should (be|equal|have)`)
	// frame is a line of a stack, where names such as listOnTimeout and assertEquals say nothing of the failure.
	frame = pattern(`(?m)^\s*(at |File "|# \S+:\d+).*$`)
)

func kindOf(failures []result.Failure) FailureKind {
	var all, messages strings.Builder
	for _, f := range failures {
		all.WriteString(f.Account() + "\n")
		if messages.WriteString(f.Message + "\n"); f.Message == "" || !f.QuotesSource && !frame().MatchString(f.Detail) {
			messages.WriteString(f.Detail + "\n")
		}
	}
	switch text := frame().ReplaceAllString(messages.String(), ""); {
	case racing().MatchString(all.String()):
		return DataRace
	case late().MatchString(text):
		return Late
	case wrong().MatchString(text):
		return WrongValue
	}
	return OtherError
}

// raceDetected reports whether a runtime has caught two threads at it.
func (b *bench) raceDetected() bool {
	return slices.ContainsFunc(b.failures[DataRace], func(o Observation) bool {
		return slices.ContainsFunc(o.Failures, func(f result.Failure) bool { return detected().MatchString(f.Account()) })
	})
}

// NeedsRaceFlag reports whether the note's failure shows only under "go test -race".
func (n *Note) NeedsRaceFlag() bool {
	return n.Test.Style == result.StyleGo && n.Failure.Kind == DataRace && !strings.Contains(n.Failure.Message, "concurrent map")
}

// lead returns the most telling of the failures so far, or else the one that history has.
func (b *bench) lead(s Sightings) Lead {
	o := Observation{Failures: s.Failures, Files: s.Files}
	for _, kind := range []FailureKind{OtherError, Late, WrongValue, DataRace} {
		if seen := b.failures[kind]; len(seen) > 0 {
			o = seen[0]
		}
	}
	if len(o.Failures)+len(o.Files) == 0 {
		return Lead{}
	}
	l := Lead{Kind: kindOf(o.Failures), Open: slices.Clone(o.Files)}
	if l.Question = questions[l.Kind]; len(o.Failures) > 0 {
		const longest = 4000
		text := []rune(o.Failures[0].Account())
		l.Message = string(text[:min(len(text), longest)])
	}
	return l
}
