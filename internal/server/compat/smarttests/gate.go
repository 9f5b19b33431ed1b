package smarttests

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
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
	var reply gateReply
	defer func() {
		if fault := recover(); fault != nil {
			reply = doubt(e.Problem(r.Context(), fmt.Errorf("the gate panicked: %v", fault)).Detail)
		}
		compat.Reply(w, http.StatusOK, reply)
	}()
	var v gate.Verdict
	c, err := e.authenticate(w, r)
	if err == nil {
		v, err = e.judge(c)
	}
	if reply = replyTo(v); err != nil {
		reply = doubt(e.Problem(r.Context(), err).Detail)
	}
}

func doubt(why string) gateReply {
	return replyTo(gate.Verdict{Reasons: []gate.Reason{{Kind: gate.KindError, Message: why}}})
}

// replyTo shows a reason that is no test's failure as a made-up test, which is all that the client prints.
func replyTo(v gate.Verdict) gateReply {
	reply := gateReply{Status: "FAILED", Quarantined: v.Counts.Quarantined, Actionable: len(v.Reasons)}
	if v.Decision == gate.Pass {
		reply.Status = "PASSED"
	}
	const shown = 100
	for _, reason := range v.Reasons[:min(len(v.Reasons), shown)] {
		path, lines := []component{{"sickbay", string(reason.Kind)}}, []string{reason.Message, reason.Detail, reason.Advice}
		if r := reason.Result; r != nil {
			path, lines = []component{{"scope", r.Scope}, {"testcase", r.Name()}}, append(lines, "ID: "+r.ID())
		}
		reply.Failed = append(reply.Failed, failedTest{path, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")})
	}
	return reply
}

// judge takes a session's reports as one, so that limits on how many tests may fail hold for the whole.
func (e edge) judge(c compat.Call) (v gate.Verdict, _ error) {
	ctx := c.Context()
	s, err := e.session(c, c.URL.Query().Get("session-id"))
	if err != nil {
		return v, err
	}
	deliveries, err := vendorstate.Posted[delivery](ctx, e.Services.VendorState, s.Origin.Suite, s.deliveries())
	if err != nil {
		return v, err
	}
	var events []event
	for _, d := range deliveries {
		events = append(events, d.Events...)
	}
	reports, err := e.reports(ctx, s)
	if err == nil && len(reports) == 0 && len(events) > 0 {
		reports = append(reports, reportOf(events))
		as := access.From(ctx)
		as.Trusted = as.Trusted && !slices.ContainsFunc(deliveries, func(d delivery) bool { return !d.Trusted })
		err = e.record(access.As(ctx, as), s, nil, reports[0])
	}
	rules, rulesErr := e.Rules(ctx, s.Origin)
	if err = cmp.Or(err, rulesErr); err != nil {
		return v, err
	}
	whole := result.Merge(reports...)
	v = gate.Judge(result.Part{Report: whole, Proof: result.ReportsAlone}, rules)
	for _, d := range deliveries {
		if d.Refusal != "" {
			v.Block(gate.KindIncomplete, "one of the session's uploads was refused: %s", d.Refusal)
		}
	}
	if gap := discrepancy(whole, events); gap != "" {
		v.Block(gate.KindIncomplete, "%s", gap).Advice = `Look in the output of "record tests" for an upload that failed, and run the job again.`
	}
	if !v.OnReportsAlone() || s.Origin.Subset {
		return v, nil
	}
	in := api.BaselineIn{InSuite: api.InSuite{Suite: s.Origin.Suite}, Body: api.BaselineFor{Origin: s.Origin, Ancestors: []string{s.Origin.Commit}}}
	baseline, err := e.Services.Query.Baseline(ctx, in)
	if v.BlockOnMissing(missing(baseline, whole.Results)); v.Decision != gate.Pass {
		v.Reasons[0].Advice = "The quarantined failure may have stopped the run early. If they were deleted, or the session is meant to run only some tests, give it --flavor subset=true."
	}
	return v, err
}

// reports returns those that a session has recorded.
func (e edge) reports(ctx context.Context, s session) (reports []result.Report, _ error) {
	suite := api.InSuite{Suite: s.Origin.Suite}
	runs, err := e.Services.Query.Run(ctx, api.RunIn{InSuite: suite, Run: s.Origin.Run})
	for _, run := range runs {
		for _, h := range slices.Concat(run.Parts, run.Replaced) {
			p, err := e.Services.Query.Part(ctx, api.PartIn{InSuite: suite, ID: h.ID})
			if err != nil {
				return nil, err
			}
			reports = append(reports, p.Evidence().Report)
		}
	}
	return reports, err
}
