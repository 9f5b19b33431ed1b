package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/reportfiles"

	"github.com/spf13/cobra"
)

func trustedFlag(cmd *cobra.Command, trusted *bool) {
	cmd.Flags().BoolVar(trusted, "trusted", false, "vouch that no pull request could have written these part files, so that they can be trusted")
}

// reportOnlyFlags describe a job whose reports are recorded. A part file says all this itself.
var reportOnlyFlags = []string{
	"exit-code", "failure-code", "run", "commit", "branch", "variant",
	"shard", "subset", "event", "labels", "out", "attempt",
}

func (a *app) recordCommand() *cobra.Command {
	var exit exitFlags
	var trusted bool
	cmd := &cobra.Command{
		Use:   "record [--exit-code N] REPORT... | record PART...",
		Short: "Store reports or part files in the history",
		Long: `Store results, and exit 0 once they are stored, whatever they say. All the reports
of one command make one part. Recording the same files again under the same key
changes nothing, except that it can add consent. "sickbay run" records by itself.`,
		Example: `  npx mocha --reporter json > mocha.json; sickbay record --exit-code $? mocha.json
  sickbay record --run nightly-42 --shard 2/4 reports/
  sickbay record parts/`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			if args, err = a.orStdin(cmd, args); err != nil {
				return err
			}
			in, err := a.loadInputs(args)
			if in.parts != nil && err == nil {
				if err := refuseFlags(cmd, "each part has its own", reportOnlyFlags...); err != nil {
					return err
				}
				if a.trustsReports {
					partfile.Consent(in.parts)
				}
				return a.recordParts(ctx, in.parts, trusted)
			}
			if trusted && err == nil {
				return refuseFlags(cmd, "it is for part files; reports are trusted by the job that records them", "trusted")
			}
			snapshot, manifestErr := a.snapshot(ctx)
			j, flagErr := a.newJob(ctx, args, toWrite)
			if err := errors.Join(err, manifestErr, flagErr); err != nil {
				if j != nil {
					j.Abandon(ctx, "")
				}
				return err
			}
			stamp := recorder.ReportTimes{Written: in.written, Piped: slices.Contains(args, reportfiles.Stdin)}
			receipt, err := j.Record(ctx, a.partOf(cmd, exit, in.report, snapshot), snapshot, stamp)
			if err != nil {
				return err
			}
			return a.showReceipts([]api.Receipt{receipt})
		},
	}
	exit.add(cmd)
	a.origin.addRecording(cmd)
	trustedFlag(cmd, &trusted)
	return cmd
}

func (a *app) recordParts(ctx context.Context, parts []*partfile.Part, trusted bool) error {
	receipts, err := a.uploadParts(ctx, parts, trusted)
	if err != nil {
		return err
	}
	return a.showReceipts(receipts)
}

func (a *app) uploadParts(ctx context.Context, parts []*partfile.Part, trusted bool) (receipts []api.Receipt, _ error) {
	h := a.history(toWrite)
	for _, p := range parts {
		p.Origin.Suite = cmp.Or(a.suite, p.Origin.Suite)
		receipt, err := h.Upload(ctx, api.UploadIn{Relayed: true, Vouched: trusted, Body: p})
		if err != nil {
			return nil, fmt.Errorf("only %d of %d parts were stored, and storing them again is harmless: %w", len(receipts), len(parts), err)
		}
		receipts = append(receipts, receipt)
	}
	h.SendKept(ctx)
	return receipts, nil
}

func (a *app) showReceipts(receipts []api.Receipt) error {
	var lines []string
	for _, r := range receipts {
		did, trust := "recorded", "untrusted"
		if r.Consented {
			did = "added consent to"
		} else if r.Duplicate {
			did = "had already recorded"
		}
		switch {
		case r.Trusted:
			trust = "trusted"
		case r.Origin.Dirty:
			trust += ", since tracked files have changes"
		case r.Origin.OtherCommit:
			trust += ", since it tested another commit than CI's"
		}
		lines = append(lines, fmt.Sprintf("%s %s (%d failed) in the suite %s, run %s, %s; %s",
			did, wording.Count(r.Counts.Tests, "result", "results"), r.Counts.Failed, r.Origin.Suite, r.Origin.Run, r.Evidence().Name(), trust))
	}
	return a.say(map[string]any{"parts": receipts}, lines...)
}
