package csvhistory_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/report/csvhistory"
)

func readAll(t *testing.T, file string) (runs []*gate.RecordedPart) {
	t.Helper()
	for run, err := range csvhistory.Read(strings.NewReader(file), "trunk") {
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	return runs
}

const cleanFile = header +
	"1,2027-01-20T17:00:00Z,c1,,pays twice,1,fail,\"got \"\"1\"\"\"\n" +
	"1,2027-01-20T17:00:00Z,c1,,pays twice,2,pass,\n" +
	"2,2027-01-20T18:00:00Z,,main,pays twice,,pass,\n"

func TestEachDialectGivesWhatTheCleanFileDoes(t *testing.T) {
	swapped := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	want := readAll(t, cleanFile)
	for name, file := range map[string]string{
		"semicolons":             swapped(",", ";"),
		"tabs":                   swapped(",", "\t"),
		"bars":                   swapped(",", "|"),
		"spaces":                 swapped(",", ", "),
		"tabs and spaces":        swapped(",", "\t "),
		"spaces on both sides":   swapped(",", " ; "),
		"tabs with bare quotes":  swapped(",", "\t", `"got ""1"""`, `got "1"`),
		"blank rows":             "\n;;\n" + swapped(",", ";", "\n", "\r\n;;;;;;;\r\n  \r\n\r\n; ;\r\n"),
		"Excel's line":           "sep=;\r\n" + swapped(",", ";"),
		"Excel's line with tabs": "sep=\t\n" + swapped(",", "\t"),
		"Excel's line, resaved":  "\"sep=,\",,,\n" + cleanFile,
		"carriage returns":       swapped("\n", "\r"),
		"decimal commas":         swapped(",1,", ";1,0;", ",2,", ";2,00;", ":00Z", ":00,000Z", ",", ";"),
		"nulls":                  swapped("c1,,", `c1,\N,`, "Z,,", "Z,NULL,", ",,pass", ",NULL,pass"),
		"no last empty cell":     swapped("pass,\n", "pass\n"),
		"a header in capitals":   swapped(header, strings.ToUpper(header)),
	} {
		t.Run(name, func(t *testing.T) {
			if got := readAll(t, file); !reflect.DeepEqual(got, want) {
				t.Errorf("got %q, want %q", describe(file), describe(cleanFile))
			}
		})
	}
}

func TestTimes(t *testing.T) {
	five := time.Date(2027, 1, 20, 17, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		"2027-01-20 17:00:00":           five,
		"2027-01-20 17:00:00Z":          five,
		"2027-01-20T18:00:00+0100":      five,
		"2027-01-20 18:00:00+01":        five,
		"2027-01-20 22:30:00 +05:30":    five,
		"2027-01-20 9:00:00 -0800 PST":  five,
		"2027-01-20 17:00:00 UTC":       five,
		"2027/1/20 5:00 pm":             five,
		"20.01.2027 17:00":              five,
		"2027-01-20 18:00:00.250000+01": five.Add(time.Second / 4),
		"2027-01-20 17:00:00,25":        five.Add(time.Second / 4),
	} {
		got := readAll(t, header+`1,"`+text+`",c,,a,,pass,`)[0].Origin.Started
		if !got.Equal(want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWhatIsAmbiguousIsRefusedWithItsCause(t *testing.T) {
	tabs := strings.NewReplacer(",", "\t")
	for file, want := range map[string]string{
		header + "1,03/04/2026 09:00,c,,a,,pass,":                             "may have the day or the month first",
		header + "1,03/04/2026,c,,a,,pass,":                                   "may have the day or the month first",
		header + "1,2027-01-20 17:00 CST,c,,a,,pass,":                         `ends in "CST"`,
		header + "1,2027-02-30 17:00,c,,a,,pass,":                             "is not a date with a time of day",
		header + "1.23457E+11,NOW,c,,a,,pass,":                                "has rounded the run",
		header + "1,NOW,4.1E+09,,a,,pass,":                                    "has rounded the commit",
		header + "1,NOW,c,,a,1.5,pass,":                                       `attempt "1.5"`,
		"sep=,\n\n" + header + "1;NOW;c;;a;;pass;":                            "line 4 has 1 cells",
		header + "1,NOW,c,,a,,fail,one, two":                                  "line 2 has 9 cells",
		"r\x00u\x00n\x00":                                                     "UTF-16 with no byte order mark",
		tabs.Replace(header + "1,NOW,c,,a,,fail,\"x\" is\n1,NOW,c,,b,,pass,"): "line 2: a cell starts with a quote",
	} {
		if got := describe(file); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	var file strings.Builder
	file.WriteString(header)
	for i := range 100_000 {
		fmt.Fprintf(&file, "linux@%d,2027-01-20T17:00:00Z,4f1c09b,main,tests/test_cart.py::test_%d,1,pass,\n", i/1000, i%1000)
	}
	for b.Loop() {
		for _, err := range csvhistory.Read(strings.NewReader(file.String()), "") {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}
