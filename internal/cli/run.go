package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/job"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/choose"

	"github.com/spf13/cobra"
)

var lanes = map[string]result.Lane{"all": "", "required": result.LaneRequired, "quarantine": result.LaneQuarantine}

func runnerFlag(cmd *cobra.Command, runners *[]string) {
	cmd.Flags().StringSliceVar(runners, "runner", nil, "the command's `RUNNER`, where it is not detected: "+strings.Join(choose.Names(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("runner", cobra.FixedCompletions(choose.Names(), cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) runCommand() *cobra.Command {
	j := job.Request{Notify: a.notify, Redaction: a.redaction}
	var lane, plan string
	cmd := &cobra.Command{
		Use:   "run [--lane all|required|quarantine] [--report GLOB] -- COMMAND",
		Short: "Run the tests, record them, and pass if only quarantined ones fail",
		Long: `Run a test command, and pass if a quarantined test's own failure is the only thing
wrong.

Under Playwright, Jest, Vitest, pytest and RSpec, a hook mutes quarantined tests.
Under go test, gotestsum and Maven, a quarantined failure is confirmed by running
again what it could have hidden. Any other command is read from the reports that
it writes, named with --report, and confirmed by running all of it again.

Where sickbay changes nothing, the command's exit 0 is believed.`,
		Example: `  sickbay run -- go test -race ./...
  sickbay run --observe -- npm test
  sickbay run --retries 2 -- npx playwright test
  sickbay run --lane required -- npm test
  sickbay run --shard 2/4 -- pytest
  sickbay run --runner pytest -- make test
  sickbay run --report 'build/test-results/**/*.xml' -- ./gradlew test --continue`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := a.checkRun(cmd, args, lane, j.Retries); err != nil {
				return err
			}
			j.Lane, j.Split = lanes[lane], a.origin.shard != ""
			if a.observing && a.origin.shard == "auto" {
				a.origin.shard = "" // CI's numbers label the part in any case, where there are some
			}
			j.TrustReports, j.Observe = a.trustsReports, a.observing
			if j.Record, err = a.newJob(cmd.Context(), args, toWrite); err != nil {
				return err
			}
			defer j.Record.Abandon(cmd.Context(), j.Lane) // if it never gets to start
			if cmd.Flags().Changed("plan") && !j.Observe {
				if j.Plan, err = a.readPlan(plan, j.Record.Origin.Shard); err != nil {
					return err
				}
			}
			return a.runJob(cmd.Context(), j, args)
		},
	}
	cmd.Flags().SetInterspersed(false) // what follows the command's name is the command's
	cmd.Flags().StringArrayVar(&j.Reports, "report", nil, "a file, folder or `GLOB` that the command writes reports to; repeat it for more")
	cmd.Flags().StringVar(&lane, "lane", "all", "the `LANE`: all, required (all but the quarantined tests), or quarantine (only those)")
	cmd.Flags().BoolVar(&j.IncludeSkipped, "include-skipped", false, "run the tests of skip rules too, muted")
	cmd.Flags().IntVar(&j.Retries, "retries", 0, "rerun failed, unquarantined tests up to `N` times")
	_ = cmd.RegisterFlagCompletionFunc("lane", cobra.FixedCompletions(slices.Sorted(maps.Keys(lanes)), cobra.ShellCompDirectiveNoFileComp))
	runnerFlag(cmd, &j.Runners)
	a.origin.addRecording(cmd)
	cmd.Flags().Lookup("shard").Usage = "run only shard `I/N` of the suite, or auto for CI's numbers; a command that shards itself is only labelled"
	cmd.Flags().StringVar(&plan, "plan", "", "split by this `FILE` of \"suite plan\", and not by the server's plan")
	cmd.Flags().BoolVar(&a.observing, "observe", false, "change nothing, keep the command's exit code, and say what quarantine would have done")
	failureCodeFlag(cmd, &j.FailureCodes)
	addConsentFlag(cmd)
	a.verdictFlags(cmd)
	return cmd
}

// runJob runs a test command under the manifest, and shows its verdict.
func (a *app) runJob(ctx context.Context, j job.Request, command []string) error {
	snapshot, err := a.snapshot(ctx)
	if err := a.unlessObserving(err); err != nil {
		return err
	}
	if len(snapshot.Faults) > 0 && !j.Observe {
		a.notify("this run will block: " + snapshot.Faults[0].Message)
	}
	// If sickbay is killed, an earlier run's report must not stand for this one.
	if err := a.unlessObserving(a.writeJUnit(gate.Unjudged(errors.New("the run did not finish")))); err != nil {
		return err
	}
	out := a.textOutput()
	j.Snapshot = snapshot
	j.Spec = runner.Spec{Command: command, Repo: a.repo, Env: a.Env, Stdin: a.Stdin, Stdout: out, Stderr: a.Stderr}

	ctx, release := process.Interruptible(ctx)
	defer release()
	outcome, err := j.Run(ctx)
	if err != nil {
		return err
	}
	if outcome.DataOnStdout {
		out = a.Stderr
	}
	_, _ = fmt.Fprintln(out) // the runner may have left a line open
	err = a.deliver(ctx, out, outcome.Verdict)
	if j.Observe {
		a.exit = *outcome.Verdict.ExitCode
	}
	return a.unlessObserving(err)
}

// unlessObserving returns an error of sickbay's own. Under --observe it only shows it, since the exit code is the command's.
func (a *app) unlessObserving(err error) error {
	if err != nil && a.observing {
		a.notify(err.Error())
		return nil
	}
	return err
}

func (a *app) checkRun(cmd *cobra.Command, args []string, lane string, retries int) error {
	switch _, known := lanes[lane]; {
	case len(args) == 0:
		return usage(cmd, "give the test command after --")
	case !known:
		return usage(cmd, "--lane is all, required or quarantine")
	case retries < 0:
		return usage(cmd, "--retries cannot be negative")
	case cmd.Flags().Changed("plan") && a.origin.shard == "":
		return usage(cmd, "--plan needs --shard I/N or --shard auto")
	}
	return nil
}
