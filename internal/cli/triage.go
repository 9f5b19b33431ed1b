package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/process"
	"sickbay/internal/tracker"
	"sickbay/internal/tracker/github"

	"github.com/spf13/cobra"
)

func (a *app) triageCommand() *cobra.Command {
	var f labFlags
	var plan triage.Brief
	var issue string
	var post bool
	cmd := &cobra.Command{
		Use:   "triage TEST -- COMMAND",
		Short: "Find why a test flakes, by experiment",
		Long: `Run a test alone, in its suite, in other orders and under other settings, cheapest
check first, until the evidence gives a cause. Print a note, and store it with the
test. Nothing in the project changes, and no run counts toward a failure rate.

Ctrl-C or the time box gives a partial note. It exits 0 if it wrote a note.`,
		Example: `  sickbay triage TestCart/applies_coupon -- go test -race ./...
  sickbay triage 'applies a coupon' --project webkit --time-box 10m --post -- npx playwright test`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := atLeastOne(cmd, "repeat", "time-box"); err != nil {
				return err
			}
			ctx, release := process.Interruptible(cmd.Context())
			defer release()
			manifest, err := a.snapshot(ctx)
			if err != nil {
				return err
			}
			l, err := a.labFor(ctx, f, args)
			if err != nil {
				return err
			}
			boxed, cancel := context.WithTimeoutCause(ctx, plan.Box, fmt.Errorf("the time box of %s", plan.Box))
			defer cancel()
			t, err := l.Triage(boxed, plan, manifest.Rules)
			if err != nil {
				return err
			}
			release()
			if post || issue != "" {
				if err := a.postNote(cmd.Context(), cmp.Or(issue, t.Issue), t); err != nil {
					a.notify("the note was not posted: " + err.Error())
				}
			}
			return a.showNote(t)
		},
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.IntVar(&plan.Repeat, "repeat", 100, "run it alone up to `N` times, and a tenth of that in its suite")
	flags.IntVar(&plan.Shuffles, "shuffles", 15, "try up to `N` shuffled orders")
	flags.DurationVar(&plan.Box, "time-box", 20*time.Minute, "stop after this `TIME`")
	flags.StringVar(&a.summary, "summary", "", "also append the note, as Markdown, to `FILE` (default $GITHUB_STEP_SUMMARY)")
	flags.BoolVar(&post, "post", false, "post the note to the GitHub issue of the test's quarantine, with $SICKBAY_GITHUB_TOKEN")
	flags.StringVar(&issue, "issue", "", "post it to the issue at this `URL`")
	return cmd
}

func (a *app) showNote(t model.Triage) error {
	text := render.Note(t)
	if summary := cmp.Or(a.summary, a.Env.Get("GITHUB_STEP_SUMMARY")); summary != "" {
		if err := appendTo(a.repo.Abs(summary), text+"\n"); err != nil {
			a.notify("the summary was not written: " + err.Error())
		}
	}
	if _, err := fmt.Fprint(a.textOutput(), text); err != nil || !a.json {
		return err
	}
	return render.JSON(a.Stdout, t)
}

// postNote keeps one comment for a test on an issue. The token goes only to the GitHub that the environment names.
func (a *app) postNote(ctx context.Context, issue string, t model.Triage) error {
	site := strings.TrimRight(cmp.Or(a.Env.Get("GITHUB_SERVER_URL"), "https://github.com"), "/")
	m := regexp.MustCompile(`^` + regexp.QuoteMeta(site) + `/(\w[\w.-]*/[\w.-]*\w[\w.-]*)/(?:issues|pull)/(\d+)\b`).FindStringSubmatch(issue)
	c := tracker.Connection{API: a.Env.Get("GITHUB_API_URL"), Token: a.Env.GitHubToken(), Now: a.Now}
	switch {
	case m == nil:
		return fmt.Errorf("its issue is %q, and not one at %s; give one with --issue", issue, site)
	case c.Token == "":
		return errors.New("it needs SICKBAY_GITHUB_TOKEN or GITHUB_TOKEN")
	}
	c.Project = m[1]
	return github.New(c).Comment(ctx, m[2], "<!-- sickbay triage "+t.TestID+" -->", render.Note(t), true)
}
