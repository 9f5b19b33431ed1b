package rule_test

import (
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

func TestEvidenceObjection(t *testing.T) {
	failure := []result.Signature{"timed out"}
	proven := []string{failure[0].ID()}
	other := []string{result.Signature("wrong sum").ID()}

	for name, c := range map[string]struct {
		evidence rule.Evidence
		want     string
	}{
		"at each limit":     {rule.Evidence{Signatures: proven, Hard: 2, MostHard: 2, MostFailing: 3}, ""},
		"any signature":     {rule.Evidence{Signatures: other, AnySignature: true, MostFailing: 3}, ""},
		"no flake":          {rule.Evidence{AnySignature: true, MostFailing: 3}, "no proven flake"},
		"another signature": {rule.Evidence{Signatures: other, MostFailing: 3}, "in other ways"},
		"twice in a row":    {rule.Evidence{Signatures: proven, FailedLast: true, MostFailing: 3}, "the last time"},
		"too often":         {rule.Evidence{Signatures: proven, Hard: 3, MostHard: 2, MostFailing: 3}, "3 of its last 10"},
		"too many tests":    {rule.Evidence{Signatures: proven, MostFailing: 2}, "the limit is 2"},
	} {
		got := c.evidence.Objection(failure, 3)
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
