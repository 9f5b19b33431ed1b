package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/ci/fingerprint"

	"al.essio.dev/pkg/shellescape"
)

// InTest names the subject in its suite.
func (l *Lab) InTest() api.InTest { return api.InTest{InSuite: l.Suite, Test: l.subjectID()} }

// A file is what a history has on the subject.
type file struct {
	triage.Sightings
	// notes are the newest first.
	notes []model.Triage
}

func (l *Lab) fetch(ctx context.Context) (f file, err error) {
	if l.Absent {
		return f, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if f.Sightings, err = client.Call(ctx, l.Client, api.GetSightings, api.SightingsIn{InTest: l.InTest(), Project: l.subject.Project}); err != nil {
		return f, err
	}
	notes, err := client.List(ctx, l.Client, api.ListTriages, api.ListTriagesIn{InSuite: l.Suite, Test: l.subjectID()}, 20)
	f.notes = slices.DeleteFunc(api.Models(notes), func(t model.Triage) bool { return t.Test.Project != l.subject.Project })
	return f, err
}

// commit returns the one that is checked out, or "" if the tree differs from it.
func (l *Lab) commit(ctx context.Context) string {
	if checkout := l.Repo.Checkout(ctx); !checkout.Dirty {
		return checkout.Commit
	}
	return ""
}

// Triage finds why the subject flakes, and stores the note. A history that fails only leaves it unstored.
// Its plan gives the limits, and the manifest's rules say whether it is quarantined.
func (l *Lab) Triage(ctx context.Context, plan triage.Brief, manifest []*rule.Rule) (t model.Triage, err error) {
	boxed, ctx := ctx, context.WithoutCancel(ctx) // a partial note needs all but the experiments too
	known, err := l.fetch(ctx)
	if err != nil {
		l.Notify("going on without history: " + err.Error())
	}
	t.Commit = l.commit(ctx)
	plan.Pace, plan.Test, plan.Sightings = l.Pace, l.aliasOf(triage.RefTo(l.subject)), known.Sightings
	plan.Here = fingerprint.Take(ctx, l.Repo, l.Env, fingerprint.FindRuntimes(ctx, l.Repo, l.Env), l.spec.Command...)
	earlier := slices.IndexFunc(known.notes, model.Triage.HasNote)
	if earlier >= 0 {
		plan.Earlier, plan.SameCode = &known.notes[earlier].Note, t.Commit != "" && t.Commit == known.notes[earlier].Commit
	}
	if t.Note, err = triage.Run(boxed, l, plan); err != nil {
		return t, err
	}
	if earlier >= 0 {
		e := known.notes[earlier]
		t.Earlier = fmt.Sprintf("%s of %s: %s", e.ID, e.Made.At.Format(time.DateOnly), e.Classification)
	}

	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	l.route(ctx, &t.Note)
	l.advise(ctx, &t, manifest)
	t.Rewrite(l.secrets.inProse, l.stripCommand)
	stored, err := client.Call(ctx, l.Client, api.AddTriage, api.AddTriageIn{InSuite: l.Suite, Body: api.NewTriageOf(t.NewTriage)})
	if err != nil {
		l.Notify("the note was not stored, so verify will have no baseline: " + err.Error())
		t.TestID = l.subjectID()
		return t, nil
	}
	return stored.Model(), nil
}

// route names the owners of a note's role. Where CODEOWNERS gives it none, the test's own are told.
func (l *Lab) route(ctx context.Context, n *triage.Note) {
	tree := source.New(l.Repo)
	declaring := func(r *result.Result) string { file, _ := tree.FailingLine(ctx, r); return file }
	var files []string
	switch n.Owner.Role {
	case triage.PolluterOwner:
		for _, f := range n.Findings {
			for _, culprit := range l.testsBehind(f.Culprits) {
				files = append(files, declaring(culprit))
			}
		}
	case triage.ProductOwner:
		files = tree.Product(ctx, l.subject, n.Failure.Message)
	case triage.PipelineOwner:
		files = tree.Pipelines(ctx)
	case triage.TestOwner:
	}
	if n.Owner.Names = tree.OwnersOf(ctx, files...); n.Owner.Names == nil {
		n.Owner.Names = tree.OwnersOf(ctx, declaring(l.subject))
	}
}

// advise gives a note its commands, and the end of the test's quarantine.
func (l *Lab) advise(ctx context.Context, t *model.Triage, manifest []*rule.Rule) {
	if len(t.Findings) > 0 && t.Findings[0].Baseline.Failed > 0 {
		t.Reproduce = l.reproduce(t.Findings[0])
	}
	if len(t.Findings) > 0 && t.Reproduce != l.verifyCommand() {
		t.Verify = l.verifyCommand()
	}
	stored, _ := client.Call(ctx, l.Client, api.GetSnapshot, api.SnapshotIn{InSuite: l.Suite}) // storing the note will say what is wrong
	if q := l.RuleFor(slices.Concat(manifest, stored.Model().Grants(nil))); q != nil {
		if t.Quarantined, t.Issue = true, q.Issue; !q.Expires.IsZero() {
			t.Expiry = q.Expires.Format(time.DateOnly)
			return
		}
	}
	if t.Classification == triage.Broken {
		return
	}
	expiry := l.Now().UTC().AddDate(0, 0, 14).Format(time.DateOnly)
	if !t.Quarantined {
		t.Expiry = expiry
	}
	t.Quarantine = shellescape.QuoteCommand([]string{
		"sickbay", "manifest", "add", l.selector.Test, "--scope", l.selector.Scope,
		"--owner", cmp.Or(strings.Join(t.Owner.Names, " "), "OWNER"), "--issue", cmp.Or(t.Issue, "ISSUE"),
		"--reason", "Triage: " + string(t.Classification), "--expires-on", expiry,
	})
}

// reproduce returns the runner's own command for a finding, or else sickbay's, which replays the note.
func (l *Lab) reproduce(f triage.Finding) string {
	if f.Command == nil {
		return l.verifyCommand()
	}
	var before []string
	if set := variables(triage.Conditions{Env: f.Conditions.Env}, nil); set != nil {
		before = append([]string{"env"}, set...)
	}
	if cpus := f.Conditions.CPUs; cpus > 0 {
		before = append(before, "taskset", "-c", fmt.Sprint("0-", cpus-1))
	}
	return l.commandLine(before, f.Command)
}

// verifyCommand returns the one that proves a fix of the subject.
func (l *Lab) verifyCommand() string {
	args := []string{"sickbay", "verify", l.selector.Test, "--scope", l.selector.Scope}
	if l.subject.Project != "" {
		args = append(args, "--project", l.subject.Project)
	}
	return l.commandLine(append(args, "--"), l.spec.Command)
}
