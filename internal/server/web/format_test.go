package web

import (
	"strings"
	"testing"
	"time"
)

func checkEach[In, Out comparable](t *testing.T, format func(In) Out, cases map[In]Out) {
	t.Helper()
	for in, want := range cases {
		if got := format(in); got != want {
			t.Errorf("%#v: got %#v, want %#v", in, got, want)
		}
	}
}

func TestPercentNeverRoundsToNoneOrAll(t *testing.T) {
	checkEach(t, formatPercent, map[float64]string{0: "0%", 0.0001: "<0.1%", 0.125: "12.5%", 0.9999: ">99.9%", 1: "100%"})
}

func TestDurationsHaveOneUnit(t *testing.T) {
	checkEach(t, formatDuration, map[time.Duration]string{
		1500 * time.Microsecond: "1.5 ms",
		250 * time.Millisecond:  "250 ms",
		time.Second:             "1 s",
		90 * time.Second:        "1.5 min",
		2 * time.Hour:           "2 h",
	})
}

func TestRelativeTimes(t *testing.T) {
	now := time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	checkEach(t, func(d time.Duration) string { return formatRelative(now.Add(d), now) }, map[time.Duration]string{
		-time.Second:     "now",
		-5 * time.Minute: "5 min ago",
		35 * time.Hour:   "in 35 h",
		-36 * time.Hour:  "2 days ago",
		60 * day:         "8 Mar 2030",
	})
}

func TestAxesEndOnRoundNumbers(t *testing.T) {
	checkEach(t, roundUp, map[float64]float64{1: 1, 130: 200, 410: 600, 801: 1000})
}

func TestLegible(t *testing.T) {
	checkEach(t, legible, map[string]string{
		"\x1b[31mred\x1b[0m":     "red",
		"#x1B[1;31mred&#27;[m":   "red",
		"a #x1B[menu] stays":     "a #x1B[menu] stays",
		"tab\tand\nline":         "tab\tand\nline",
		"right\u202eto the left": "right\ufffdto the left",
	})
}

func TestNoCellOfAnExportIsAFormula(t *testing.T) {
	checkEach(t, spreadsheetText, map[string]string{
		"adds 1+1": "adds 1+1",
		"=SUM(A1)": "'=SUM(A1)",
		` "@cart`:  `' "@cart`,
		"a;-1":     "a;'-1",
	})
}

func TestClipKeepsBothEnds(t *testing.T) {
	long := "start" + strings.Repeat("é", 20_000) + "end"
	got := clip(long)
	if len(got) > len(long)/3 || !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") {
		t.Errorf("got %d bytes: %.20s", len(got), got)
	}
}
