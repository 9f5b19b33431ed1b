package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"sickbay/internal/gate"
	"sickbay/internal/report"
	"sickbay/internal/report/junit"
	"sickbay/internal/result"

	"github.com/spf13/cobra"
)

func (a *app) gateCommand() *cobra.Command {
	var exitCode int
	var failureCodes []int
	cmd := &cobra.Command{
		Use:   "gate [--exit-code N] REPORT...",
		Short: "Judge test reports that are already written",
		Long: `Judge test reports against the manifest. Each REPORT is a file, a folder, a glob
pattern, or - for standard input, and its format is told from its content.

Reports cannot show all that may have gone wrong in a run, so give the runner's
exit code too, and prefer "sickbay run" where it knows the runner.`,
		Example: `  npx jest --json --outputFile=jest.json; sickbay gate --exit-code $? jest.json
  sickbay gate '**/target/surefire-reports/TEST-*.xml' --junit merged.xml
  go test -json ./... | sickbay gate -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && isTerminal(a.Stdin) {
				return usage(cmd, "name the reports to judge")
			} else if len(args) == 0 {
				args = []string{report.Stdin}
			}
			snapshot, manifestErr := a.snapshot(cmd.Context())
			merged, err := a.loadReports(args)
			if err := errors.Join(manifestErr, err); err != nil {
				return err
			}
			part := result.Part{Report: merged, Proof: result.ReportsAlone}
			part.FailureCodes = append(part.FailureCodes, failureCodes...)
			if cmd.Flags().Changed("exit-code") {
				part.ExitCode = &exitCode
			}
			return a.deliver(a.textOutput(), gate.Judge(part, snapshot))
		},
	}
	cmd.Flags().IntVar(&exitCode, "exit-code", 0, "the runner's exit code, `N`")
	a.verdictFlags(cmd, &failureCodes)
	return cmd
}

// loadReports reads what the arguments stand for.
func (a *app) loadReports(args []string) (result.Report, error) {
	var arguments [][]report.File
	var errs []error
	for _, arg := range args {
		files, err := report.Find(a.repo, arg)
		if i := slices.IndexFunc(files, func(f report.File) bool { return a.isJUnitOutput(f.Path) }); i >= 0 {
			// What an earlier gate wrote into the same folder is no input. Anything else there is.
			if len(files) == 1 || !isMerged(files[i].Path) {
				err, a.junit = fmt.Errorf("%s: --junit would overwrite this report; give the merged one another name", files[i].Name), ""
			}
			files = slices.Delete(files, i, i+1)
		}
		arguments, errs = append(arguments, files), append(errs, err)
	}
	merged, err := report.Load(a.repo, a.Stdin, arguments...)
	return merged, errors.Join(append(errs, err)...)
}

// isMerged reports whether a file is a report that --junit wrote.
func isMerged(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return junit.IsOwn(f)
}
