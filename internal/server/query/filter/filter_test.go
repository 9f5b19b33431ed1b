package filter_test

import (
	"strconv"
	"strings"
	"testing"

	"sickbay/internal/server/query/filter"
)

var fields = []filter.Field[int]{
	{Name: "name", Needs: 1, Text: func(int) string { return `it's "Here"` }},
	{Name: "tag", Needs: 1, List: func(int) []string { return []string{"@a", "@b"} }},
	{Name: "state", Needs: 1, Text: func(int) string { return "failed" }, Words: map[string]string{"fail": "failed", "pass": "passed"}},
	{Name: "size", Needs: 2, Number: func(n int) int64 { return int64(n) }, Parse: func(s string) (int64, error) { return strconv.ParseInt(s, 10, 64) }},
}

func TestAnswers(t *testing.T) {
	for text, want := range map[string]bool{
		"":                        true,
		`name = 'it''s "Here"'`:   true,
		`name = "it's ""Here"""`:  true,
		`name = "it's"`:           false,
		"NAME ~ HERE":             true,
		"name !~ here":            false,
		"name = \"x' OR '1'='1\"": false,
		"tag=@b and tag != @c":    true,
		"tag != @a":               false,
		"state == FAIL":           true,
		"state in (pass)":         false,
		"size in (4, 5)":          true,
		"size >= 5 and size <= 5": true,
		"size > 5 or size < 5":    false,
		"size<>5":                 false,

		"size = 5 or size = 1 and size = 2":   true,
		"(size = 5 or size = 1) and size = 2": false,
		"not size = 5 or not not size = 1":    false,
	} {
		f, err := filter.Parse(text, fields)
		if err != nil || (f(5, 3) == filter.Yes) != want || f(5, 3) == filter.Maybe {
			t.Errorf("%s: want %v; %v", text, want, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"nam = x":                            `"nam" stands where a field (name, tag, state, size) should`,
		"name":                               "an operator of name (= != in ~ !~) is missing",
		"name < x":                           `"<" stands where an operator`,
		"name = ":                            "a value",
		"name = 'x":                          "the end of its quotes",
		"name = two words":                   "in quotes",
		"state = broken":                     "a value of state (fail, pass)",
		"size = big":                         "big",
		"(size = 1":                          `")" is missing`,
		"size in (1,)":                       "a value",
		"size = 1; DROP TABLE parts":         "invalid syntax",
		strings.Repeat("(", 100):             "nest more than 20",
		strings.Repeat("size = 1 or ", 1000): "longer than 4000",
	} {
		if _, err := filter.Parse(text, fields); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

// FuzzFilter checks that an answer from some facts is never overturned by the rest.
func FuzzFilter(f *testing.F) {
	for _, text := range []string{"size > 1 and tag = @c", "not (size in (5) or name ~ it)", "state = fail and size = 4"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		admits, err := filter.Parse(text, fields)
		for known := filter.FactSet(0); known < 3 && err == nil; known++ {
			if early := admits(5, known); early != filter.Maybe && early != admits(5, 3) {
				t.Errorf("facts %d gave %d, and all gave %d", known, early, admits(5, 3))
			}
		}
	})
}
