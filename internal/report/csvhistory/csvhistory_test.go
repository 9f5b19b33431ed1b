package csvhistory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/report/csvhistory"
)

// describe returns a line for each run of a file, and one for its error. In the file, NOW stands for a valid time.
func describe(file string) []string {
	var lines []string
	file = strings.ReplaceAll(file, "NOW", "2027-01-20T17:00:00Z")
	for run, err := range csvhistory.Read(strings.NewReader(file), "trunk") {
		if err != nil {
			lines = append(lines, err.Error())
			continue
		}
		words := []string{fmt.Sprintf("%s [%s] on %s:", run.Origin.Run, run.Origin.Variant, run.Origin.Branch)}
		for _, r := range run.Results {
			words = append(words, fmt.Sprintf("%s=%s", r.Title(), r.Outcome))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

const header = "run,time,commit,branch,test,attempt,outcome,message\n"

func TestRuns(t *testing.T) {
	for _, c := range []struct {
		name, file string
		want       []string
	}{
		{"no rows", header, nil},
		{
			"a retry that passes",
			header + "1,NOW,c,main,a,,fail,boom\n1,NOW,c,main,a,2,PASSED,",
			[]string{"1 [] on main: a=flaky"},
		},
		{
			"columns in another order and case",
			"Test, Outcome,run,time,commit,branch,attempt,message\na,pass,1,NOW,c,,1,",
			[]string{"1 [] on trunk: a=passed"},
		},
		{
			"a star does not pass a test that is listed with another seed",
			header + "1,NOW,c,,a (with seed=1),,pass,\n1,NOW,c,,a (with seed=2),,pass,\n2,NOW,c,,*,,,\n2,NOW,c,,a (with seed=3),,fail,",
			[]string{
				"1 [] on trunk: a (with seed=1)=passed a (with seed=2)=passed",
				"2 [] on trunk: a (with seed=3)=failed a (with seed=…)=passed",
			},
		},
		{
			"a star passes the tests of its variant that were not skipped",
			header + "x@1,NOW,c,,a,,fail,\nx@1,NOW,c,,b,,skip,\ny@1,NOW,c,,d,,pass,\nx@2,NOW,c,,*,,,",
			[]string{"1 [x] on trunk: a=failed b=skipped", "1 [y] on trunk: d=passed", "2 [x] on trunk: a=passed"},
		},
	} {
		if got := describe(c.file); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"run,time\n", `its first line has no column "commit"`},
		{header + ",NOW,c,,a,,pass,", "line 2: the run is empty"},
		{header + "1,noon,c,,a,,pass,", `line 2: the time "noon"`},
		{header + "1,NOW,c,,,,pass,", "line 2: the test is empty"},
		{header + "1,NOW,c,,caf\xe9,,pass,", "line 2: a name is not in UTF-8"},
		{header + "1,NOW,c,,a,,green,", `line 2: the outcome is "green"`},
		{header + "1,NOW,c,,a,,fail,\n1,NOW,c,,a,,pass,", `line 3: attempt "" of "a" stands where attempt 2 should`},
		{header + "1,NOW,c,,a,,pass,\n2,NOW,c,,a,,pass,\n1,NOW,c,,b,,pass,", `line 4: the run "1" comes again`},
	} {
		got := describe(c.file)
		if len(got) == 0 || !strings.HasPrefix(got[len(got)-1], c.want) {
			t.Errorf("got %q, want it to end with the error %q", got, c.want)
		}
	}
}
