package store

import (
	"encoding/binary"
	"math"
	"slices"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// A Span is results of a part whose cases are consecutive and whose states are equal.
// Nearly all results are passes of the cases that the last run had, so a part has few.
type Span struct {
	// From and To bound the cases' numbers, with To left out.
	From, To int
	// Position is that of the first among the part's results.
	Position int
	ResultState
}

// A ResultState is all of a result that fits in a span.
type ResultState struct {
	Outcome                 result.Outcome
	Cached, Apart, Withheld bool
	// Detailed means that the part's body has more of it.
	Detailed bool
	Rule     string
}

// Ran reports whether the test was really executed.
func (s ResultState) Ran() bool { return s.Outcome != result.Skipped && !s.Cached }

func stateOf(r *partfile.Result) ResultState {
	return ResultState{r.Outcome, r.Cached, r.Apart, r.Withheld, r.Detail != nil, r.Rule}
}

// A state is stored as a number: two bits of outcome, these four flags, and then its rule's number from 1.
func (s *ResultState) flags() [4]*bool {
	return [...]*bool{&s.Cached, &s.Apart, &s.Withheld, &s.Detailed}
}

const flagShift, ruleShift = 2, 6

// encodeSpans takes spans in the order of their cases. Each is written as varints: its
// gap from the last, its length, and its state, with a rule's name the first time that it comes.
func encodeSpans(spans []Span) []byte {
	data, end, rules := []byte{}, 0, map[string]uint64{"": 0}
	for _, s := range spans {
		number, known := rules[s.Rule]
		if !known {
			number = uint64(len(rules))
			rules[s.Rule] = number
		}
		state := uint64(s.Outcome) | number<<ruleShift
		for i, flag := range s.flags() {
			if *flag {
				state |= 1 << (flagShift + i)
			}
		}
		data = binary.AppendVarint(data, int64(s.From-end)) // below zero where a case comes twice
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(s.To-s.From)), state)
		if !known {
			data = append(binary.AppendUvarint(data, uint64(len(s.Rule))), s.Rule...)
		}
		end = s.To
	}
	return data
}

func decodeSpans(data []byte) ([]Span, error) {
	in, rules, last := varints{data: data}, []string{""}, Span{}
	spans := make([]Span, 0, len(data)/3)
	for len(in.data) > 0 && !in.damaged {
		s := Span{From: last.To + in.signed(), Position: last.Position + last.To - last.From}
		s.To = s.From + in.next()
		state := in.next()
		s.Outcome = result.Outcome(state & (1<<flagShift - 1))
		for i, flag := range s.flags() {
			*flag = state>>(flagShift+i)&1 == 1
		}
		number := state >> ruleShift
		if number == len(rules) {
			rules = append(rules, in.text())
		}
		if number >= len(rules) || s.From < 0 || s.To < s.From {
			return nil, errDamaged
		}
		s.Rule = rules[number]
		spans, last = append(spans, s), s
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

func (v *varints) signed() int {
	n := v.next()
	return n>>1 ^ -(n & 1)
}

func (v *varints) text() string {
	n := v.next()
	if n > len(v.data) {
		v.damaged = true
		return ""
	}
	text := string(v.data[:n])
	v.data = v.data[n:]
	return text
}
