package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/approval"
)

func (a *app) manifestFile() manifest.File {
	if a.manifest != "" {
		return manifest.File{Path: a.repo.Abs(a.manifest), Name: a.manifest}
	}
	path := filepath.Join(a.repo.Root, manifest.FileName)
	name, _ := filepath.Rel(a.repo.Dir, path) // both are absolute
	return manifest.File{Path: path, Name: name}
}

func (a *app) loadManifest() (*manifest.Manifest, error) {
	file := a.manifestFile()
	m, err := file.Load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingManifest{file.Name}
	}
	return m, err
}

type missingManifest struct{ name string }

func (m missingManifest) Error() string {
	return fmt.Sprintf(`there is no manifest at %s; "sickbay manifest add" makes one`, m.name)
}

// review returns what this job is of. Outside CI that takes no call to git.
func (a *app) review(ctx context.Context) approval.Review {
	r := approval.Review{Repo: a.repo, Env: a.Env, Now: a.Now}
	if ci.Platform(a.Env) != "" || a.origin.event != "" || a.origin.labels.given {
		r.Job = ci.Find(ctx, a.Env, a.repo, strings.TrimSpace(a.origin.Commit))
		r.Job.Event, r.Job.Branch = cmp.Or(result.Trigger(a.origin.event), r.Job.Event), cmp.Or(a.origin.Branch, r.Job.Branch)
		r.Job.StartedFor = cmp.Or(a.origin.Branch, r.Job.StartedFor)
	}
	if labels, given := a.origin.labels.text, a.origin.labels.given; given {
		if r.Labels = ci.SplitLabels(labels); r.Job.Platform == "" {
			r.Job.Event = cmp.Or(r.Job.Event, result.EventPullRequest)
		}
	}
	return r
}

// A grant is one of the ways in which a manifest can judge a change.
type grant func(m *manifest.Manifest, p manifest.Proposal, suite string, now time.Time) rule.Snapshot

// snapshot returns the manifest's rules that are in force. A repository with no manifest has none.
func (a *app) snapshot(ctx context.Context) (s rule.Snapshot, err error) {
	m, err := a.loadManifest()
	if _, missing := errors.AsType[missingManifest](err); err != nil && (!missing || a.manifest != "") {
		return s, err
	}
	if m != nil {
		if len(m.Policy.Suites) > 0 {
			a.entrySuite = a.namedSuite()
		}
		s = a.granted(ctx, m, a.manifestSuite(ctx, m), (*manifest.Manifest).Approved)
	}
	if _, err := os.Stat(a.repo.Abs(manifest.FileName)); err == nil && a.manifest == "" && a.repo.Dir != a.repo.Root {
		s.Warnings = append(s.Warnings, fmt.Sprintf(
			"the %s here is not read: a repository has one, at its root, unless --manifest names another", manifest.FileName))
	}
	return s, nil
}

func (a *app) granted(ctx context.Context, m *manifest.Manifest, suite string, inChange grant) rule.Snapshot {
	if r := a.review(ctx); r.Job.Proposed() {
		return inChange(m, r.Proposal(ctx, a.manifestFile()), suite, a.Now())
	}
	return m.Snapshot(suite, a.Now())
}

// manifestSuite returns the suite whose entries apply, or "" for all: a person who runs one project of several need not name it.
func (a *app) manifestSuite(ctx context.Context, m *manifest.Manifest) string {
	if !m.NamesSuites() { // its name may take a process to learn
		return ""
	}
	suite := a.suiteID(ctx)
	if a.namedSuite() == "" && ci.Platform(a.Env) == "" && len(m.Policy.Suites) > 0 && !slices.Contains(m.Policy.Suites, suite) {
		return ""
	}
	return suite
}
