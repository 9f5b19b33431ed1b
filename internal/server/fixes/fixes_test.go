package fixes

import (
	"testing"
	"time"

	"sickbay/internal/api"
)

func TestGraceDoesNotWidenARuleOnEvidence(t *testing.T) {
	guarded, outright := api.Rule{Guard: api.GuardEvidence}, api.Rule{Target: api.Target{Branch: "old"}}
	if grace, due := graceRule([]api.Rule{guarded}, api.FixingCommit{}, time.Time{}); due {
		t.Errorf("got %+v, want none", grace)
	}
	if grace, due := graceRule([]api.Rule{guarded, outright}, api.FixingCommit{}, time.Time{}); !due || grace.Branch != "old" {
		t.Errorf("got %+v, want one for the branch old", grace)
	}
}
