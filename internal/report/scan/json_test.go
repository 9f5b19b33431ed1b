package scan_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"sickbay/internal/report/scan"
)

// names reads {"tests": [{"name": "a"}]}, and skips all else.
func names(r io.Reader) (all []string, err error) {
	j := scan.NewJSON(r)
	for key := range j.Object() {
		if key != "tests" {
			continue
		}
		for range j.Array() {
			for key := range j.Object() {
				if name := ""; key == "name" && j.Decode(&name) {
					all = append(all, name)
				}
			}
		}
	}
	return all, j.Close()
}

func TestJSON(t *testing.T) {
	for name, tc := range map[string]struct{ in, want string }{
		"values":         {`{"tests": [{"name": "a"}, {"name": "\u00e9"}]}`, `["a" "é"]`},
		"skipped values": {`{"a": {"tests": [1, [{}]]}, "b": 1, "tests": [{"c": [], "name": "a"}], "d": null}`, `["a"]`},
		"null":           {`{"tests": [null, {"name": "a"}]}`, `["a"]`},
		"null at top":    {`null`, `[]`},
		"invalid bytes":  {"{\"tests\": [{\"name\": \"a\xff\"}]}", "[\"a\uFFFD\"]"},
		"trailing space": {"{} \r\n", `[]`},
		"empty":          {``, scan.ErrTruncated.Error()},
		"trailing value": {`{} {}`, scan.ErrTrailing.Error()},
		"trailing text":  {`{} Done.`, scan.ErrTrailing.Error()},
		"bad syntax":     {`{"tests": [}`, "it is not valid JSON at byte 11"},
		"a repeated key": {`{"tests": [], "tests": []}`, "it is not valid JSON at byte 14"},
		"not an array":   {`{"tests": 1}`, "the value at /tests is not of the kind"},
		"not a string":   {`{"tests": [{"name": 1}]}`, "the value at /tests/0/name is not of the kind"},
	} {
		for _, r := range []io.Reader{strings.NewReader(tc.in), iotest.OneByteReader(strings.NewReader(tc.in))} {
			all, err := names(r)
			got := fmt.Sprintf("%q", all)
			if err != nil {
				got = err.Error()
			}
			if !strings.HasPrefix(got, tc.want) {
				t.Errorf("%s: got %s, want %s", name, got, tc.want)
			}
		}
	}
}

func TestJSONCutAnywhere(t *testing.T) {
	const whole = `{"a": [1.5, true, {"b": "\u00e9"}], "tests": [{"name": "a"}, null]}`
	for n := range len(whole) {
		if _, err := names(strings.NewReader(whole[:n])); !errors.Is(err, scan.ErrTruncated) {
			t.Errorf("%s: got %v, want ErrTruncated", whole[:n], err)
		}
	}
}

func TestJSONLimits(t *testing.T) {
	nested := func(depth int) io.Reader {
		return strings.NewReader(`{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}")
	}
	for name, tc := range map[string]struct {
		in   io.Reader
		want error
	}{
		"the deepest":      {nested(scan.MaxDepth), nil},
		"deeper":           {nested(scan.MaxDepth + 1), scan.ErrTooDeep},
		"a long value":     {padded(`{"a":"`, scan.MaxToken, `"}`), nil},
		"an endless value": {padded(`{"a":"`, 1<<40, `"}`), scan.ErrTooLong},
		"a failing reader": {io.MultiReader(strings.NewReader(`{"a":`), iotest.ErrReader(errDisk)), errDisk},
	} {
		if _, err := names(tc.in); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

func TestJSONLimitsItems(t *testing.T) {
	j := scan.NewJSON(io.MultiReader(strings.NewReader("["), repeated("0,", scan.MaxTests), strings.NewReader("0]")))
	items := 0
	for range j.Array() {
		items++
	}
	if err := j.Close(); items != scan.MaxTests || !errors.Is(err, scan.ErrTooMany) {
		t.Errorf("got %v after %d items, want ErrTooMany after %d", err, items, scan.MaxTests)
	}
}

func TestJSONKeepsTheFirstError(t *testing.T) {
	j := scan.NewJSON(strings.NewReader(`{"a": 1, "b": 2}`))
	for key := range j.Object() {
		j.Fail(errors.New(key))
		j.Fail(errDisk)
		if j.Decode(new(int)) {
			t.Error("Decode went on after an error")
		}
	}
	if err := j.Close(); err == nil || err.Error() != "a" {
		t.Errorf("got %v, want the first error", err)
	}
}

func TestJSONCloseAs(t *testing.T) {
	for _, tc := range []struct {
		in         string
		recognised bool
		want       error
	}{
		{`{}`, true, nil},
		{`{} {}`, true, scan.ErrTrailing},
		{`{}`, false, scan.ErrForeign},
		{`[]`, false, scan.ErrForeign},
		{`{`, false, scan.ErrTruncated},
	} {
		j := scan.NewJSON(strings.NewReader(tc.in))
		for key := range j.Object() {
			t.Errorf("%s has the key %q", tc.in, key)
		}
		if err := j.CloseAs(tc.recognised, errors.New("it has no tests")); !errors.Is(err, tc.want) {
			t.Errorf("%s, recognised %t: got %v, want %v", tc.in, tc.recognised, err, tc.want)
		}
	}
}

func TestNumber(t *testing.T) {
	for in, want := range map[string]struct {
		duration time.Duration
		line     int32
	}{
		`12`: {12 * time.Millisecond, 12}, `1.5`: {1500 * time.Microsecond, 1},
		`-1`: {}, `1e300`: {}, `null`: {}, `"soon"`: {}, `{"ms": 1}`: {},
	} {
		var n scan.Number
		if !scan.NewJSON(strings.NewReader(in)).Decode(&n) || n.Of(time.Millisecond) != want.duration || n.Line() != want.line {
			t.Errorf("%s: got %v and line %d, want %v", in, n.Of(time.Millisecond), n.Line(), want)
		}
	}
}
