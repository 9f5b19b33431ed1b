// Package other runs any command, and judges it by the reports that it writes.
package other

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/process"
	"sickbay/internal/report"
	"sickbay/internal/result"
	"sickbay/internal/runner"
	"sickbay/internal/runner/launch"
)

// Runner needs to be told where the command writes its reports.
type Runner struct {
	// Reports are files, folders or glob patterns. The run must write to each.
	Reports []string
	// Chain is set if the command may stop before all its suites have run.
	Chain *launch.Chain
}

// Execute runs the command, and reads only what it wrote.
func (r Runner) Execute(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	if slices.Contains(r.Reports, report.Stdin) {
		return runner.Execution{}, errors.New(`--report takes a file, a folder or a pattern; to judge a command's output, pipe it to "sickbay gate -"`)
	}
	before := map[string]runner.Stamp{}
	for _, declared := range r.Reports {
		files, _ := report.Find(spec.Repo, declared) // there need be none yet
		for _, f := range files {
			before[f.Path] = runner.StampOf(f.Path)
		}
	}
	code, err := process.Run(ctx, spec.Process(spec.Command...))
	if err != nil {
		return runner.Execution{}, err
	}

	written, errs, allNamed := [][]report.File{}, []error{}, true
	for _, declared := range r.Reports {
		files, err := report.Find(spec.Repo, declared)
		allNamed = allNamed && len(files) == 1 && files[0].Name == declared
		files = slices.DeleteFunc(files, func(f report.File) bool { return !before[f.Path].Written(f.Path) })
		if err == nil && len(files) == 0 {
			err = fmt.Errorf("%s: it is left from an earlier run; this one wrote no report there", declared)
		}
		written, errs = append(written, files), append(errs, err)
	}
	part := result.Part{ExitCode: &code, Proof: result.ReportsAlone}
	part.Report, err = report.Load(spec.Repo, nil, written...)
	if r.Chain != nil {
		part.FailureCodes = append(part.FailureCodes, r.Chain.FailureCode)
		if !allNamed {
			part.Proof = result.NoProof
			part.Unproven = r.Chain.Name + " stops at the first step that fails, and a pattern or folder cannot show that a later suite never ran. " +
				"Name each report with its own --report, or run each suite under its own \"sickbay run\"."
		}
	}
	return runner.Execution{Part: part}, errors.Join(append(errs, err)...)
}
