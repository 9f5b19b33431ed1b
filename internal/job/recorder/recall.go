package recorder

import (
	"context"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// mostRecalled is how many failures the history is asked about, which is as many as a terminal shows.
const mostRecalled = 50

// recall tells a verdict's failures what other runs say of their tests. It changes no decision, so a fault goes unsaid.
func (c Connection) recall(ctx context.Context, verdict *gate.Verdict, origin result.Origin) {
	var ids []string
	for _, reason := range verdict.Reasons {
		if reason.Kind == gate.KindFailure && len(ids) < mostRecalled {
			ids = append(ids, reason.Result.ID())
		}
	}
	if c.Absent || len(ids) == 0 {
		return
	}

	ctx, cancel := c.within(ctx, briefly)
	defer cancel()
	in := api.ListHealthIn{InSuite: api.InSuite{Suite: origin.Suite}, Tests: strings.Join(ids, ","), ExceptRun: origin.Run}
	known, _ := client.List(ctx, c.Client, api.ListHealth, in, 0)
	if len(known) == 0 {
		return
	}

	type testKey struct{ id, project string }
	byTest := map[testKey]api.TestHealth{}
	for _, test := range known {
		byTest[testKey{id: test.ID, project: test.Project}] = test
	}

	for i := range verdict.Reasons {
		reason := &verdict.Reasons[i]
		if reason.Kind == gate.KindFailure {
			test := byTest[testKey{id: reason.Result.ID(), project: reason.Result.Project}]
			reason.History, reason.Offer = describe(test, reason.Result)
		}
	}
	narrowOffers(verdict, known)
}

// describe returns what a test's health says of one of its failures, and the words that offer its quarantine.
func describe(test api.TestHealth, failed *result.Result) (history, offer string) {
	switch {
	case test.Status == health.Broken:
		return "It is broken on the default branch: " + test.Failing + ".",
			"It needs a fix. A quarantine hides the defect, but unblocks others meanwhile"
	case test.Failing != "":
		return "It is already failing on the default branch: " + test.Failing + ".", ""
	case test.Flakes == 0:
		return "", ""
	case rule.Known(test.Signatures, failed.Signatures()):
		return "It is a known flake: " + test.Evidence + ".", "To quarantine it"
	default:
		return "It is a known flake, but has not flaked in this way: " + test.Evidence + ".",
			"If this failure is a flake too, quarantine it"
	}
}
