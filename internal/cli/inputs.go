package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/job/userfile"
	"sickbay/internal/report/junit"

	"github.com/spf13/cobra"
)

// inputs are what a command's arguments stand for: reports, merged, or else part files.
type inputs struct {
	report result.Report
	parts  []*partfile.Part
	// written holds when each file was written.
	written []time.Time
}

// results returns those of the reports, or of all the parts.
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
	a.redaction.AllButFailures(&part.Report, manifest)
	return part
}

// orStdin returns the arguments, or with none standard input, unless that is a person.
func (a *app) orStdin(cmd *cobra.Command, args []string) ([]string, error) {
	if len(args) > 0 {
		return args, nil
	}
	if isTerminal(a.Stdin) {
		return nil, usage(cmd, "name the reports")
	}
	return []string{reportfiles.Stdin}, nil
}

// loadInputs reads the files that some arguments stand for. It goes on after an error, and joins them all, so that one
// attempt shows the user every file that is wrong.
func (a *app) loadInputs(args []string) (inputs, error) {
	var in inputs
	var filesByArg [][]reportfiles.File
	var errs []error
	for _, arg := range args {
		files, findErr := reportfiles.Find(a.repo, arg)
		files, overwriteErr := a.withoutJUnitOutput(files)
		errs = append(errs, findErr, overwriteErr)

		filesByArg = append(filesByArg, files)
		for _, f := range files {
			in.written = append(in.written, writtenAt(f, a.Now))
		}
	}

	var loadErr error
	in.report, in.parts, loadErr = reportfiles.LoadEither(a.repo, a.Stdin, filesByArg...)
	return in, errors.Join(append(errs, loadErr)...)
}

// withoutJUnitOutput takes the file that --junit names out of one argument's files.
// What an earlier gate wrote into the same folder is no input. Anything else there is, and must not be overwritten.
func (a *app) withoutJUnitOutput(files []reportfiles.File) ([]reportfiles.File, error) {
	i := slices.IndexFunc(files, func(f reportfiles.File) bool { return a.isJUnitOutput(f.Path) })
	if i < 0 {
		return files, nil
	}

	output := files[i]
	others := slices.Delete(files, i, i+1)
	if len(others) > 0 && isMerged(output.Path) {
		return others, nil
	}
	a.junit = "" // or the report of this very error would overwrite it
	return others, fmt.Errorf("%s: --junit would overwrite this report; give the merged one another name", output.Name)
}

// writtenAt returns when a file was written. For standard input, that is now.
func writtenAt(f reportfiles.File, now func() time.Time) time.Time {
	info, err := os.Stat(f.Path)
	if err != nil {
		return now()
	}
	return info.ModTime().UTC()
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

// openText opens a file, or standard input, that may be compressed or have a byte order mark. It is closed when the command ends.
func (a *app) openText(name string) (*bufio.Reader, error) {
	text, err := userfile.OpenText(a.repo, a.Stdin, name)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, text.Close)
	return text.Reader, nil
}
