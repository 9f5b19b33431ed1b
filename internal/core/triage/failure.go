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

// The kinds of failure.
const (
	DataRace   FailureKind = "data-race"   // Two threads touched the same data.
	WrongValue FailureKind = "wrong-value" // An assertion saw a value that it did not expect.
	Late       FailureKind = "late"        // The test gave up waiting for something.
	OtherError FailureKind = "other"
)

// kindsMostTellingFirst orders the kinds by how much they say about the product.
var kindsMostTellingFirst = []FailureKind{DataRace, WrongValue, Late, OtherError}

// A Lead is a failure for a person to follow up.
type Lead struct {
	Kind     FailureKind `json:"kind" enum:"data-race,wrong-value,late,other"`
	Message  string      `json:"message"`
	Open     []string    `json:"open" doc:"The files to open: the failure's trace or log"`
	Question string      `json:"question"`
}

// questions holds what to ask of each kind of failure, when reading its trace.
var questions = map[FailureKind]string{
	DataRace:   "Which two accesses does it name, and what should have put them in order?",
	WrongValue: "Who wrote that value last, and could a user have seen it too?",
	Late:       "Did what the test waited for come just after it gave up, or never?",
	OtherError: "What did the failing step take for granted, and what could have changed that?",
}

// longestLeadMessage is the most characters of a failure that a lead keeps.
const longestLeadMessage = 4000

// lazyPattern returns a pattern that ignores case. It is compiled on first use, since most commands never need it.
func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + expression) })
}

var (
	// raceText matches any sign of a data race.
	raceText = lazyPattern(`data race|race detected|concurrent map|ConcurrentModification|changed size during iteration`)
	// raceDetectorText matches only the signs that prove a race. The others are as often a plain bug in one thread.
	raceDetectorText = lazyPattern(`WARNING: DATA RACE|race detected during|concurrent map`)
	// timeoutText matches a test that gave up waiting.
	timeoutText = lazyPattern(`\btim(ed|e)[ -]?out|Timeout(Error|Exception)|deadline|never (satisfied|became|arrived|came)|` +
		`\b(not ready|too (late|slow)|waiting for|took too|did not (finish|arrive|complete))`)
	// assertionText matches an assertion that failed.
	assertionText = lazyPattern(`assert|expect|\bgot\b|\bwant|\breceived\b|mismatch|\bwrong\b|!=|not equal|` +
		`should (be|equal|have)`)
	// stackFrame matches a line of a stack trace.
	stackFrame = lazyPattern(`(?m)^\s*(at |File "|# \S+:\d+).*$`)
)

// kindOf reads from the text of a trial's failures what went wrong.
func kindOf(failures []result.Failure) FailureKind {
	if raceText().MatchString(textOf(failures)) {
		return DataRace
	}

	// A timeout's message often has "expected" in it too, so timeouts are looked for first.
	messages := messagesOf(failures)
	switch {
	case timeoutText().MatchString(messages):
		return Late
	case assertionText().MatchString(messages):
		return WrongValue
	default:
		return OtherError
	}
}

// messagesOf returns what some failures say in words. It leaves out listings of source and stack traces,
// where names such as listOnTimeout and assertEquals say nothing about the failure.
func messagesOf(failures []result.Failure) string {
	var text strings.Builder
	for _, failure := range failures {
		text.WriteString(failure.Message + "\n")

		detailIsCode := failure.QuotesSource || stackFrame().MatchString(failure.Detail)
		if failure.Message == "" || !detailIsCode {
			text.WriteString(failure.Detail + "\n")
		}
	}
	return stackFrame().ReplaceAllString(text.String(), "")
}

// textOf returns all the text of some failures.
func textOf(failures []result.Failure) string {
	var text strings.Builder
	for _, failure := range failures {
		text.WriteString(failure.Account() + "\n")
	}
	return text.String()
}

// A failureLog holds one failed trial of each kind.
type failureLog map[FailureKind]Observation

// add keeps a failed trial if it is the first of its kind, or the first in which a race was detected.
func (l failureLog) add(observed Observation) {
	kind := kindOf(observed.Failures)
	_, hasKind := l[kind]
	if !hasKind || kind == DataRace && !l.raceDetected() {
		l[kind] = Observation{Outcome: result.Failed, Failures: observed.Failures, Files: observed.Files}
	}
}

// raceDetected reports whether a runtime's race detector has caught a race.
func (l failureLog) raceDetected() bool {
	observed, found := l[DataRace]
	return found && raceDetectorText().MatchString(textOf(observed.Failures))
}

// lead returns the most telling failure, or an empty lead if there is none.
func (l failureLog) lead() Lead {
	for _, kind := range kindsMostTellingFirst {
		if observed, found := l[kind]; found {
			return newLead(observed.Failures, observed.Files)
		}
	}
	return Lead{}
}

// LeadOf makes a lead from the failures of one run that left no files.
func LeadOf(failures []result.Failure) Lead {
	return newLead(failures, nil)
}

// newLead makes a lead from the failures of one run and the files that they left. With neither, the lead is empty.
func newLead(failures []result.Failure, files []string) Lead {
	if len(failures) == 0 && len(files) == 0 {
		return Lead{}
	}

	kind := kindOf(failures)
	lead := Lead{Kind: kind, Open: slices.Clone(files), Question: questions[kind]}
	if len(failures) > 0 {
		text := []rune(failures[0].Account())
		lead.Message = string(text[:min(len(text), longestLeadMessage)])
	}
	return lead
}

// NeedsRaceFlag reports whether the note's failure shows only under "go test -race".
// Go's runtime reports the concurrent use of a map without that flag.
func (n *Note) NeedsRaceFlag() bool {
	if slices.ContainsFunc(n.Findings, func(f Finding) bool { return f.Conditions.Race }) {
		return false // Its conditions turn the detector on.
	}
	isGoRace := n.Test.Style == result.StyleGo && n.Failure.Kind == DataRace
	return isGoRace && !strings.Contains(n.Failure.Message, "concurrent map")
}
