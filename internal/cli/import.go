package cli

import (
	"sickbay/internal/cli/render"
	"sickbay/internal/job/historyfile"

	"github.com/spf13/cobra"
)

func (a *app) importCommand() *cobra.Command {
	var trusted bool
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Store an export, a history in CSV, or part files",
		Long: `Store what FILE holds, which is told from its content: an export, or a CSV file with
the columns run,time,commit,branch,test,attempt,outcome,message, either of which may
be compressed with gzip; or part files, or a folder of them. - is standard input.
An import only adds, and importing the same again changes nothing.`,
		Example: "  sickbay history import history.jsonl.gz\n  sickbay history import --suite-id shop old-ci.csv",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			importer := historyfile.Importer{
				History:   a.history(toWrite),
				Stdin:     a.Stdin,
				CSVSuite:  a.suiteID(cmd.Context()),
				PartSuite: a.suite,
				Vouched:   trusted,
			}
			imported, err := importer.Import(cmd.Context(), args)
			if err != nil {
				return err
			}
			return a.say(imported, render.DescribeImport(imported))
		},
	}
	trustedFlag(cmd, &trusted)
	return cmd
}
