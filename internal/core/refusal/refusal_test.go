package refusal_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sickbay/internal/core/refusal"
)

func TestACauseSurvivesWrapping(t *testing.T) {
	for want, refuse := range map[refusal.Ground]func(string, ...any) error{
		refusal.GroundInvalid:      refusal.Invalid,
		refusal.GroundNotFound:     refusal.NotFound,
		refusal.GroundConflict:     refusal.Conflict,
		refusal.GroundOutdated:     refusal.Outdated,
		refusal.GroundUnidentified: refusal.Unidentified,
		refusal.GroundForbidden:    refusal.Forbidden,
		refusal.GroundUnavailable:  refusal.Unavailable,
	} {
		err := fmt.Errorf("saving: %w", refuse("rule %d", 7))
		if got := refusal.GroundOf(err); got != want || err.Error() != "saving: rule 7" {
			t.Errorf("got ground %d and %q, want ground %d", got, err, want)
		}
	}
	if got := refusal.GroundOf(errors.New("disk full")); got != 0 {
		t.Errorf("a plain error has the ground %d", got)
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
