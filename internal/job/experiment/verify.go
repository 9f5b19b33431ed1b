package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/ci"
)

// A Verification is what is known of a fix.
type Verification struct {
	// Verified means that it held here, and everywhere else that it has to.
	Verified bool `json:"verified"`
	triage.Verification
	Fix *model.Fix `json:"fix,omitzero"`
	// Pending says what a fix that held still needs.
	Pending string `json:"pending,omitempty"`
}

// Verify tries a fix of the subject under the conditions of its last note that has any, and records one that holds.
func (l *Lab) Verify(ctx context.Context, least int) (v Verification, _ error) {
	known, err := l.fetch(ctx)
	if err != nil { // without the baseline, a leak that is still there would pass
		return v, fmt.Errorf("the test's notes could not be read: %w", err)
	}
	baseline := known.baseline()
	if err := l.checkCommand(&baseline.Note); err != nil {
		return v, err
	}
	v.Verification, err = triage.Verify(ctx, l, l.Pace, &baseline.Note, known.Sightings, least)
	if err != nil || !v.Held && !v.Refuted {
		return v, err
	}
	commit := l.commit(ctx)
	if v.Held && commit != "" && commit == baseline.Commit {
		v.Pending = fmt.Sprintf("commit %.7s is the one that failed in triage, so it has no fix; commit one, and verify again", commit)
		return v, nil
	}
	inCI := ci.Platform(l.Env) != ""
	claim := api.Claim{
		Test: l.aliasOf(triage.RefTo(l.subject)), FixingCommit: api.FixingCommit{Commit: commit}, Runs: v.Runs, Held: v.Held, Here: !inCI, InCI: inCI,
		NeedsCI: inCI || known.InCI || l.Client.Remote || source.New(l.Repo).Pipelines(ctx) != nil,
	}
	if claim.Commit != "" {
		claim.Committed = l.Repo.Committed(ctx, claim.Commit)
	}
	unrouted := triage.Note{Owner: triage.Route{Role: triage.TestOwner}}
	l.route(ctx, &unrouted)
	if claim.Owner = unrouted.Owner; len(known.notes) > 0 && known.notes[0].Fix() != nil {
		earlier := known.notes[0].Fix()
		claim.Continues = earlier.Commit == "" || l.Repo.Has(ctx, earlier.Commit, earlier.Committed) == checkout.Has
		if claim.Continues && earlier.Commit != "" && !inCI {
			claim.InCI = l.heldInCI(ctx, earlier, v.Checks[0].Runs)
		}
	}
	stored, err := client.Call(ctx, l.Client, api.ClaimFix, api.ClaimFixIn{InSuite: l.Suite, Body: claim})
	if v.Fix = stored.Model().Fix(); err != nil {
		v.Pending = "it could not be recorded: " + err.Error()
	} else if v.Held && v.Fix != nil {
		v.Verified, v.Pending = v.Fix.Stands(), v.Fix.Pending(v.Checks[0].Runs)
	}
	return v, nil
}

// baseline returns the latest note with a cause that was seen to fail, or else with failures in the suite, or else an empty one.
func (f file) baseline() model.Triage {
	for _, fits := range []func(model.Triage) bool{model.Triage.HasBaseline, func(t model.Triage) bool { return t.InSuite.Failed > 0 }} {
		if i := slices.IndexFunc(f.notes, fits); i >= 0 {
			return f.notes[i]
		}
	}
	return model.Triage{}
}

// checkCommand refuses a command that cannot show a note's failure, and warns of one that may not.
func (l *Lab) checkCommand(n *triage.Note) error {
	words := slices.Concat(l.spec.Command, []string{l.Env.Get("GOFLAGS")})
	if n.NeedsRaceFlag() && !slices.ContainsFunc(words, regexp.MustCompile(`(^|[ =])--?race(=true|=1)?( |$)`).MatchString) {
		return errors.New("triage found a data race, which go test shows only with -race")
	}
	if advised := cmp.Or(n.Verify, n.Reproduce); advised != "" && advised != l.verifyCommand() {
		l.Notify("triage ran another command, whose flags may matter: " + l.secrets.inProse(advised))
	}
	return nil
}

// heldInCI reports whether the subject has passed so many times, and never failed, in trusted runs of commits that have a fix.
func (l *Lab) heldInCI(ctx context.Context, fix *model.Fix, needed int) bool {
	in := api.ListResultsIn{InSuite: l.Suite, Where: "test.id = '" + l.subjectID() + "'"}
	results, _ := client.List(ctx, l.Client, api.ListResults, in, 20*needed) // with none, it has not
	has := map[string]bool{}
	for _, r := range results {
		if !r.Trusted || !r.InCI || r.Cached || r.Project != l.subject.Project || r.Time.Before(fix.Committed.Add(-time.Hour)) {
			continue
		}
		if _, asked := has[r.Commit]; !asked {
			_, err := l.Repo.Git(ctx, "merge-base", "--is-ancestor", "--end-of-options", fix.Commit, r.Commit)
			has[r.Commit] = err == nil
		}
		switch {
		case !has[r.Commit]:
		case r.Outcome < result.Passed:
			return false
		case r.Outcome == result.Passed && !r.Apart:
			needed--
		}
	}
	return needed <= 0
}
