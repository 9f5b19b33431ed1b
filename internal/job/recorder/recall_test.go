package recorder

import (
	"strings"
	"testing"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
)

func TestABrokenTestIsNotOfferedAsAFlake(t *testing.T) {
	broken := api.TestHealth{Health: health.Health{Status: health.Broken, Failing: "failed its last 4 executions"}, Flakes: 1}
	if history, offer := describe(broken, &result.Result{}); !strings.HasPrefix(history, "It is broken") || !strings.HasPrefix(offer, "It needs a fix") {
		t.Errorf("got %q and %q", history, offer)
	}
}
