package fixes

import (
	"testing"
	"time"

	"sickbay/internal/core/model"
)

func TestGraceDoesNotWidenARuleOnEvidence(t *testing.T) {
	guarded, outright := model.Rule{Guard: model.GuardEvidence}, model.Rule{Target: model.Target{Branch: "old"}}
	if grace, due := graceRule([]model.Rule{guarded}, model.FixingCommit{}, time.Time{}); due {
		t.Errorf("got %+v, want none", grace)
	}
	if grace, due := graceRule([]model.Rule{guarded, outright}, model.FixingCommit{}, time.Time{}); !due || grace.Branch != "old" {
		t.Errorf("got %+v, want one for the branch old", grace)
	}
}
