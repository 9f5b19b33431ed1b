package cli

import (
	"fmt"

	"sickbay/internal/job"
	"sickbay/internal/process"
	"sickbay/internal/runner"

	"github.com/spf13/cobra"
)

func (a *app) runCommand() *cobra.Command {
	j := job.Job{Notify: a.notify}
	cmd := &cobra.Command{
		Use:   "run [--report GLOB] -- COMMAND",
		Short: "Run the tests, and pass if only quarantined ones fail",
		Long: `Run a test command, and pass if a quarantined test's own failure is the only thing
wrong.

Under pytest, a plugin mutes quarantined tests. Under go test and gotestsum, a
quarantined failure is confirmed by running its package again. Any other command
is judged by its exit code and the reports that it writes, named with --report.`,
		Example: `  sickbay run -- go test -race ./...
  sickbay run -- pytest -n auto --cov
  sickbay run --report 'build/test-results/**/*.xml' -- ./gradlew test --continue`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 0 {
				return usage(cmd, "give the test command after --")
			}
			if j.Snapshot, err = a.snapshot(cmd.Context()); err != nil {
				return err
			}
			if len(j.Snapshot.Faults) > 0 {
				a.notify("this run will block, and nothing is quarantined in it: " + j.Snapshot.Faults[0].Message)
			}
			out := a.textOutput()
			j.Spec = runner.Spec{Command: args, Repo: a.repo, Env: a.Env, Stdin: a.Stdin, Stdout: out, Stderr: a.Stderr}

			ctx, release := process.Interruptible(cmd.Context())
			defer release()
			outcome, err := j.Run(ctx)
			if err != nil {
				return err
			}
			if outcome.DataOnStdout {
				out = a.Stderr
			}
			_, _ = fmt.Fprintln(out) // the runner may have left a line open
			return a.deliver(out, outcome.Verdict)
		},
	}
	cmd.Flags().SetInterspersed(false) // what follows the command's name is the command's
	cmd.Flags().StringArrayVar(&j.Reports, "report", nil, "a file, folder or `GLOB` that the command writes reports to; repeat it for more")
	a.verdictFlags(cmd, &j.FailureCodes)
	return cmd
}
