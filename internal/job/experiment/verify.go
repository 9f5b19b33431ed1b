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
	// Verified means that the fix held here, and everywhere else that it has to.
	Verified bool `json:"verified"`
	triage.Verification
	Fix *model.Fix `json:"fix,omitzero"`
	// Unproven means that the runs were clean, but that does not show a fix.
	Unproven bool `json:"unproven,omitzero"`
	// OldCode is nil if the runs were not clean, or if the code has not changed.
	OldCode *OldCode `json:"oldCode,omitzero"`
	// Pending says what a fix that held still needs.
	Pending string `json:"pending,omitempty"`
}

// Verify tries a fix of the subject under the conditions of its last note that has any, in no fewer than minRuns runs.
// It tells the history whether the fix held or was refuted. Clean runs that prove nothing are not recorded.
func (l *Lab) Verify(ctx context.Context, minRuns int) (Verification, error) {
	history, err := l.readHistory(ctx)
	if err != nil {
		// Without the baseline, a leak that is still there would pass.
		return Verification{}, fmt.Errorf("the test's notes could not be read: %w", err)
	}
	baseline := history.baseline()
	if err := l.checkCommand(&baseline.Note); err != nil {
		return Verification{}, err
	}

	tried, err := triage.Verify(ctx, l, l.Pace, &baseline.Note, history.sightings, minRuns)
	v := Verification{Verification: tried}
	if err != nil {
		return v, err
	}
	if conclusive := v.Held || v.Refuted; !conclusive {
		return v, nil
	}

	commit := l.cleanCommit()
	if v.Held {
		if history.isEmpty() {
			v.Pending = "no failure of the test is known, so there is no fix to prove; triage it where it fails"
			return v, nil
		}
		compared, err := l.compareWithFailingCode(ctx, history, minRuns)
		if err != nil {
			return v, err
		}
		v.OldCode = compared.OldCode
		if compared.unproven != "" {
			v.Unproven = true
			v.Pending = compared.unproven
			return v, nil
		}
		if compared.isUntracked {
			commit = ""
		}
	}

	claim := l.claimFor(ctx, tried, commit, history)
	l.recordClaim(ctx, claim, &v)
	return v, nil
}

// claimFor returns what to tell the history of a fix that has been tried. The commit is "" if the tree is not clean.
func (l *Lab) claimFor(ctx context.Context, tried triage.Verification, commit string, history subjectHistory) api.Claim {
	inCI := ci.Platform(l.Env) != ""
	claim := api.Claim{
		Test:         l.subjectAlias(),
		FixingCommit: api.FixingCommit{Commit: commit},
		Runs:         tried.Runs,
		Held:         tried.Held,
		Here:         !inCI,
		InCI:         inCI,
		NeedsCI:      inCI || l.projectHasCI(ctx, history),
		Owner:        triage.Route{Role: triage.TestOwner},
	}
	if commit != "" {
		claim.Committed = l.Repo.Committed(ctx, commit)
	}
	claim.Owner.Names = l.ownersFor(ctx, &triage.Note{Owner: claim.Owner})

	earlier := history.latestFix()
	if earlier == nil {
		return claim
	}
	if earlier.Commit == "" {
		claim.Continues = true
		return claim
	}
	claim.Continues = l.Repo.Has(ctx, earlier.Commit, earlier.Committed) == checkout.Has
	if claim.Continues && !inCI {
		claim.InCI = l.heldInCI(ctx, earlier, tried.Checks[0].Runs)
	}
	return claim
}

// projectHasCI reports whether there is any sign that the subject runs in CI, where a fix then has to hold too.
func (l *Lab) projectHasCI(ctx context.Context, history subjectHistory) bool {
	return history.sightings.InCI || l.Client.Remote || source.New(l.Repo).Pipelines(ctx) != nil
}

// recordClaim stores a claim, and completes a verification with what the history makes of it.
func (l *Lab) recordClaim(ctx context.Context, claim api.Claim, v *Verification) {
	stored, err := client.Call(ctx, l.Client, api.ClaimFix, api.ClaimFixIn{InSuite: l.Suite, Body: claim})
	if err != nil {
		v.Pending = "it could not be recorded: " + err.Error()
		return
	}

	v.Fix = stored.Model().Fix()
	if v.Held && v.Fix != nil {
		v.Verified = v.Fix.Stands()
		v.Pending = v.Fix.Pending(v.Checks[0].Runs)
	}
}

// checkCommand refuses a command that cannot show a note's failure, and warns of one that may not.
func (l *Lab) checkCommand(note *triage.Note) error {
	if note.NeedsRaceFlag() && !l.detectsRaces() {
		return errors.New("triage found a data race, which go test shows only with -race")
	}

	advised := cmp.Or(note.Verify, note.Reproduce)
	if advised != "" && advised != l.verifyCommand() {
		l.Notify("triage ran another command, whose flags may matter: " + l.secrets.inProse(advised))
	}
	return nil
}

// detectsRaces reports whether the command, or GOFLAGS, turns Go's race detector on.
func (l *Lab) detectsRaces() bool {
	raceFlag := regexp.MustCompile(`(^|[ =])--?race(=true|=1)?( |$)`)
	return slices.ContainsFunc(l.spec.Command, raceFlag.MatchString) || raceFlag.MatchString(l.Env.Get("GOFLAGS"))
}

// heldInCI reports whether the subject has passed often enough, and never failed, in trusted runs of commits that have a fix.
func (l *Lab) heldInCI(ctx context.Context, fix *model.Fix, passesNeeded int) bool {
	const (
		// Many results are of other branches and projects, so more are read than are needed.
		resultsPerPass = 20
		// The clock that dated the commit may be ahead of the one that dated a result.
		clockSkew = time.Hour
	)
	in := api.ListResultsIn{InSuite: l.Suite, Test: l.subjectID()}
	// If the history fails, there are too few results, and so the fix has not held.
	results, _ := client.List(ctx, l.Client, api.ListResults, in, resultsPerPass*passesNeeded)

	hasFix := l.descendsFrom(ctx, fix.Commit)
	earliest := fix.Committed.Add(-clockSkew)
	passes := 0
	for _, r := range results {
		ranInTrustedCI := r.Trusted && r.InCI && !r.Cached
		mayHaveFix := r.Project == l.subject.Project && !r.Time.Before(earliest)
		if !ranInTrustedCI || !mayHaveFix || !hasFix(r.Commit) {
			continue
		}
		if isFailure(r.Outcome) {
			return false
		}
		if r.Outcome == result.Passed && !r.Apart {
			passes++
		}
	}
	return passes >= passesNeeded
}

// descendsFrom returns a function that tells whether a commit has an ancestor. It asks git only once about each commit.
func (l *Lab) descendsFrom(ctx context.Context, ancestor string) func(commit string) bool {
	answers := map[string]bool{}
	return func(commit string) bool {
		if _, asked := answers[commit]; !asked {
			_, err := l.Repo.Git(ctx, "merge-base", "--is-ancestor", "--end-of-options", ancestor, commit)
			answers[commit] = err == nil
		}
		return answers[commit]
	}
}
