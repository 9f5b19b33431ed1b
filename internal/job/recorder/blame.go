package recorder

import (
	"context"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/blame"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/move"
	"sickbay/internal/core/result"
)

// This file has the history say whose a verdict's failures are. That changes no decision, so a fault only leaves it unknown.

// Blame says whose each of the job's blocking failures is. The job's part keeps that.
func (j *Recording) Blame(ctx context.Context, verdict *gate.Verdict) {
	reasons := verdict.Unattributed()
	if len(reasons) == 0 {
		return
	}

	if ctx.Err() != nil {
		leaveUnknown(reasons, "the run was interrupted")
		return
	}

	// Nothing is fetched for a history that has no run to compare with, so the first question goes by what is at hand.
	anyRun := false
	if j.historyIsDown() {
		leaveUnknown(reasons, whyUnanswered(j.startErr))
	} else {
		anyRun = j.attribute(ctx, j.originWithBase(), reasons, move.Set{})
	}

	// A part file may go to a gate that has the history which this job lacks.
	needsBase := anyRun || j.Out != ""
	hasOtherBase := needsBase && j.settleBase(ctx)
	if anyRun {
		moves := j.moves(ctx).Set
		if hasOtherBase || !moves.Empty() {
			j.attribute(ctx, j.Origin, reasons, moves)
		}
	}

	for _, reason := range reasons {
		j.explainUnexcused(reason)
	}
}

// blameBuild says whose those of a build's failures are of which their own jobs could not tell.
func (c Connection) blameBuild(ctx context.Context, verdict *gate.Verdict, parts []*gate.RecordedPart) {
	for _, failures := range gate.GroupByJob(verdict.Unattributed(), parts) {
		c.attribute(ctx, failures.Part.Origin, failures.Reasons, move.Set{})
	}
}

// BlameWithoutHistory says of each of a verdict's failures that there is no history to tell whose it is.
func BlameWithoutHistory(verdict *gate.Verdict) {
	leaveUnknown(verdict.Unattributed(), noHistory)
}

const noHistory = "there is no history to compare with"

// attribute says whose some of one job's failures are. It reports whether the job's target branch has any trusted run.
func (c Connection) attribute(ctx context.Context, job result.Origin, reasons []*gate.Reason, moves move.Set) (anyRun bool) {
	if c.Absent {
		leaveUnknown(reasons, noHistory)
		return false
	}

	err := c.askAtBase(ctx, job, func(atBase api.AtBase) (wantsMore bool, _ error) {
		for batch := range slices.Chunk(reasons, api.MaxCharges) {
			answer, err := c.askBlame(ctx, atBase, batch, moves)
			if err != nil {
				return false, err
			}
			for i, reason := range batch {
				reason.Attribute(answer.Blames[i])
			}
			anyRun = answer.AnyRun
			wantsMore = wantsMore || anyRun && slices.ContainsFunc(answer.Blames, blame.MayImprove)
		}
		return wantsMore, nil
	})
	if err != nil {
		leaveUnknown(reasons, whyUnanswered(err))
	}
	return anyRun
}

// askBlame returns the history's answer, which has one blame for each reason.
func (c Connection) askBlame(ctx context.Context, atBase api.AtBase, reasons []*gate.Reason, moves move.Set) (api.Blames, error) {
	ctx, cancel := c.within(ctx, 2*briefly)
	defer cancel()

	in := api.AssignBlameIn{InSuite: api.InSuite{Suite: atBase.Origin.Suite}, Body: api.Charges{AtBase: atBase}}
	for _, reason := range reasons {
		charge := blame.ChargeOf(reason.Result)
		if old, moved := moves.Origin(result.NewCase(reason.Result)); moved {
			charge.TestID = old.Test().ID() // The history knows the test by that name.
		}
		in.Body.Failures = append(in.Body.Failures, charge)
	}
	answer, err := client.Call(ctx, c.Client, api.AssignBlame, in)
	if err == nil && len(answer.Blames) != len(reasons) {
		return api.Blames{}, fmt.Errorf("%s answered for %d of %d failures", c.Client.Where, len(answer.Blames), len(reasons))
	}
	return answer, err
}

// leaveUnknown gives a reason to each failure of which nothing has been said yet.
func leaveUnknown(reasons []*gate.Reason, why string) {
	for _, reason := range reasons {
		if reason.Result.Blame == nil {
			reason.Attribute(blame.Unknown(why))
		}
	}
}

// whyUnanswered says why the history gave no answer. A part keeps the words, so they leave out the error's own.
func whyUnanswered(err error) string {
	if isDenial(err) {
		return "this job may not read the history"
	}
	return "the history did not answer"
}
