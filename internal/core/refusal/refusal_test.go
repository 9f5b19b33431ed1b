package refusal_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sickbay/internal/core/refusal"
)

func TestACauseSurvivesWrapping(t *testing.T) {
	for want, refuse := range map[refusal.Cause]func(string, ...any) error{
		refusal.CauseInvalid:      refusal.Invalid,
		refusal.CauseNotFound:     refusal.NotFound,
		refusal.CauseConflict:     refusal.Conflict,
		refusal.CauseOutdated:     refusal.Outdated,
		refusal.CauseUnidentified: refusal.Unidentified,
		refusal.CauseForbidden:    refusal.Forbidden,
		refusal.CauseUnavailable:  refusal.Unavailable,
	} {
		err := fmt.Errorf("saving: %w", refuse("rule %d", 7))
		if got := refusal.CauseOf(err); got != want || err.Error() != "saving: rule 7" {
			t.Errorf("got cause %d and %q, want cause %d", got, err, want)
		}
	}
	if got := refusal.CauseOf(errors.New("disk full")); got != 0 {
		t.Errorf("a plain error has the cause %d", got)
	}
}

func TestCheckName(t *testing.T) {
	longest := strings.Repeat("a", refusal.MaxName)
	for name, allowed := range map[string]bool{
		"release/1.2": true,
		"größe":       true,
		longest:       true,
		longest + "a": false,
		".":           false,
		"..":          false,
		"two\nlines":  false,
		"\xff":        false,
	} {
		if err := refusal.CheckName("a branch", name); (err == nil) != allowed {
			t.Errorf("%.20q: got %v", name, err)
		}
	}
}
