package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/history"
)

// giveProofs gives each rule that has a guard the proven flakes that its automation last saw.
func giveProofs(ctx context.Context, r store.Reader, suite model.Suite, s *model.Snapshot) error {
	if !slices.ContainsFunc(s.Rules, model.Rule.OnEvidence) {
		return nil
	}
	alarms, err := r.Alarms(ctx, suite.ID)
	proofs := make(map[[3]string]health.Proofs, len(s.Rules))
	for i := range alarms {
		if a := &alarms[i]; a.Proofs.Signatures != nil || a.Proofs.Spotless {
			proofs[[3]string{a.Automation, a.ID, a.Project}] = a.Proofs
		}
	}
	for i, q := range s.Rules {
		if a := suite.Automation(q.Automation); a != nil && q.OnEvidence() {
			m := a.Monitor
			if m.Kind != health.ByEvidence { // the settings have changed, and the rule holds until they are evaluated
				m = health.Monitor{Kind: health.ByEvidence}.WithDefaults()
			}
			s.Rules[i].Facts = m.Guard(proofs[[3]string{q.Automation, q.TestID, q.Project}], s.Taken)
		}
	}
	return err
}

// round names the jobs that share a snapshot: all of a run's first attempts, or those that are re-run together.
func round(attempt int, job string) string {
	if attempt <= 1 {
		return ""
	}
	return fmt.Sprint(attempt, " ", job)
}

// Start stores that a job has started, so that its run is incomplete until the part comes, and returns the job's rules.
func (s Service) Start(ctx context.Context, in api.StartIn) (snapshot model.Snapshot, _ error) {
	h := partfile.Head{ID: in.Body.ID, Origin: in.Body.Origin, Lane: in.Body.Lane, Unfinished: true}
	if err := cmp.Or(access.RequireOrigin(ctx, model.RoleUpload, in.Suite, h.Origin), h.Check()); err != nil {
		return snapshot, err
	}
	s.admit(ctx, &h, false)
	o := h.Origin
	err := s.store.Write(ctx, func(w store.Writer) error {
		// The lock puts the freezing wholly before or after any change of rules.
		if _, err := w.LockSuite(ctx, o.Suite); err != nil {
			return err
		}
		heads, err := w.Heads(ctx, o.Suite, o.Run, o.Variant)
		if err != nil {
			return err
		}
		if o.Attempt == 0 && slices.ContainsFunc(heads, func(earlier partfile.Head) bool { return mayRepeat(h, earlier) }) {
			snapshot, err = current(ctx, w.Reader, o.Suite, s.now())
		} else {
			snapshot, err = freeze(ctx, w, model.FrozenSnapshot{Suite: o.Suite, Run: o.Run, Round: round(o.Attempt, o.Job)}, s.now())
		}
		if err != nil {
			return err
		}
		return w.AddHead(ctx, h)
	})
	if err == nil {
		err = s.history.CompleteGuards(ctx, o.Suite, snapshot, o.Branch, history.JobKey{Run: o.Run, Variant: o.Variant, Attempt: o.Attempt, Trusted: h.Trusted})
	}
	return onBranch(snapshot, o.Branch), err
}

// mayRepeat reports whether a job that CI does not count looks like a re-run, which takes fresh rules.
func mayRepeat(h, earlier partfile.Head) bool {
	o, e := h.Origin, earlier.Origin
	return h.ID != earlier.ID && h.Lane == earlier.Lane && o.Shard == e.Shard && (o.Job == "" || o.Job != e.Job) && (o.Step == e.Step || o.Shard.Count > 0)
}

func freeze(ctx context.Context, w store.Writer, f model.FrozenSnapshot, now time.Time) (model.Snapshot, error) {
	frozen, err := w.Frozen(ctx, f.Suite, f.Run, f.Round)
	if frozen != nil {
		return frozen.Snapshot, err
	}
	if err == nil {
		f.Snapshot, err = current(ctx, w.Reader, f.Suite, now)
	}
	if err == nil {
		err = w.Freeze(ctx, f)
	}
	return f.Snapshot, err
}

func current(ctx context.Context, r store.Reader, name string, now time.Time) (model.Snapshot, error) {
	suite, _, err := r.Suite(ctx, name)
	if err != nil {
		return model.Snapshot{}, err
	}
	rules, err := r.ActiveRules(ctx, name, now)
	s := model.Snapshot{Taken: now.UTC(), Rules: rules, Protection: suite.Protection, DefaultBranch: suite.Trunk()}
	if err == nil {
		s.Fixes, err = watchedFixes(ctx, r, name, now)
	}
	if err == nil {
		err = giveProofs(ctx, r, suite, &s)
	}
	return s, err
}

func onBranch(s model.Snapshot, branch string) model.Snapshot {
	s.Rules = slices.DeleteFunc(s.Rules, func(r model.Rule) bool { return !r.OnBranch(branch) })
	return s
}

// Snapshot returns the rules that an attempt started with, or else those of now. It stores nothing.
func (s Service) Snapshot(ctx context.Context, in api.SnapshotIn) (snapshot model.Snapshot, err error) {
	if err := cmp.Or(refusal.CheckName("a suite", in.Suite), refusal.CheckName("a run's key", in.Run), refusal.CheckName("a job", in.Job),
		refusal.CheckName("a branch", in.Branch), refusal.CheckName("a variant", in.Variant)); err != nil {
		return snapshot, err
	}
	denied := access.Require(ctx, model.RoleRead, in.Suite)
	if denied != nil {
		if suite, _, err := s.store.Suite(ctx, in.Suite); !suite.PublicSnapshot {
			return snapshot, cmp.Or(err, denied)
		}
	}
	var frozen *model.FrozenSnapshot
	if in.Attempt > 0 {
		frozen, err = s.store.Frozen(ctx, in.Suite, in.Run, round(in.Attempt, in.Job))
	}
	if frozen != nil {
		snapshot = frozen.Snapshot
	} else if err == nil {
		snapshot, err = current(ctx, s.store.Reader, in.Suite, s.now())
	}
	for i := range snapshot.Rules {
		r := &snapshot.Rules[i]
		if in.Variant == "" { // half of the facts would excuse too much
			r.Facts = nil
		}
		if denied != nil { // the public gets what a gate needs, and no one's name or words
			r.Terms, r.CreatedBy = model.Terms{EndsAt: r.EndsAt}, ""
		}
	}
	if err == nil && in.Variant != "" {
		err = s.history.CompleteGuards(ctx, in.Suite, snapshot, in.Branch, history.JobKey{Run: in.Run, Variant: in.Variant, Attempt: in.Attempt, Trusted: in.Trustworthy && access.From(ctx).Trusted})
	}
	return onBranch(snapshot, in.Branch), err
}
