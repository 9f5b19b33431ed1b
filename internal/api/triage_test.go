package api

import (
	"testing"
	"time"

	"sickbay/internal/core/triage"
)

func TestStageOf(t *testing.T) {
	at, change := time.Unix(1, 0), &Change{}
	note := func(class triage.Class, fixes ...Fix) []Triage {
		n := Triage{Fixes: fixes}
		n.Classification = class
		return []Triage{n, {Fixes: []Fix{{Verified: at}}}} // the older one never counts
	}
	for want, notes := range map[Stage][]Triage{
		StageUntriaged:  nil,
		StageUnresolved: note(triage.Unresolved),
		StageClassified: note(triage.Environment),
		StagePending:    note(triage.Unresolved, Fix{Verified: at, Reopened: change}, Fix{Here: true}),
		StageVerified:   note(triage.Environment, Fix{Verified: at}),
		StageReleased:   note(triage.Environment, Fix{Verified: at, Released: change}),
		StageReopened:   note(triage.Environment, Fix{Verified: at, Released: change, Reopened: change}),
	} {
		if got := StageOf(notes...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
