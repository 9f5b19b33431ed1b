package store

import (
	"encoding/binary"
	"math"
	"slices"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// A Span is results of a part whose cases are consecutive and whose states are equal.
// Nearly all results are passes of the cases that the last run had, so a part has few spans.
type Span struct {
	// From and To bound the cases' numbers, with To left out.
	From, To int
	// Position is that of the span's first result among all the part's results.
	Position int
	ResultState
}

// Len returns how many results the span has.
func (s *Span) Len() int { return s.To - s.From }

// PositionOf returns the position, among the part's results, of the span's result for a case.
func (s *Span) PositionOf(number int) int { return s.Position + number - s.From }

// A ResultState is all of a result that fits in a span.
type ResultState struct {
	Outcome                 result.Outcome
	Cached, Apart, Withheld bool
	// Detailed means that the part's body has the result's attempts.
	Detailed bool
	// Rule is the source of the rule that applied, if one did.
	Rule string
}

// Ran reports whether the test was really executed.
func (s ResultState) Ran() bool { return s.Outcome != result.Skipped && !s.Cached }

// FailedAnAttempt reports whether the test failed, or passed only on a retry.
func (s ResultState) FailedAnAttempt() bool {
	return s.Outcome == result.Failed || s.Outcome == result.Flaky
}

// PassedApart reports whether the test simply passed, away from its suite. That is no evidence of its health.
func (s ResultState) PassedApart() bool { return s.Outcome == result.Passed && s.Apart }

func stateOf(r *partfile.Result) ResultState {
	return ResultState{
		Outcome:  r.Outcome,
		Cached:   r.Cached,
		Apart:    r.Apart,
		Withheld: r.Withheld,
		Detailed: r.Detail != nil,
		Rule:     r.Rule,
	}
}

// extendSpans adds results to the last of some spans if they continue it, and else in a span of their own.
// It sets no position, since positions are not stored.
func extendSpans(spans []Span, from, to int, state ResultState) []Span {
	if len(spans) > 0 {
		last := &spans[len(spans)-1]
		if last.To == from && last.ResultState == state {
			last.To = to
			return spans
		}
	}
	return append(spans, Span{From: from, To: to, ResultState: state})
}

// A state is stored as a number: two bits of outcome, four flags, and then its rule's number from 1.
const (
	flagShift   = 2
	ruleShift   = 6
	outcomeMask = 1<<flagShift - 1
)

// flags returns the state's flags in the order of their bits.
func (s *ResultState) flags() [4]*bool {
	return [...]*bool{&s.Cached, &s.Apart, &s.Withheld, &s.Detailed}
}

// encodeSpans takes spans in the order of their cases. Each is written as varints: its
// gap from the last, its length, and its state, with a rule's name the first time that it comes.
func encodeSpans(spans []Span) []byte {
	data := []byte{}
	ruleNumbers := map[string]uint64{"": 0}
	end := 0
	for _, span := range spans {
		ruleNumber, known := ruleNumbers[span.Rule]
		if !known {
			ruleNumber = uint64(len(ruleNumbers))
			ruleNumbers[span.Rule] = ruleNumber
		}
		state := uint64(span.Outcome) | ruleNumber<<ruleShift
		for i, flag := range span.flags() {
			if *flag {
				state |= 1 << (flagShift + i)
			}
		}

		data = binary.AppendVarint(data, int64(span.From-end)) // The gap is below zero where a case comes twice.
		data = binary.AppendUvarint(data, uint64(span.Len()))
		data = binary.AppendUvarint(data, state)
		if !known {
			data = binary.AppendUvarint(data, uint64(len(span.Rule)))
			data = append(data, span.Rule...)
		}
		end = span.To
	}
	return data
}

func decodeSpans(data []byte) ([]Span, error) {
	const fewestBytesPerSpan = 3
	spans := make([]Span, 0, len(data)/fewestBytesPerSpan)
	in := varints{data: data}
	rules := []string{""}
	var last Span
	for len(in.data) > 0 && !in.damaged {
		span := Span{Position: last.Position + last.Len()}
		span.From = last.To + in.signed()
		span.To = span.From + in.next()

		state := in.next()
		span.Outcome = result.Outcome(state & outcomeMask)
		for i, flag := range span.flags() {
			*flag = state>>(flagShift+i)&1 == 1
		}
		ruleNumber := state >> ruleShift
		if ruleNumber == len(rules) {
			rules = append(rules, in.text())
		}
		if ruleNumber >= len(rules) || span.From < 0 || span.To < span.From {
			return nil, errDamaged
		}
		span.Rule = rules[ruleNumber]

		spans = append(spans, span)
		last = span
	}
	if in.damaged {
		return nil, errDamaged
	}
	return slices.Clip(spans), nil
}

// varints reads numbers until it finds one that is cut short or out of range.
type varints struct {
	data    []byte
	damaged bool
}

func (v *varints) next() int {
	n, size := binary.Uvarint(v.data)
	if size <= 0 || n > math.MaxInt {
		v.damaged = true
		return 0
	}
	v.data = v.data[size:]
	return int(n)
}

// signed reads what binary.AppendVarint wrote, which keeps the sign in the lowest bit.
func (v *varints) signed() int {
	n := v.next()
	return n>>1 ^ -(n & 1)
}

// text reads a length, and then that many bytes.
func (v *varints) text() string {
	length := v.next()
	if length > len(v.data) {
		v.damaged = true
		return ""
	}
	text := string(v.data[:length])
	v.data = v.data[length:]
	return text
}
