package gotest

import (
	"strings"
	"testing"

	"sickbay/internal/report/gojson"
)

func TestConsolePrintsWhatGoTestWould(t *testing.T) {
	output := func(pkg, test, text string) gojson.Line {
		return gojson.Line{Action: "output", Package: pkg, Test: test, Output: text + "\n"}
	}
	passing := []gojson.Line{
		{Action: "run", Package: "a", Test: "TestOK"},
		output("a", "TestOK", "=== RUN   TestOK"),
		output("a", "TestOK", "    a_test.go:5: logged"),
		output("a", "TestOK", "printed"),
		output("a", "TestOK", "--- PASS: TestOK (0.00s)"),
		output("a", "", "PASS"),
		output("a", "", "ok a"),
		{Action: "pass", Package: "a"},
	}
	failing := []gojson.Line{
		{Action: "run", Package: "b", Test: "TestB"},
		{Action: "run", Package: "b", Test: "TestB/x/y"},
		output("b", "TestB/x/y", "    b_test.go:9: wrong"),
		output("b", "TestB/x/y", "--- FAIL: TestB/x/y (0.00s)"),
		output("b", "TestB", "--- FAIL: TestB (0.00s)"),
		output("b", "", "FAIL b"),
		{Action: "fail", Package: "b"},
	}
	const failure = "--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/x/y (0.00s)\n        b_test.go:9: wrong\nFAIL b\n"
	overlapping := append(append([]gojson.Line{passing[0]}, failing...), passing[1:]...)

	for _, c := range []struct {
		name, args string
		events     []gojson.Line
		want       string
	}{
		{"a pass in a list of packages", "./...", passing, "ok a\n"},
		{"a pass in the current folder", "", passing, "printed\nPASS\nok a\n"},
		{
			"a verbose pass", "-v ./...", passing,
			"=== RUN   TestOK\n    a_test.go:5: logged\nprinted\n--- PASS: TestOK (0.00s)\nPASS\nok a\n",
		},
		{"a failure in the current folder", "", failing, failure},
		{"packages print in the order that they began", "./...", overlapping, "ok a\n" + failure + "FAIL\n"},
		{"a package that never ends", "./...", passing[:4], "printed\n"},
	} {
		var stdout, stderr strings.Builder
		text := newConsole(&stdout, &stderr, parseArguments(strings.Fields(c.args)))
		for _, event := range c.events {
			text.print(event)
		}
		text.close()
		if stdout.String() != c.want || stderr.Len() > 0 {
			t.Errorf("%s:\n got %q\nwant %q\nstderr %q", c.name, stdout.String(), c.want, stderr.String())
		}
	}
}
