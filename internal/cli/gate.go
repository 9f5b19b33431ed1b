package cli

import (
	"cmp"
	"runtime/debug"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/job/recorder"

	"github.com/spf13/cobra"
)

type gateFlags struct {
	exit     exitFlags
	run      string
	variants []string
	jobs     string
}

func (a *app) gateCommand() *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "gate [--exit-code N] REPORT... | gate PART... | gate --run KEY",
		Short: "Judge reports, part files or a recorded run",
		Long: `Judge test reports by the manifest and the stored rules, and store nothing. Each
REPORT is a file, a folder, a glob pattern, or - for standard input, and its format
is told from its content.

Reports cannot show all that may have gone wrong in a run, so give the runner's
exit code too, and prefer "sickbay run" where it knows the runner.

Given part files or --run, judge all the shards and variants of a CI run, each by
the rules that it ran under. A shard that is missing or crashed blocks. So does a
variant that is missing: one that --variant or --jobs names, or else, unless
--subset is given, one that the last trusted build of the same workflow had.`,
		Example: `  npx jest --json --outputFile=jest.json; sickbay gate --exit-code $? jest.json
  sickbay gate '**/target/surefire-reports/TEST-*.xml' --junit merged.xml
  go test -json ./... | sickbay gate -
  sickbay gate parts/
  sickbay gate --run "$GITHUB_RUN_ID"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			// Nearly all that a large report allocates stays in use, so the usual headroom is mostly waste.
			defer debug.SetGCPercent(debug.SetGCPercent(60))
			f.run = strings.TrimSpace(f.run) // as the jobs' own are
			for i, variant := range f.variants {
				f.variants[i] = strings.TrimSpace(variant)
			}
			judge := a.gateFiles
			if cmd.Flags().Changed("run") {
				judge = a.gateRun
			}
			v, err := judge(cmd, f, args)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("jobs") {
				v.RequireSuccess(f.jobs)
			}
			return a.deliver(cmd.Context(), a.textOutput(), v)
		},
	}
	cmd.Flags().StringVar(&f.run, "run", "", "judge the recorded run with this `KEY`")
	cmd.Flags().StringArrayVar(&f.variants, "variant", nil, "the `NAME` of the reports' variant; for a run, one that it must have, and repeat it for more")
	cmd.Flags().StringVar(&f.jobs, "jobs", "", "the `RESULTS` of the CI jobs that this one needs, with spaces between them; "+
		"each must be success, and VARIANT=RESULT also names a variant that must be there")
	f.exit.add(cmd)
	a.origin.add(cmd)
	a.verdictFlags(cmd)
	return cmd
}

func (a *app) gateRun(cmd *cobra.Command, f gateFlags, args []string) (v gate.Verdict, _ error) {
	if len(args) > 0 {
		return v, usage(cmd, "give --run or reports, and not both")
	}
	h := a.history(toRead)
	if !h.Absent {
		h.SendKept(cmd.Context())
	}
	parts, err := h.Fetch(cmd.Context(), a.suiteID(cmd.Context()), f.run)
	if err != nil {
		return v, err
	}
	return a.gateParts(cmd, f, parts)
}

func (a *app) gateParts(cmd *cobra.Command, f gateFlags, parts []*partfile.Part) (gate.Verdict, error) {
	if err := refuseFlags(cmd, "each part has its own", "exit-code", "failure-code", "commit", "branch", "shard"); err != nil {
		return gate.Verdict{}, err
	}
	h := a.history(toRead)
	if h.Client.Remote && len(parts) > 0 {
		a.ruleSuite = cmp.Or(a.namedSuite(), parts[0].Origin.Suite)
	}
	if a.trustsReports {
		partfile.Consent(parts)
	}
	terms := recorder.Expectations{Variants: f.variants, OnlyThose: cmd.Flags().Changed("run"), Jobs: f.jobs, Subset: a.origin.Subset}
	v, runs := h.JudgeWhole(cmd.Context(), parts, terms)
	a.review(cmd.Context()).Recheck(cmd.Context(), &v, runs)
	return v, nil
}
