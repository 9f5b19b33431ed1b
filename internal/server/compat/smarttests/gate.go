package smarttests

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/vendorstate"
)

type gateReply struct {
	Status      string       `json:"status"`
	Quarantined int          `json:"quarantinedFailures"`
	Actionable  int          `json:"actionableFailures"`
	Failed      []failedTest `json:"actionableFailedTests"`
}

type failedTest struct {
	Path   []component `json:"testPath"`
	Stderr string      `json:"stderr"`
}

// gate always answers 200. The client passes the build on any HTTP error, and on any status but FAILED.
func (e edge) gate(w http.ResponseWriter, r *http.Request) {
	compat.Reply(w, http.StatusOK, e.gateReply(w, r))
}

func (e edge) gateReply(w http.ResponseWriter, r *http.Request) (reply gateReply) {
	defer func() {
		if fault := recover(); fault != nil {
			reply = cannotJudge(e.Problem(r.Context(), fmt.Errorf("the gate panicked: %v", fault)).Detail)
		}
	}()

	call, err := e.authenticate(w, r)
	if err != nil {
		return cannotJudge(e.Problem(r.Context(), err).Detail)
	}
	verdict, err := e.judge(call)
	if err != nil {
		return cannotJudge(e.Problem(r.Context(), err).Detail)
	}
	return replyTo(verdict)
}

// cannotJudge returns the reply that fails a build, and says why it could not be judged.
func cannotJudge(why string) gateReply {
	return replyTo(gate.Unjudged(errors.New(why)))
}

// mostReasonsShown bounds the list in a reply.
const mostReasonsShown = 100

// replyTo returns a verdict in the client's terms.
func replyTo(verdict gate.Verdict) gateReply {
	reply := gateReply{Status: "FAILED", Quarantined: verdict.Counts.Quarantined, Actionable: len(verdict.Reasons)}
	if verdict.Decision == gate.Pass {
		reply.Status = "PASSED"
	}
	for _, reason := range verdict.Reasons[:min(len(verdict.Reasons), mostReasonsShown)] {
		reply.Failed = append(reply.Failed, asFailedTest(reason))
	}
	return reply
}

// asFailedTest shows a reason as a test, which is all that the client prints. It makes one up if no test is to blame.
func asFailedTest(reason gate.Reason) failedTest {
	// The gate's own advice names a flag, which this client does not have.
	if reason.Kind == gate.KindMissing {
		reason.Advice = "The quarantined failure may have stopped the run early. " +
			"If they were deleted, or the session is meant to run only some tests, give it --flavor subset=true."
	}

	path := []component{{Type: "sickbay", Name: string(reason.Kind)}}
	lines := []string{reason.Message, reason.Detail, reason.Advice}
	if r := reason.Result; r != nil {
		path = []component{{Type: "scope", Name: r.Scope}, {Type: "testcase", Name: r.Name()}}
		lines = append(lines, "ID: "+r.ID())
	}

	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return failedTest{Path: path, Stderr: strings.Join(lines, "\n")}
}

// judge returns the verdict on a session's build. As "sickbay gate --run" does, it tells the history what only it knows.
func (e edge) judge(c compat.Call) (gate.Verdict, error) {
	ctx := c.Context()
	s, err := e.session(c, c.URL.Query().Get("session-id"))
	if err != nil {
		return gate.Verdict{}, err
	}
	deliveries, err := vendorstate.Posted[delivery](ctx, e.Services.VendorState, s.Origin.Suite, s.deliveries())
	if err != nil {
		return gate.Verdict{}, err
	}
	parts, err := e.partsOf(ctx, s, deliveries)
	if err != nil {
		return gate.Verdict{}, err
	}

	var reports []result.Report
	for _, part := range parts {
		reports = append(reports, part.Report)
	}
	local := gate.LocalFacts{Losses: lossesOf(deliveries, reports), Ancestors: []string{s.Origin.Commit}}

	// The history has no build to judge, so the session is one job that ran nothing.
	if len(parts) == 0 {
		verdict, _ := gate.JudgeJob(&gate.RecordedPart{Origin: s.Origin}, gate.Facts{Local: local})
		return verdict, nil
	}

	// The history refuses the word of an untrusted token on a trusted session, which still gets its answer.
	told := api.GateFactsOf(model.NewGateFacts(parts, local))
	_, _ = e.Services.Ingest.SetGateFacts(ctx, api.GateFactsIn{RunIn: s.run(), Body: told})

	explanation, err := e.Services.Query.Explain(ctx, s.run(), s.Origin.Variant, &local)
	return explanation.Build.Verdict, err
}

// partsOf returns the parts that a session has recorded. If it has sent only events, it first records those in place of a report.
func (e edge) partsOf(ctx context.Context, s session, deliveries []delivery) ([]*gate.RecordedPart, error) {
	parts, err := e.recordedParts(ctx, s)
	events := eventsOf(deliveries)
	if err != nil || len(parts) > 0 || len(events) == 0 {
		return parts, err
	}

	sender := access.From(ctx)
	for _, d := range deliveries {
		sender.Trusted = sender.Trusted && d.Trusted
	}
	if err := e.record(access.As(ctx, sender), s, nil, reportOf(events)); err != nil {
		return nil, err
	}
	return e.recordedParts(ctx, s)
}

func (e edge) recordedParts(ctx context.Context, s session) ([]*gate.RecordedPart, error) {
	// A session has one attempt, so all its parts decide.
	heads, err := e.Services.Query.DecidingHeads(ctx, s.run(), s.Origin.Variant)
	if err != nil {
		return nil, err
	}

	var parts []*gate.RecordedPart
	for _, head := range heads {
		part, err := e.Services.Query.Part(ctx, api.PartIn{InSuite: s.run().InSuite, ID: head.ID})
		if err != nil {
			return nil, err
		}
		parts = append(parts, part.Evidence())
	}
	return parts, nil
}
