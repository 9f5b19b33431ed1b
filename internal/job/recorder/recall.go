package recorder

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// recall tells a verdict's failures what other runs say of their tests. It changes no decision, so a fault goes unsaid.
func (h Connection) recall(ctx context.Context, v *gate.Verdict, o result.Origin) {
	const most = 50 // as many as a terminal shows
	var ids []string
	for _, r := range v.Reasons {
		if r.Kind == gate.KindFailure && len(ids) < most {
			ids = append(ids, r.Result.ID())
		}
	}
	if h.Absent || ids == nil {
		return
	}
	ctx, cancel := h.within(ctx, briefly)
	defer cancel()
	known, _ := client.List(ctx, h.Client, api.ListHealth, api.ListHealthIn{InSuite: api.InSuite{Suite: o.Suite}, Tests: strings.Join(ids, ","), ExceptRun: o.Run}, 0)
	byTest := map[string]api.TestHealth{}
	for _, t := range known {
		byTest[t.ID+t.Project] = t
	}
	for i, r := range v.Reasons {
		if r.Kind == gate.KindFailure && len(known) > 0 {
			v.Reasons[i].History, v.Reasons[i].Offer = describe(byTest[key(r.Result.Test, r.Result.Project)], r.Result)
		}
	}
}

// recallWhole does so for a CI run, if it is all of one suite.
func (h Connection) recallWhole(ctx context.Context, v *gate.Verdict, parts []*gate.RecordedPart) {
	if len(parts) > 0 && !slices.ContainsFunc(parts, func(e *gate.RecordedPart) bool { return e.Origin.Suite != parts[0].Origin.Suite }) {
		h.recall(ctx, v, parts[0].Origin)
	}
}

func describe(t api.TestHealth, r *result.Result) (history, offer string) {
	switch {
	case t.Status == health.Broken:
		return "It is broken on the default branch: " + t.Failing + ".", "It needs a fix. A quarantine hides the defect, but unblocks others meanwhile"
	case t.Failing != "":
		return "It is already failing on the default branch: " + t.Failing + ".", ""
	case t.Flakes == 0:
		return "", ""
	case rule.Known(t.Signatures, r.Signatures()):
		return "It is a known flake: " + t.Evidence + ".", "To quarantine it"
	}
	return "It is a known flake, but has not flaked in this way: " + t.Evidence + ".", "If this failure is a flake too, quarantine it"
}
