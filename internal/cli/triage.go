package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/experiment"
	"sickbay/internal/job/process"
	"sickbay/internal/job/publish"

	"github.com/spf13/cobra"
)

type triageFlags struct {
	lab            labFlags
	brief          triage.Brief
	summary, issue string
	post           bool
	since          string
}

func (a *app) triageCommand() *cobra.Command {
	var f triageFlags
	cmd := &cobra.Command{
		Use:   "triage TEST -- COMMAND",
		Short: "Find why a test flakes, by experiment",
		Long: `Run a test alone, in its suite, in other orders and under other settings, cheapest
check first, until the evidence gives a cause. Print a note, and store it with the
test. Nothing in the project changes, and no run counts toward a failure rate.

Ctrl-C or the time box gives a partial note. It exits 0 if it wrote a note.`,
		Example: `  sickbay triage TestCart/applies_coupon -- go test -race ./...
  sickbay triage test_total --since v1.4.0 -- pytest
  sickbay triage 'applies a coupon' --project webkit --time-box 10m --post -- npx playwright test`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := atLeastOne(cmd, "repeat", "time-box"); err != nil {
				return err
			}
			if cmd.Flags().Changed("since") && f.since == "" {
				return usage(cmd, "--since needs a commit, a tag or a branch")
			}
			note, err := f.triage(cmd.Context(), a, args)
			if err != nil {
				return err
			}
			return f.show(cmd.Context(), a, note)
		},
	}

	f.lab.add(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.brief.Repeat, "repeat", 100, "run it alone up to `N` times, and a tenth of that in its suite")
	flags.IntVar(&f.brief.Shuffles, "shuffles", 15, "try up to `N` shuffled orders")
	flags.DurationVar(&f.brief.Box, "time-box", 20*time.Minute, "stop after this `TIME`")
	flags.StringVar(&f.since, "since", "", "also find the commit after `REV` that brought the flake in")
	flags.StringVar(&f.summary, "summary", "", "also append the note, as Markdown, to `FILE` (default $GITHUB_STEP_SUMMARY)")
	flags.BoolVar(&f.post, "post", false,
		"post the note to the GitHub issue of the test's quarantine, with $SICKBAY_GITHUB_TOKEN")
	flags.StringVar(&f.issue, "issue", "", "post it to the issue at this `URL`")
	return cmd
}

// triage experiments until there is a cause, the time box ends, or the user interrupts it. Each of those gives a note.
func (f triageFlags) triage(ctx context.Context, a *app, args []string) (model.Triage, error) {
	ctx, release := process.Interruptible(ctx)
	defer release()

	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return model.Triage{}, err
	}
	var since *experiment.CommitRange
	if f.since != "" {
		if since, err = experiment.CommitsSince(ctx, a.repo, f.since); err != nil {
			return model.Triage{}, fmt.Errorf("--since: %w", err)
		}
	}
	began := a.Now()
	lab, err := f.lab.open(ctx, a, args)
	if err != nil {
		return model.Triage{}, err
	}
	lab.Since = since
	f.brief.SetUp = a.Now().Sub(began)

	boxed, cancel := context.WithTimeoutCause(ctx, f.brief.Box-f.brief.SetUp, fmt.Errorf("the time box of %s", f.brief.Box))
	defer cancel()
	return lab.Triage(boxed, f.brief, snapshot.Rules)
}

// show prints a note, and puts it on an issue and in a summary where that is asked for. A failure of those is only a notice.
func (f triageFlags) show(ctx context.Context, a *app, note model.Triage) error {
	markdown := render.Note(note)
	if f.post || f.issue != "" {
		comment := publish.NoteComment{Issue: cmp.Or(f.issue, note.Issue), TestID: note.TestID, Markdown: markdown}
		if err := comment.Post(ctx, a.Env, a.Now); err != nil {
			a.notify("the note was not posted: " + err.Error())
		}
	}
	a.appendSummary(cmp.Or(f.summary, publish.StepSummary(a.Env)), markdown)

	if _, err := fmt.Fprint(a.textOutput(), markdown); err != nil {
		return err
	}
	return a.showJSON(api.TriageOf(note))
}
