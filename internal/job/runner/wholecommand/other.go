// Package wholecommand runs any command, and judges it by the reports that it writes.
package wholecommand

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
	"sickbay/internal/job/reportfiles"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/launch"
)

// A Runner needs to be told where the command writes its reports. It serves one job, and remembers what each of its runs wrote.
type Runner struct {
	// Reports are files, folders or glob patterns. The job must write to each.
	Reports []string
	// Chain is set if the command may stop before all its suites have run.
	Chain *launch.Chain

	// written holds the paths of the files that the job's runs have written.
	written map[string]bool
}

// found are the files of one declared report, after a run.
type found struct {
	// fresh were written by this run, and standing by an earlier run of the job.
	fresh, standing []reportfiles.File
	// named means that the declaration is one file's own name.
	named bool
	// lack says why the job has no report there, if it has none.
	lack error
}

// Execute runs the command, and reads only what it wrote.
func (r *Runner) Execute(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	if slices.Contains(r.Reports, reportfiles.Stdin) {
		return runner.Execution{}, errors.New(`--report takes a file, a folder or a pattern; to judge a command's output, pipe it to "sickbay gate -"`)
	}
	before := r.stamps(spec.Repo)
	code, err := process.Run(ctx, spec.Process(spec.Command...))
	if err != nil {
		return runner.Execution{}, err
	}

	e := runner.Execution{Part: result.Part{ExitCode: &code, Proof: result.Unconsented}}
	var fresh, standing [][]reportfiles.File
	allNamed := true
	for _, declared := range r.Reports {
		f := r.find(spec.Repo, declared, before)
		fresh = append(fresh, f.fresh)
		standing = append(standing, f.standing)
		allNamed = allNamed && f.named
		e.Unwritten = errors.Join(e.Unwritten, f.lack)
	}
	for _, f := range slices.Concat(fresh...) {
		r.written[f.Path] = true
	}
	e.Report, e.Unreadable = reportfiles.Load(spec.Repo, nil, fresh...)
	earlier, _ := reportfiles.Load(spec.Repo, nil, standing...) // a file that cannot be read vouches for no test
	e.Standing = earlier.Results
	if r.Chain != nil {
		r.allowForChain(&e.Part, allNamed)
	}
	return e, nil
}

// stamps looks at the reports that are there before a run.
func (r *Runner) stamps(in checkout.Repo) map[string]runner.FileStamp {
	if r.written == nil {
		r.written = map[string]bool{}
	}
	stamps := map[string]runner.FileStamp{}
	for _, declared := range r.Reports {
		files, _ := reportfiles.Find(in, declared) // there need be none yet
		for _, f := range files {
			stamps[f.Path] = runner.StampOf(f.Path)
		}
	}
	return stamps
}

func (r *Runner) find(in checkout.Repo, declared string, before map[string]runner.FileStamp) found {
	files, err := reportfiles.Find(in, declared)
	f := found{named: len(files) == 1 && files[0].Name == declared, lack: err}
	for _, file := range files {
		if before[file.Path].Written(file.Path) {
			f.fresh = append(f.fresh, file)
		} else if r.written[file.Path] {
			f.standing = append(f.standing, file)
		}
	}
	if err == nil && len(f.fresh)+len(f.standing) == 0 {
		f.lack = fmt.Errorf("%s: it is left from an earlier run; this one wrote no report there", declared)
	}
	return f
}

// allowForChain takes away the reports' word where they cannot show that every suite ran, even with consent.
func (r *Runner) allowForChain(part *result.Part, allNamed bool) {
	part.FailureCodes = append(part.FailureCodes, r.Chain.FailureCode)
	if !allNamed {
		part.Proof = result.NoProof
		part.Unproven = r.Chain.Name + " stops at the first step that fails, and a pattern or folder cannot show that a later suite never ran. " +
			`Name each report with its own --report and consent with --trust-reports, or run each suite under its own "sickbay run".`
	}
}
