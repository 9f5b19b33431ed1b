package model_test

import (
	"testing"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
)

func TestStageOf(t *testing.T) {
	at, change := time.Unix(1, 0), &model.Change{}
	note := func(class triage.Class, fixes ...model.Fix) []model.Triage {
		n := model.Triage{Fixes: fixes}
		n.Classification = class
		return []model.Triage{n, {Fixes: []model.Fix{{Verified: at}}}} // the older one never counts
	}
	for want, notes := range map[model.Stage][]model.Triage{
		model.StageUntriaged:  nil,
		model.StageUnresolved: note(triage.Unresolved),
		model.StageClassified: note(triage.Environment),
		model.StagePending:    note(triage.Unresolved, model.Fix{Verified: at, Reopened: change}, model.Fix{Here: true}),
		model.StageVerified:   note(triage.Environment, model.Fix{Verified: at}),
		model.StageReleased:   note(triage.Environment, model.Fix{Verified: at, Released: change}),
		model.StageReopened:   note(triage.Environment, model.Fix{Verified: at, Released: change, Reopened: change}),
	} {
		if got := model.StageOf(notes...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
