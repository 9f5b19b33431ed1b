package gate

import (
	"strings"
	"testing"

	"sickbay/internal/core/result"
)

func TestARedactedNameFitsTheSameNameWithItsValue(t *testing.T) {
	for _, c := range []struct{ baseline, ran, want string }{
		{"a([redacted]) b", "b a(pw1)", "a(pw1) b"},
		{"a(pw1) b", "a([redacted]) b", "a([redacted]) b"},
		{"a([redacted]) a([redacted]#2)", "a(pw1) a(pw2)", "a(pw1) a(pw2)"},
		// These runs have lost a test.
		{"a(pw1) a(pw2)", "a([redacted])", "a([redacted]) a(pw2)"},
		{"a([redacted]) a(ok)", "a(ok) b(pw1)", "a([redacted]) a(ok)"},
	} {
		var baseline []Expected
		for title := range strings.FieldsSeq(c.baseline) {
			baseline = append(baseline, Expected{Case: result.Case{Path: []string{title}}})
		}
		var ran []*result.Result
		for title := range strings.FieldsSeq(c.ran) {
			ran = append(ran, &result.Result{Test: result.Test{Path: []string{title}}})
		}
		var got []string
		for _, e := range underNamesOf(ran, baseline) {
			got = append(got, e.Path[0])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s against %s: got %s, want %s", c.baseline, c.ran, got, c.want)
		}
	}
}
