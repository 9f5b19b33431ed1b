package smarttests

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/redact"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"
)

// The client sends each result twice: in the runner's own report, and as an event. The report has the
// names that "sickbay run" gives, and the errors outside tests, so it is what gets recorded. The events are its check.

// A delivery is what one request left for the gate: a batch of events, or why it was refused.
type delivery struct {
	Events  []event `json:"events,omitempty"`
	Refusal string  `json:"refusal,omitempty"`
	// Trusted says whether the events' token was. The gate's token must not vouch for another's.
	Trusted bool `json:"trusted,omitzero"`
}

func (s session) deliveries() string { return fmt.Sprint("smart-tests deliveries ", s.ID) }

type component struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

type event struct {
	Path []component `json:"testPath"`
	// Status is 1 for a pass and 2 for a skip. Any other is a failure.
	Status  int     `json:"status"`
	Seconds float64 `json:"duration"`
	Stderr  string  `json:"stderr,omitempty"`
}

func (v event) outcome() result.Outcome {
	return map[int]result.Outcome{1: result.Passed, 2: result.Skipped}[v.Status]
}

// receive keeps any refusal for the gate, since the client only warns of one.
func (e edge) receive(add func(c compat.Call, s session, body []byte) error) func(compat.Call) (any, error) {
	return func(c compat.Call) (any, error) {
		s, err := e.session(c, c.PathValue("session"))
		if err != nil {
			return nil, err
		}
		reply, err := e.WithBody(c, s.Origin.Suite, func(body []byte) (any, error) { return struct{}{}, add(c, s, body) })
		if err == nil {
			return reply, nil
		}

		ctx := context.WithoutCancel(c.Context()) // the client may have given up
		problem := e.Problem(ctx, err)
		if err := e.keepForGate(ctx, s, delivery{Refusal: redact.Text(problem.Detail)}); err != nil {
			return nil, err
		}
		return nil, problem
	}
}

func (e edge) keepForGate(ctx context.Context, s session, d delivery) error {
	return e.Services.VendorState.Post(ctx, s.Origin.Suite, s.deliveries(), d)
}

func (e edge) addReport(c compat.Call, s session, body []byte) error {
	form, err := c.Form(body)
	if err != nil {
		return err
	}
	report, err := compat.ReadReport(form["file"])
	if err != nil {
		return err
	}
	if len(report.Results) == 0 && !report.Fragment {
		report.Empty = []string{"one of the session's reports"}
	}
	return e.record(c.Context(), s, form["file"], report)
}

func (e edge) record(ctx context.Context, s session, content []byte, report result.Report) error {
	alias.WorkingFolder{}.Locate(report.Results)
	if err := e.Link(ctx, s.Origin.Suite, report.Results); err != nil {
		return err
	}
	part := result.Part{Report: report, MayBeEmpty: len(report.Empty) == 0}
	_, err := e.Record(ctx, compat.PartID(s.Origin, content), s.Origin, part)
	return err
}

func (e edge) addEvents(c compat.Call, s session, body []byte) error {
	var batch struct {
		Events []event `json:"events"`
	}
	if err := compat.Decode(body, &batch); err != nil {
		return err
	}
	for i := range batch.Events {
		v := &batch.Events[i]
		if len(v.Path) == 0 {
			return refusal.Invalid("event %d of the batch has no testPath", i+1)
		}
		if v.outcome() != result.Failed {
			v.Stderr = ""
		}
		v.Stderr = scan.Clip(redact.Text(v.Stderr))
	}
	return e.keepForGate(c.Context(), s, delivery{Events: batch.Events, Trusted: access.From(c.Context()).Trusted})
}

// reportOf stands in for reports that did not come, so that their results are not lost.
func reportOf(events []event) result.Report {
	var b result.Builder
	for _, v := range events {
		attempt := result.Attempt{Outcome: v.outcome(), Duration: time.Duration(v.Seconds * float64(time.Second))}
		if attempt.Outcome == result.Failed {
			attempt.Failures = []result.Failure{{Detail: v.Stderr}}
		}
		r := &result.Result{Outcome: attempt.Outcome, Attempts: []result.Attempt{attempt}}
		v.identify(r)
		b.KeepApart(r)
		b.Repeat(r)
	}
	b.Fail("", "no report that sickbay can read came with these results, so some may be missing",
		"Use smart-tests 2.12 or later, with reports in a format that sickbay reads, such as JUnit XML.")
	return b.Report
}

// identify gives a result the scope and titles of the event's path.
func (v event) identify(r *result.Result) {
	var class string
	for i, c := range v.Path {
		switch last := i == len(v.Path)-1; {
		case c.Type == "file" && !last:
			r.File = c.Name
		case c.Type == "class" && !last:
			class = c.Name
		default:
			r.Path = append(r.Path, c.Name)
			if c.Type == "subtest" {
				r.Style = result.StyleGo
			}
		}
	}
	last := len(r.Path) - 1
	r.Path[last], r.Params = result.SplitParams(r.Path[last])
	r.Scope = cmp.Or(class, r.File)
	if module, isPython := strings.CutSuffix(r.File, ".py"); isPython {
		r.Scope = r.File
		r.Style = result.StylePython
		if classes, ok := strings.CutPrefix(class, strings.ReplaceAll(module, "/", ".")+"."); ok {
			r.Path = append(strings.Split(classes, "."), r.Path...)
		}
	}
}
