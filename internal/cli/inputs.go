package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/report/junit"

	"github.com/spf13/cobra"
)

// inputs are what a command's arguments stand for: reports, merged, or else part files.
type inputs struct {
	report result.Report
	parts  []*partfile.Part
	// written holds when each file was.
	written []time.Time
}

func (in inputs) results() []*result.Result {
	all := in.report.Results
	for _, p := range in.parts {
		all = append(all, p.Evidence().Results...)
	}
	return all
}

// exitFlags say how the runner that wrote some reports ended.
type exitFlags struct {
	code         int
	failureCodes []int
}

func (e *exitFlags) add(cmd *cobra.Command) {
	cmd.Flags().IntVar(&e.code, "exit-code", 0, "the runner's exit code, `N`")
	failureCodeFlag(cmd, &e.failureCodes)
	addConsentFlag(cmd)
}

// partOf returns what reports and an exit code say of a job, with its secrets stripped.
func (a *app) partOf(cmd *cobra.Command, exit exitFlags, merged result.Report, manifest rule.Snapshot) result.Part {
	part := result.Part{Report: merged, Proof: result.Unconsented}
	if a.trustsReports {
		part.Proof = result.ReportsAlone
	}
	part.FailureCodes = append(part.FailureCodes, exit.failureCodes...)
	if cmd.Flags().Changed("exit-code") {
		part.ExitCode = &exit.code
	}
	a.redaction.Failures(part.Results, manifest)
	a.redaction.Rest(&part.Report, manifest)
	return part
}

// orStdin returns the arguments, or with none standard input, unless that is a person.
func (a *app) orStdin(cmd *cobra.Command, args []string) ([]string, error) {
	if len(args) > 0 {
		return args, nil
	} else if isTerminal(a.Stdin) {
		return nil, usage(cmd, "name the reports")
	}
	return []string{reportfiles.Stdin}, nil
}

// refuseFlags refuses flags that would change nothing, so that no one relies on them.
func refuseFlags(cmd *cobra.Command, because string, names ...string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return usage(cmd, "--%s does not apply, since %s", names[i], because)
	}
	return nil
}

func (a *app) loadInputs(args []string) (in inputs, _ error) {
	var arguments [][]reportfiles.File
	var errs []error
	for _, arg := range args {
		files, err := reportfiles.Find(a.repo, arg)
		if i := slices.IndexFunc(files, func(f reportfiles.File) bool { return a.isJUnitOutput(f.Path) }); i >= 0 {
			// What an earlier gate wrote into the same folder is no input. Anything else there is.
			if len(files) == 1 || !isMerged(files[i].Path) {
				err, a.junit = fmt.Errorf("%s: --junit would overwrite this report; give the merged one another name", files[i].Name), ""
			}
			files = slices.Delete(files, i, i+1)
		}
		for _, f := range files {
			if info, err := os.Stat(f.Path); err == nil {
				in.written = append(in.written, info.ModTime().UTC())
			} else {
				in.written = append(in.written, a.Now())
			}
		}
		arguments, errs = append(arguments, files), append(errs, err)
	}
	var err error
	in.report, in.parts, err = reportfiles.LoadEither(a.repo, a.Stdin, arguments...)
	return in, errors.Join(append(errs, err)...)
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
