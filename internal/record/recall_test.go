package record

import (
	"strings"
	"testing"

	"sickbay/internal/detect"
	"sickbay/internal/result"
	"sickbay/internal/wire"
)

func TestABrokenTestIsNotOfferedAsAFlake(t *testing.T) {
	broken := wire.TestHealth{Health: detect.Health{Status: detect.Broken, Failing: "failed its last 4 executions"}, Flakes: 1}
	if history, offer := describe(broken, &result.Result{}); !strings.HasPrefix(history, "It is broken") || !strings.HasPrefix(offer, "It needs a fix") {
		t.Errorf("got %q and %q", history, offer)
	}
}
