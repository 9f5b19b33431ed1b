package cli

import (
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"
	"sickbay/internal/core/triage"

	"github.com/spf13/cobra"
)

// notedTest returns the ID of the test that an argument names. One that was triaged need never have been recorded.
func (a *app) notedTest(cmd *cobra.Command, c *client.Client, text string) (in api.InTest, err error) {
	ctx := cmd.Context()
	in.InSuite = a.inSuite(ctx)
	in.Test, err = resolveTest(ctx, c, api.ListTestsIn{InSuite: in.InSuite, Test: text, Noted: true})
	return in, err
}

func (a *app) notesCommand() *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use:   "notes [TEST]",
		Short: "List triage notes, newest first, or show a test's latest",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c := a.history(toRead).Client
			in := api.ListTriagesIn{InSuite: a.inSuite(cmd.Context())}
			isOfOneTest := len(args) > 0
			if isOfOneTest {
				test, err := a.notedTest(cmd, c, args[0])
				if err != nil {
					return err
				}
				in.Test = test.Test
			}

			notes, err := client.List(cmd.Context(), c, api.ListTriages, in, int(limit))
			if latest, found := firstWithNote(notes); found && isOfOneTest && !a.json {
				_, err := fmt.Fprint(a.Stdout, render.Note(latest))
				return err
			}
			return showList(a, notes, err, render.Triages, `there is no such note; "sickbay triage" writes one`)
		},
	}
	limitFlag(cmd, &limit, 50)
	return cmd
}

// firstWithNote returns the first triage that has a note. One that only records a fix has none.
func firstWithNote(triages []api.Triage) (model.Triage, bool) {
	for _, listed := range triages {
		if t := listed.Model(); t.HasNote() {
			return t, true
		}
	}
	return model.Triage{}, false
}

func (a *app) classifyCommand() *cobra.Command {
	var in api.ReclassifyIn
	cmd := &cobra.Command{
		Use:     "classify TEST CLASSIFICATION",
		Short:   "Correct the classification of a test's latest note",
		Example: `  sickbay tests classify TestCart/applies_coupon internal-race --reason "The test reads before it waits"`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			in.Body.Classification = triage.Class(args[1])
			if !slices.Contains(triage.Classes, in.Body.Classification) {
				return usage(cmd, "a classification is one of %v", triage.Classes)
			}
			c := a.history(toRead).Client
			in.InTest, err = a.notedTest(cmd, c, args[0])
			if err != nil {
				return err
			}

			t, err := client.Call(cmd.Context(), c, api.Reclassify, in)
			if err != nil {
				return err
			}
			return a.say(t, fmt.Sprintf("the note %s now says %s, where triage said %s", t.ID, t.Classification, t.Corrected.Was))
		},
	}
	reasonFlag(cmd, &in.Body.Reason)
	return cmd
}

func (a *app) releaseCommand() *cobra.Command {
	var in api.ReleaseIn
	cmd := &cobra.Command{
		Use:   "release TEST",
		Short: "End the stored rules of a test whose fix is verified",
		Long: `End a test's own stored rules, once its verified fix is on the default branch. Other
branches stay excused for a few days, while they lack the fixing commit.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			c := a.history(toRead).Client
			in.InTest, err = a.notedTest(cmd, c, args[0])
			if err != nil {
				return err
			}

			released, err := client.Call(ctx, c, api.ReleaseTest, in)
			if err != nil {
				return err
			}
			lines := render.Release(released)
			lines = append(lines, a.stillMatching(ctx, c, in.Suite, in.Test, api.Models(released.StillMatching))...)
			return a.say(released, lines...)
		},
	}
	cmd.Flags().IntVar(&in.Body.Days, "grace-days", api.GraceDays, "excuse branches that lack the fix for `N` days, up to 30")
	return cmd
}

func (a *app) scorecardCommand() *cobra.Command {
	var in api.ScorecardIn
	cmd := &cobra.Command{
		Use:   "scorecard",
		Short: "Score the suite's triages and fixes, as a whole and by owner",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in.InSuite = a.inSuite(cmd.Context())
			cards, err := client.Call(cmd.Context(), a.history(toRead).Client, api.GetScorecard, in)
			return showList(a, cards, err, render.Scorecards, "")
		},
	}
	cmd.Flags().Var(a.ago(&in.Since), "since", "count the notes from this `TIME`, or length of time before now (default 90d)")
	return cmd
}
