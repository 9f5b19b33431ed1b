package cli

import (
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/gate"
	"sickbay/internal/report"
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
exit code too, and prefer "sickbay run" for go test and pytest.`,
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

// loadReports reads what the arguments stand for, but for the file that --junit is about to replace.
func (a *app) loadReports(args []string) (result.Report, error) {
	var arguments [][]report.File
	var errs []error
	for _, arg := range args {
		files, err := report.Find(a.repo, arg)
		if a.junit != "" && err == nil {
			files = slices.DeleteFunc(files, func(f report.File) bool { return f.Path == a.repo.Abs(a.junit) })
			if len(files) == 0 {
				err = fmt.Errorf("%s: --junit would overwrite the only report there; give it another name", arg)
				a.junit = ""
			}
		}
		arguments, errs = append(arguments, files), append(errs, err)
	}
	merged, err := report.Load(a.repo, a.Stdin, arguments...)
	return merged, errors.Join(append(errs, err)...)
}
