package store

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"sickbay/internal/core/result"
)

func TestSpansComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	coin := func() bool { return random.IntN(2) == 0 }
	for range 200 {
		spans, last := []Span{}, Span{From: 1, To: 1}
		for range random.IntN(20) {
			s := Span{From: last.To + random.IntN(300) - 1, Position: last.Position + last.To - last.From}
			s.To = s.From + 1 + random.IntN(300)
			s.ResultState = ResultState{result.Outcome(random.IntN(4)), coin(), coin(), coin(), coin(), []string{"", "q-1", "é.json:3"}[random.IntN(3)]}
			spans, last = append(spans, s), s
		}
		if got, err := decodeSpans(encodeSpans(spans)); err != nil || !slices.Equal(got, spans) {
			t.Fatalf("got %v, %v, want %v", got, err, spans)
		}
	}
}

func TestDurationsComeBack(t *testing.T) {
	for _, micros := range [][]int64{{0}, {1000, 0, 5e6}, {1000, 1}, {1<<63 - 1}} {
		if got, err := decodeBlock(encodeBlock(micros)); err != nil || !slices.Equal(got, micros) {
			t.Errorf("got %v, %v, want %v", got, err, micros)
		}
	}
}

func TestSpansMustBeWithinTheCatalog(t *testing.T) {
	if c := (Catalog{Cases: make([]Case, 2)}); !within([]Span{{To: 2}}, c) || within([]Span{{To: 3}, {To: 1}}, c) {
		t.Error("want exactly the spans that end by 2")
	}
}

// FuzzSpans checks that damage gives an error, or spans that are neither negative nor reversed.
func FuzzSpans(f *testing.F) {
	whole := encodeSpans([]Span{{From: 3, To: 90, ResultState: ResultState{Rule: "q-1"}}, {From: 99, To: 101}})
	for i := range whole {
		f.Add(whole[:i+1])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		spans, _ := decodeSpans(data)
		if slices.ContainsFunc(spans, func(s Span) bool { return s.From < 0 || s.To < s.From }) {
			t.Errorf("got %v", spans)
		}
	})
}

func TestFailuresComeBack(t *testing.T) {
	failures := []FailureDigest{{3, true, false, 0, []result.Signature{""}}, {300, false, true, 5e6, []result.Signature{"é #", "", "é #"}}}
	data := encodeFailures(failures)
	if got, err := decodeFailures(data); err != nil || !reflect.DeepEqual(got, failures) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := decodeFailures(data[:len(data)-1]); err == nil {
		t.Error("what was cut short was read")
	}
}
