package experiment

import (
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

func TestTheNameThatAJobRecordedLeadsToItsTest(t *testing.T) {
	l := &Lab{secrets: secretsOf([]string{"A_TOKEN=madeUp1st"}, nil)}
	actual := &result.Result{Test: result.Test{Scope: "Login[madeUp1st]", Path: []string{"works"}}}
	l.learnAliases([]*result.Result{actual})
	for _, scope := range []string{"Login[[redacted]]", "Login[[redacted]#2]"} {
		recorded := triage.RefTo(&result.Result{Test: result.Test{Scope: scope, Path: actual.Path}})
		if behind := l.testsBehind([]triage.Ref{recorded}); len(behind) != 1 || !behind[0].Equal(actual.Test) {
			t.Errorf("%s leads to %v", scope, behind)
		}
	}
}
