package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sickbay/internal/api/client"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/scaffold"

	"github.com/spf13/cobra"
)

func (a *app) initCommand() *cobra.Command {
	var plan scaffold.Setup
	var form string
	var force bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set the repository up for a reviewed quarantine in CI",
		Long: `Find the repository's test runners, and write the manifest, a GitHub workflow or a
GitLab pipeline, and CODEOWNERS entries for them. Files that are there are kept.

In the one-job form, quarantined tests run muted among the rest. In the two-lane
form they run in a job of their own, and so apart from their suite.`,
		Example: `  sickbay init --owner @acme/platform
  sickbay init --form two-lane --shards 4 --comment --server https://sickbay.example.com
  sickbay init --ci gitlab`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if plan.TwoLanes = form == "two-lane"; !plan.TwoLanes && form != "one-job" {
				return usage(cmd, "--form is one-job or two-lane")
			}
			if err := a.complete(cmd, &plan); err != nil {
				return err
			}
			return a.setUp(plan, force)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&plan.CI, "ci", "", "the `PLATFORM`: github or gitlab (default the repository's)")
	flags.StringVar(&form, "form", "one-job", "the `FORM`: one-job or two-lane")
	flags.IntVar(&plan.Shards, "shards", 1, "split each suite into `N` jobs")
	flags.StringVar(&plan.Owner, "owner", "", "the `TEAM` that reviews the manifest and the pipeline, such as @acme/platform (default their owners, or your e-mail address in git)")
	flags.StringVar(&plan.Label, "label", "ci:quarantine-approved", "the `LABEL` that approves a new entry")
	flags.StringVar(&plan.DefaultBranch, "default-branch", "", "the default `BRANCH` (default git's)")
	flags.StringVar(&plan.Server, "server", "", "record to the server at this `URL`, with OIDC")
	flags.StringVar(&plan.ReleaseURL, "release-url", "", "the `URL` of the folder from which CI downloads sickbay")
	flags.StringVar(&plan.ReleaseSHA256, "release-sha256", "", "the `HASH` of the checksums.txt there")
	cmd.MarkFlagsRequiredTogether("release-url", "release-sha256")
	flags.BoolVar(&plan.Comment, "comment", false, "keep a comment with the verdict on each GitHub pull request")
	flags.BoolVar(&plan.Triage, "triage", false, "add a job that triages a test by name, on demand")
	flags.BoolVar(&force, "force", false, "replace a pipeline that an earlier init wrote; the manifest is never replaced")
	return cmd
}

// complete fills in what the flags left out of a plan, and refuses what could not go into its files as it is.
func (a *app) complete(cmd *cobra.Command, plan *scaffold.Setup) error {
	ctx, checkout := cmd.Context(), a.repo.Checkout(cmd.Context())
	plan.Projects, plan.Repository = scaffold.Find(os.DirFS(a.repo.Root), source.New(a.repo).List(ctx)), a.suiteID(ctx)
	plan.DefaultBranch = cmp.Or(plan.DefaultBranch, checkout.DefaultBranch)
	if branches, _ := a.repo.Git(ctx, "for-each-ref", "--count=2", "refs/heads"); !strings.Contains(branches, "\n") {
		plan.DefaultBranch = cmp.Or(plan.DefaultBranch, checkout.Branch, "main")
	}
	if plan.Server != "" {
		plan.Server = client.New(plan.Server, "").Audience()
	}
	if plan.CI == "" {
		origin, _ := a.repo.Git(ctx, "config", "--get", "remote.origin.url")
		plan.CI = "github"
		if _, err := os.Stat(filepath.Join(a.repo.Root, ".gitlab-ci.yml")); !strings.Contains(origin, "github") && (err == nil || strings.Contains(origin, "gitlab")) {
			plan.CI = "gitlab"
		}
	}
	if len(plan.Projects) == 0 {
		return errors.New(`there is no project here for go test, Playwright, Jest, Vitest, pytest, RSpec or Maven; for any other runner, put "sickbay run --report" in your own pipeline`)
	}
	if isTerminal(a.Stdin) {
		_ = a.ask(cmd, question{"owner", "Which team reviews quarantines, as CODEOWNERS names it?", &plan.Owner}) // it need not be answered
	}
	owner := regexp.MustCompile(`^[^\s#]*@[^\s#]+( [^\s#]*@[^\s#]+)*$`)
	email, _ := a.repo.Git(ctx, "config", "--get", "user.email")
	plan.Fallback = owner.FindString(email)
	plain, address := regexp.MustCompile(`^[^\pC$'"*?!\[\\]+$`), regexp.MustCompile(`^(https?://[\w.:/~%+-]+)?$`)
	switch {
	case plan.CI != "github" && plan.CI != "gitlab":
		return usage(cmd, "--ci is github or gitlab")
	case plan.Shards < 1 || plan.Shards > 200:
		return usage(cmd, "--shards is from 1 to 200")
	case plan.Comment && plan.CI != "github":
		return usage(cmd, "--comment is only for GitHub")
	case plan.Owner != "" && !owner.MatchString(plan.Owner):
		return usage(cmd, "--owner is @user, @org/team or an e-mail address")
	case !address.MatchString(plan.Server) || !address.MatchString(plan.ReleaseURL):
		return usage(cmd, "--server and --release-url are addresses such as https://sickbay.example.com")
	case !regexp.MustCompile(`^([0-9a-fA-F]{64})?$`).MatchString(plan.ReleaseSHA256):
		return usage(cmd, "--release-sha256 has 64 hex digits")
	case plan.DefaultBranch == "":
		return usage(cmd, "git does not say which branch is the default; name it with --default-branch")
	case !plain.MatchString(plan.Label) || strings.Contains(plan.Label, ",") || !plain.MatchString(plan.DefaultBranch) || !plain.MatchString(plan.Repository):
		return usage(cmd, "the label, the default branch or the suite has a character that a pipeline would not take as text; choose another")
	}
	return nil
}
