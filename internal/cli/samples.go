package cli

import (
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"

	"github.com/spf13/cobra"
)

func (a *app) samplesCommand() *cobra.Command {
	const example = `  sickbay samples test-runs --where 'testRun.outcome = fail' --limit 10
  sickbay samples test-runs --where 'testRun.duration > 30s and run.branch in (main, release)'
  sickbay samples test-runs --where 'testRun.message ~ "timed out" and testRun.time > 2d'`
	var where string
	var limit uint
	cmd := &cobra.Command{
		Use:   "test-runs [--where FILTER] [--limit N]",
		Short: "List single results, newest first",
		Long: `List the results that a filter admits, with the suite and test IDs that
"quarantine create" takes. Unless a suite is named, all are searched.

A filter joins conditions with and, or, not and parentheses. A condition is a field,
one of = != < <= > >= in ~ (contains) !~, and a value. The fields are:

  testRun.  outcome duration time project quarantined rule message
  test.     id name scope file tag label owner
  run.      key branch commit variant pullRequest trusted`,
		Example: example,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx, c := cmd.Context(), a.history(toRead).Client
			var suites []api.Suite
			if a.namedSuite() == "" {
				suites, err = client.List(ctx, c, api.ListSuites, api.Paging{}, 0)
			}
			if len(suites) == 0 { // a bad filter is still refused
				suites = []api.Suite{{ID: a.suiteID(ctx)}}
			}
			samples := []api.Sample{}
			for i := 0; i < len(suites) && err == nil; i++ {
				var found []api.Sample
				found, err = client.List(ctx, c, api.ListResults, api.ListResultsIn{InSuite: api.InSuite{Suite: suites[i].ID}, Where: where}, int(limit))
				samples = append(samples, found...)
			}
			slices.SortStableFunc(samples, func(a, b api.Sample) int { return b.Time.Compare(a.Time) })
			if limit > 0 {
				samples = samples[:min(len(samples), int(limit))]
			}
			return showList(a, samples, err, render.Samples, "no result fits")
		},
	}
	cmd.Flags().StringVar(&where, "where", "", "the `FILTER`")
	limitFlag(cmd, &limit, 20)
	return group("samples", "Look at single results", example, cmd)
}
