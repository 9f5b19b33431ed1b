// Package inforce finds a command's manifest, and says which of its entries are in force: those of the command's suite, and
// in a change that is yet to be merged, only those that have the approval they need.
package inforce

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/process"
)

// A Lookup is all that decides which manifest a command reads, and which of its entries hold.
type Lookup struct {
	Repo checkout.Repo
	Env  process.Env
	Now  func() time.Time
	// NamedFile is the manifest that the user has named, or "" for the one at the repository's root.
	NamedFile string
	// NamedSuite is the suite that the user has named, or "".
	NamedSuite string
	// Suite returns the command's suite, named or not. It may take a process to learn.
	Suite func(context.Context) string
	// Overrides are the user's word on what the job tests.
	Overrides Overrides
}

// File returns where the manifest is, or would be.
func (l Lookup) File() manifest.File {
	if l.NamedFile != "" {
		return manifest.File{Path: l.Repo.Abs(l.NamedFile), Name: l.NamedFile}
	}
	path := filepath.Join(l.Repo.Root, manifest.FileName)
	name, _ := filepath.Rel(l.Repo.Dir, path) // both are absolute
	return manifest.File{Path: path, Name: name}
}

// Load reads the manifest. If there is none, its error says how to make one.
func (l Lookup) Load() (*manifest.Manifest, error) {
	file := l.File()
	m, err := file.Load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingError{name: file.Name}
	}
	return m, err
}

type missingError struct{ name string }

func (e missingError) Error() string {
	return fmt.Sprintf(`there is no manifest at %s; "sickbay manifest add" makes one`, e.name)
}

// Snapshot returns the manifest's rules that are in force. A repository with no manifest has none, but a manifest that the
// user has named must be there.
func (l Lookup) Snapshot(ctx context.Context) (rule.Snapshot, error) {
	var snapshot rule.Snapshot
	m, err := l.Load()
	_, missing := errors.AsType[missingError](err)
	hasNone := missing && l.NamedFile == ""
	if !hasNone {
		if err != nil {
			return rule.Snapshot{}, err
		}
		snapshot = l.approved(ctx, m)
	}

	if l.ignoresManifestHere() {
		const ignored = "the %s here is not read: a repository has one, at its root, unless --manifest names another"
		snapshot.Warnings = append(snapshot.Warnings, fmt.Sprintf(ignored, manifest.FileName))
	}
	return snapshot, nil
}

// approved returns the rules of the command's suite. In a change, an entry that lacks its approval is not among them.
func (l Lookup) approved(ctx context.Context, m *manifest.Manifest) rule.Snapshot {
	suite := l.SuiteOf(ctx, m)
	if review := l.Review(ctx); review.Job.Proposed() {
		return m.Approved(review.Proposal(ctx, l.File()), suite, l.Now())
	}
	return m.Snapshot(suite, l.Now())
}

// ignoresManifestHere reports whether the working directory has a manifest that the user may wrongly take to be the one.
func (l Lookup) ignoresManifestHere() bool {
	if l.NamedFile != "" || l.Repo.Dir == l.Repo.Root {
		return false
	}
	_, err := os.Stat(l.Repo.Abs(manifest.FileName))
	return err == nil
}

// Checked returns a suite's rules as "manifest check" sees them, or with "" those of all suites. In a change, an entry that
// lacks its approval is a fault.
func (l Lookup) Checked(ctx context.Context, m *manifest.Manifest, suite string) rule.Snapshot {
	var snapshot rule.Snapshot
	if review := l.Review(ctx); review.Job.Proposed() {
		snapshot = m.Checked(review.Proposal(ctx, l.File()), suite, l.Now())
	} else {
		snapshot = m.Snapshot(suite, l.Now())
	}
	snapshot.Warnings = append(snapshot.Warnings, uncheckedEntries(m, suite)...)
	return snapshot
}

// uncheckedEntries warns of the entries for other suites. Unless the policy lists the suites, such a name may be a mistake.
func uncheckedEntries(m *manifest.Manifest, suite string) []string {
	if suite == "" || m.Policy.Suites != nil {
		return nil
	}

	var warnings []string
	for _, e := range m.Entries {
		if e.Suite != "" && e.Suite != suite {
			const unchecked = "%s: the entry for %q was left unchecked: it is for the suite %s, and this is %s"
			warnings = append(warnings, fmt.Sprintf(unchecked, e.Source, e.Selector, e.Suite, suite))
		}
	}
	return warnings
}

// SuiteOf returns the suite whose entries apply, or "" for all: a person who runs one project of several need not name it.
func (l Lookup) SuiteOf(ctx context.Context, m *manifest.Manifest) string {
	if !m.NamesSuites() { // so the suite's name is not worth a process
		return ""
	}

	suite := l.Suite(ctx)
	isGuess := l.NamedSuite == "" && ci.Platform(l.Env) == ""
	isUnlisted := len(m.Policy.Suites) > 0 && !slices.Contains(m.Policy.Suites, suite)
	if isGuess && isUnlisted {
		return ""
	}
	return suite
}

// SuiteForEntries returns the suite that a new entry has to name. That is the one that the user has named, if the manifest's
// policy lists suites, and else "".
func (l Lookup) SuiteForEntries() string {
	if l.NamedSuite == "" {
		return ""
	}
	m, err := l.Load()
	if err != nil || len(m.Policy.Suites) == 0 {
		return ""
	}
	return l.NamedSuite
}
