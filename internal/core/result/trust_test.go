package result_test

import (
	"testing"

	"sickbay/internal/core/result"
)

func TestWhyARunIsUntrusted(t *testing.T) {
	const ci = "github"
	for _, c := range []struct {
		origin     result.Origin
		ownHistory bool
		want       result.Distrust
	}{
		{result.Origin{}, true, ""},
		{result.Origin{Platform: ci, Event: result.EventPush}, false, ""},
		{result.Origin{Event: result.EventSchedule}, false, ""},
		{result.Origin{Dirty: true}, true, result.DistrustDirty},
		{result.Origin{Dirty: true}, false, result.DistrustOutsideCI},
		{result.Origin{Platform: ci}, true, result.DistrustEvent},
		{result.Origin{Platform: ci, Event: result.EventPullRequest, Dirty: true}, true, result.DistrustPullRequest},
		{result.Origin{Platform: ci, Event: result.EventPush, Branch: "ada:main"}, true, result.DistrustFork},
		{result.Origin{Platform: ci, Event: result.EventMergeQueue, OtherCommit: true}, true, result.DistrustOtherCommit},
	} {
		if got := c.origin.Distrust(c.ownHistory); got != c.want || c.origin.Trustworthy(c.ownHistory) != (c.want == "") {
			t.Errorf("%+v, in a history of its own: %t: got %q, want %q", c.origin, c.ownHistory, got, c.want)
		}
	}
}
