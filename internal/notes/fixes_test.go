package notes

import (
	"testing"
	"time"

	"sickbay/internal/wire"
)

func TestGraceDoesNotWidenARuleOnEvidence(t *testing.T) {
	guarded, outright := wire.Rule{Guard: wire.GuardEvidence}, wire.Rule{Target: wire.Target{Branch: "old"}}
	if grace, due := graceRule([]wire.Rule{guarded}, wire.FixingCommit{}, time.Time{}); due {
		t.Errorf("got %+v, want none", grace)
	}
	if grace, due := graceRule([]wire.Rule{guarded, outright}, wire.FixingCommit{}, time.Time{}); !due || grace.Branch != "old" {
		t.Errorf("got %+v, want one for the branch old", grace)
	}
}
