package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/manifest/entrycheck"
	"sickbay/internal/job/manifest/prune"
	"sickbay/internal/job/manifest/untag"
	"sickbay/internal/tracker"

	"github.com/spf13/cobra"
)

func (a *app) pruneCommand() *cobra.Command {
	var write, issues bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Propose removing the entries whose tests are well again",
		Long: `Say of each entry whether it can go, with its tags in the source. It can once all its
tests have passed throughout policy.prune's window, in trusted runs of the default
branch. An entry whose test fails every time is flagged as a defect.

Nothing changes without --write, which edits only the working tree. Entries of all
suites are judged, unless --suite-id names one.`,
		Example: `  sickbay manifest prune
  sickbay manifest prune --write --summary clean-up.md`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			m, findings, err := a.survey(ctx)
			if err != nil {
				return err
			}
			var open []string
			if issues { // first, so that a refusal leaves the tree as it was
				if open, err = a.remind(ctx, m, findings); err != nil {
					return err
				}
			}
			c, err := a.cleanUp(ctx, m, findings, write)
			if c.Issues = open; err == nil && a.summary != "" {
				err = appendTo(a.repo.Abs(a.summary), c.Markdown())
			}
			if err != nil {
				return err
			}
			return a.say(c, c.Lines()...)
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "remove the entries, and their tags, from the working tree")
	cmd.Flags().StringVar(&a.summary, "summary", "", "append the proposal to `FILE` as Markdown, for a pull request")
	cmd.Flags().BoolVar(&issues, "issues", false, "in GitHub Actions, keep an issue for each failing test and each coming expiry")
	return cmd
}

// survey judges the manifest's entries. An expired one is no obstacle, since this is one way to be rid of it.
func (a *app) survey(ctx context.Context) (*manifest.Manifest, []prune.Proposal, error) {
	m, err := a.loadManifest()
	if err != nil {
		return nil, nil, err
	}
	for _, f := range m.Snapshot("", a.Now()).Faults {
		if !f.Expired {
			err = errors.Join(err, errors.New(f.Message))
		}
	}
	if err != nil || len(m.Entries) == 0 {
		return m, nil, err
	}
	history := a.history(toRead).Client
	s := prune.Survey{Manifest: m, Only: a.suite, Now: a.Now(), Ask: func(in api.TrackRecordsIn) (api.TrackRecords, error) {
		return client.Call(ctx, history, api.GetTrackRecords, in)
	}}
	if s.Suites, err = a.ownSuites(ctx, m, history); err != nil {
		return nil, nil, err
	}
	findings, err := s.Findings()
	if err != nil {
		return nil, nil, err
	}
	tree := source.New(a.repo)
	uses, err := tree.Uses(ctx, prune.Released(findings))
	prune.Hold(m, findings, uses, func(r *result.Result) []string { return tree.Files(ctx, r) },
		func(u untag.Use, commits []string) bool { return tree.Retagged(ctx, u, commits) })
	return m, findings, err
}

// ownSuites returns the repository's, as far as they can be known. A server's may be of other repositories.
func (a *app) ownSuites(ctx context.Context, m *manifest.Manifest, history *client.Client) ([]string, error) {
	suites := slices.Clone(m.Policy.Suites)
	if len(suites) == 0 {
		suites = append(suites, a.suiteID(ctx))
	}
	for _, e := range m.Entries {
		if e.Suite != "" {
			suites = append(suites, e.Suite)
		}
	}
	if a.Env.Get("SICKBAY_URL") == "" {
		local, err := client.Call(ctx, history, api.ListSuites, api.Paging{Limit: api.MaxPage})
		if err != nil {
			return nil, err
		}
		for _, suite := range local.Items {
			suites = append(suites, suite.ID)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(suites))), nil
}

// cleanUp works out the changes that go with some findings, and makes them if asked to.
func (a *app) cleanUp(ctx context.Context, m *manifest.Manifest, findings []prune.Proposal, write bool) (c prune.CleanUp, _ error) {
	removed := prune.Removed(findings)
	if len(removed) == 0 {
		return prune.NewCleanUp(findings, nil, false), nil
	}
	tree := source.New(a.repo)
	filesOf := func(r *result.Result) []string { return tree.Files(ctx, r) }
	orders := prune.Orders(m, findings, filesOf)
	changes, err := tree.Untag(ctx, orders, prune.Spent(m, findings))
	if err != nil {
		return c, err
	}
	c = prune.NewCleanUp(findings, changes, write)
	c.Stranded = prune.Stranded(findings, orders, filesOf, func(file string) bool {
		return slices.ContainsFunc(changes, func(c source.TagRemoval) bool {
			return c.File == file && (slices.Contains(c.Removed, entrycheck.Marker) || slices.ContainsFunc(c.Left, func(p untag.Place) bool { return p.Tag == entrycheck.Marker }))
		})
	})
	if !write {
		return c, nil
	}
	if _, err := a.manifestFile().Update(manifest.Drop(removed...), a.Now()); err != nil {
		return c, err
	}
	return c, tree.Write(changes)
}

// remind brings the manifest's issues up to date, and returns the addresses of those that are open.
func (a *app) remind(ctx context.Context, m *manifest.Manifest, findings []prune.Proposal) (open []string, _ error) {
	job := a.review(ctx)
	c, canAsk := job.GitHub()
	if !canAsk {
		return nil, errors.New("--issues needs GitHub Actions, and SICKBAY_GITHUB_TOKEN in the step's env")
	} else if job.Job.Proposed() {
		return nil, errors.New("--issues is for the default branch, since this manifest is yet to be merged; use it in a scheduled job")
	}
	file, _ := filepath.Rel(a.repo.Root, a.manifestFile().Path) // both are absolute
	reminders := prune.ReminderIssues{Manifest: m, File: filepath.ToSlash(file)}
	issues := reminders.Issues(findings)
	urls, err := c.SweepIssues(ctx, reminders.Obsolete, issues...)
	if _, refused := errors.AsType[tracker.DeniedError](err); refused {
		return nil, fmt.Errorf(`%w; --issues needs the permission "issues: write"`, err)
	} else if err != nil {
		return nil, fmt.Errorf("keeping the repository's issues: %w", err)
	}
	for i, issue := range issues {
		if issue.Open {
			open = append(open, urls[i])
		}
	}
	return open, nil
}
