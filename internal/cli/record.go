package cli

import (
	"errors"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/job/historyfile"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/reportfiles"

	"github.com/spf13/cobra"
)

func trustedFlag(cmd *cobra.Command, trusted *bool) {
	cmd.Flags().BoolVar(trusted, "trusted", false,
		"vouch that no pull request could have written these part files, so that they can be trusted")
}

// reportOnlyFlags describe a job whose reports are recorded. A part file says all this itself.
var reportOnlyFlags = []string{
	"exit-code", "failure-code", "run", "commit", "branch", "variant",
	"shard", "subset", "event", "labels", "out", "attempt",
}

type recordFlags struct {
	exit    exitFlags
	trusted bool
}

func (a *app) recordCommand() *cobra.Command {
	var f recordFlags
	cmd := &cobra.Command{
		Use:   "record [--exit-code N] REPORT... | record PART...",
		Short: "Store reports or part files in the history",
		Long: `Store results, and exit 0 once they are stored, whatever they say. All the reports
of one command make one part. Recording the same files again under the same key
changes nothing, except that it can add consent. "sickbay run" records by itself.`,
		Example: `  npx mocha --reporter json > mocha.json; sickbay record --exit-code $? mocha.json
  sickbay record --run nightly-42 --shard 2/4 reports/
  sickbay record parts/`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(a, cmd, args) },
	}
	f.exit.add(cmd)
	a.origin.addRecording(cmd)
	trustedFlag(cmd, &f.trusted)
	return cmd
}

func (f recordFlags) run(a *app, cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	args, err := a.orStdin(cmd, args)
	if err != nil {
		return err
	}

	in, inputErr := a.loadInputs(args)
	if inputErr == nil && in.parts != nil {
		return f.recordParts(a, cmd, in.parts)
	}
	if inputErr == nil && f.trusted {
		return refuseFlags(cmd, "it is for part files; reports are trusted by the job that records them", "trusted")
	}

	// The job is made even if its reports cannot be read: the history has to hear of it, or its run would pass without it.
	snapshot, manifestErr := a.snapshot(ctx)
	j, flagErr := a.newJob(ctx, args, toWrite)
	if err := errors.Join(inputErr, manifestErr, flagErr); err != nil {
		if j != nil {
			j.Abandon(ctx, "")
		}
		return err
	}

	times := recorder.ReportTimes{Written: in.written, Piped: slices.Contains(args, reportfiles.Stdin)}
	receipt, err := j.Record(ctx, a.partOf(cmd, f.exit, in.report, snapshot), snapshot, times)
	if err != nil {
		return err
	}
	return showRecorded(a, newRecordedPart(receipt, *j.Trust))
}

func (f recordFlags) recordParts(a *app, cmd *cobra.Command, parts []*partfile.Part) error {
	if err := refuseFlags(cmd, "each part has its own", reportOnlyFlags...); err != nil {
		return err
	}
	if a.trustsReports {
		partfile.Consent(parts)
	}

	importer := historyfile.Importer{History: a.history(toWrite), PartSuite: a.suite, Vouched: f.trusted}
	receipts, err := importer.StoreParts(cmd.Context(), parts)
	if err != nil {
		return err
	}

	var stored []recordedPart
	for _, receipt := range receipts {
		stored = append(stored, newRecordedPart(receipt, importer.History.TrustOfRelayed(receipt, f.trusted)))
	}
	return showRecorded(a, stored...)
}

// recorded is what "record --json" prints.
type recorded struct {
	Parts []recordedPart `json:"parts"`
}

type recordedPart struct {
	api.Receipt
	Untrusted *render.Untrusted `json:"untrusted,omitempty"`

	// line says the same to a person.
	line string
}

func newRecordedPart(receipt api.Receipt, trust result.TrustStatus) recordedPart {
	return recordedPart{Receipt: receipt, Untrusted: render.NewUntrusted(trust), line: render.DescribeReceipt(receipt, trust)}
}

func showRecorded(a *app, parts ...recordedPart) error {
	var lines []string
	for _, part := range parts {
		lines = append(lines, part.line)
	}
	return a.say(recorded{Parts: parts}, lines...)
}
