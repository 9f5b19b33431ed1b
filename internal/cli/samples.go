package cli

import (
	"context"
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			c := a.history(toRead).Client
			suites, err := suitesToSearch(ctx, a, c)
			if err != nil {
				return err
			}
			samples, err := searchSuites(ctx, c, suites, where, int(limit))
			return showList(a, samples, err, render.Samples, "no result fits")
		},
	}
	cmd.Flags().StringVar(&where, "where", "", "the `FILTER`")
	limitFlag(cmd, &limit, 20)
	return group("samples", "Look at single results", example, cmd)
}

// suitesToSearch returns the suite that the user has named, or else all that the history has.
func suitesToSearch(ctx context.Context, a *app, c *client.Client) ([]string, error) {
	if named := a.namedSuite(); named != "" {
		return []string{named}, nil
	}

	suites, err := client.List(ctx, c, api.ListSuites, api.Paging{}, 0)
	if err != nil {
		return nil, err
	}
	if len(suites) == 0 { // one is searched all the same, so that a bad filter is refused
		return []string{a.suiteID(ctx)}, nil
	}
	return api.Each(suites, func(s api.Suite) string { return s.ID }), nil
}

// searchSuites returns the newest results that a filter admits in any of some suites. A limit of 0 means all.
func searchSuites(ctx context.Context, c *client.Client, suites []string, where string, limit int) ([]api.Sample, error) {
	var samples []api.Sample
	for _, suite := range suites {
		in := api.ListResultsIn{InSuite: api.InSuite{Suite: suite}, Where: where}
		found, err := client.List(ctx, c, api.ListResults, in, limit)
		if err != nil {
			return nil, err
		}
		samples = append(samples, found...)
	}

	slices.SortStableFunc(samples, func(a, b api.Sample) int { return b.Time.Compare(a.Time) })
	if limit > 0 && len(samples) > limit {
		return samples[:limit], nil
	}
	return samples, nil
}
