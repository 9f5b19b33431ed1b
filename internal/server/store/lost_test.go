package store

import (
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
)

func TestArrange(t *testing.T) {
	row := func(first int, names string) catalogRow {
		r := catalogRow{rowMark: rowMark{first: first}}
		for _, name := range names {
			r.cases = append(r.cases, result.Case{Path: []string{string(name)}})
		}
		return r
	}
	for _, c := range []struct {
		name  string
		start int
		rows  []catalogRow
		want  string
	}{
		{"whole", 0, []catalogRow{row(0, "ab"), row(2, "c")}, "abc"},
		{"later rows", 2, []catalogRow{row(2, "c"), row(3, "de")}, "cde"},
		{"a gap", 0, []catalogRow{row(0, "ab"), row(4, "e")}, "ab??e"},
		{"a gap at the start", 0, []catalogRow{row(2, "c")}, "??c"},
		{"a gap that was overfilled", 0, []catalogRow{row(0, "ab"), row(2, "xyz"), row(3, "d"), row(5, "f")}, "ab??zf"},
	} {
		var got strings.Builder
		for _, w := range arrange(c.start, c.rows) {
			if isLost(w) {
				got.WriteString("?")
			} else {
				got.WriteString(w.Path[0])
			}
		}
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", c.name, &got, c.want)
		}
	}
}

func TestResultsKeepTheirPositionsBesideLostCases(t *testing.T) {
	c := Catalog{Cases: []Case{{}, {lost: true}, {}, {}, {lost: true}}, anyLost: true}
	got := c.withoutLost([]Span{{From: 0, To: 4, Position: 0}, {From: 4, To: 5, Position: 4}})
	if want := []Span{{From: 0, To: 1, Position: 0}, {From: 2, To: 4, Position: 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
