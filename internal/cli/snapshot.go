package cli

import (
	"context"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/approval"
	"sickbay/internal/job/manifest/inforce"
)

// lookup returns what the flags and the environment say of which manifest to read, and which of its entries hold.
func (a *app) lookup() inforce.Lookup {
	return inforce.Lookup{
		Repo:       a.repo,
		Env:        a.Env,
		Now:        a.Now,
		NamedFile:  a.manifest,
		NamedSuite: a.namedSuite(),
		Suite:      a.suiteID,
		Overrides: inforce.Overrides{
			Commit: a.origin.Commit,
			Branch: a.origin.Branch,
			Event:  result.Trigger(a.origin.event),
			Labels: a.origin.labels.text,
		},
	}
}

func (a *app) manifestFile() manifest.File {
	return a.lookup().File()
}

func (a *app) loadManifest() (*manifest.Manifest, error) {
	return a.lookup().Load()
}

// review returns what this job tests.
func (a *app) review(ctx context.Context) approval.Review {
	return a.lookup().Review(ctx)
}

// inOwnVariant sets aside the rules for other variants than this command's, where it has no history to ask.
// The variant takes git, CI and the runtimes to learn, so that is done only if a rule depends on it.
func (a *app) inOwnVariant(ctx context.Context, snapshot rule.Snapshot) (rule.Snapshot, error) {
	if !snapshot.DependsOnVariant() {
		return snapshot, nil
	}
	j, err := a.newJob(ctx, nil, toRead)
	if err != nil {
		return rule.Snapshot{}, err
	}
	return j.InOwnVariant(snapshot), nil
}

// snapshot returns the manifest's rules that are in force, in whichever variant.
func (a *app) snapshot(ctx context.Context) (rule.Snapshot, error) {
	return a.lookup().Snapshot(ctx)
}
