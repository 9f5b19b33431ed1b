// Package wholecommand runs any command, and judges it by the reports that it writes.
//
// Its runner can only run. So an excused failure is confirmed by running the whole command again.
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

// A Runner needs to be told where the command writes its reports. It serves one job, and remembers what each run wrote.
type Runner struct {
	// Reports are files, folders or glob patterns. The job must write to each.
	Reports []string
	// Chain is set if the command may stop before all its suites have run.
	Chain *launch.Chain

	// written holds the paths of the files that the job's runs have written.
	written map[string]bool
}

// declaredFiles are the files of one declared report, after a run.
type declaredFiles struct {
	// fresh were written by this run, and standing by an earlier run of the job.
	fresh, standing []reportfiles.File
	// named means that the declaration is one file's own name.
	named bool
	// lack says why the job has no report there, if it has none.
	lack error
}

// FailureCodes adds the code by which a chain, such as make, passes on a step's failure.
func (r *Runner) FailureCodes() []int {
	if r.Chain == nil {
		return []int{result.UsualFailureCode}
	}
	return []int{result.UsualFailureCode, r.Chain.FailureCode}
}

// Run runs the command, and reads only what it wrote.
func (r *Runner) Run(ctx context.Context, request runner.RunRequest) (runner.CommandResult, error) {
	if slices.Contains(r.Reports, reportfiles.Stdin) {
		return runner.CommandResult{}, runner.NotStarted(errors.New(
			`--report takes a file, a folder or a pattern; to judge a command's output, pipe it to "sickbay gate -"`))
	}

	before := r.stamps(request.Repo)
	code, err := process.Run(ctx, request.Process(request.Command...))
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}

	ran := r.readReports(request.Repo, before)
	ran.ExitCode = &code
	if len(r.Reports) == 0 {
		ran.Unrecorded = append(ran.Unrecorded, result.Error{
			Message: "no report was named; say where the command writes its reports with --report 'reports/*.xml'",
		})
	}
	return ran, nil
}

// stamps looks at the reports that are there before a run.
func (r *Runner) stamps(repo checkout.Repo) map[string]runner.FileStamp {
	stamps := map[string]runner.FileStamp{}
	for _, declared := range r.Reports {
		files, _ := reportfiles.Find(repo, declared) // There need be none yet.
		for _, file := range files {
			stamps[file.Path] = runner.StampOf(file.Path)
		}
	}
	return stamps
}

// readReports returns what the reports say that have been written since they were stamped.
func (r *Runner) readReports(repo checkout.Repo, before map[string]runner.FileStamp) runner.CommandResult {
	ran := runner.CommandResult{Part: result.Part{Proof: result.Unconsented}}
	var fresh, standing [][]reportfiles.File
	allNamed := true
	for _, declared := range r.Reports {
		files := r.find(repo, declared, before)
		fresh = append(fresh, files.fresh)
		standing = append(standing, files.standing)
		allNamed = allNamed && files.named
		ran.Files.Unwritten = errors.Join(ran.Files.Unwritten, files.lack)
	}
	r.rememberWritten(slices.Concat(fresh...))

	ran.Report, ran.Files.Unreadable = reportfiles.Load(repo, nil, fresh...)
	ran.Files.Standing = standingResults(repo, slices.Concat(standing...))

	// These reports cannot show that every suite ran, so not even consent lets them excuse a failure.
	if r.Chain != nil && !allNamed {
		ran.Proof = result.NoProof
		ran.Unproven = r.Chain.Name + " stops at the first step that fails, " +
			"and a pattern or folder cannot show that a later suite never ran. " +
			`Name each report with its own --report and consent with --trust-reports, ` +
			`or run each suite under its own "sickbay run".`
	}
	return ran
}

// standingResults returns the results in reports of earlier runs that may still be up to date.
//
// No tool takes a failure for up to date. Such a report is left only because each run names its reports anew,
// as .NET's and Cypress's do, and it says nothing of what a later run ran.
func standingResults(repo checkout.Repo, files []reportfiles.File) []*result.Result {
	var results []*result.Result
	for _, file := range files {
		earlier, err := reportfiles.Load(repo, nil, []reportfiles.File{file})
		if err == nil && !slices.ContainsFunc(earlier.Results, (*result.Result).Fails) {
			results = append(results, earlier.Results...)
		}
	}
	return results
}

func (r *Runner) rememberWritten(files []reportfiles.File) {
	if r.written == nil {
		r.written = map[string]bool{}
	}
	for _, file := range files {
		r.written[file.Path] = true
	}
}

// find sorts the files of a declared report by the run that wrote them. It drops those from before the job.
func (r *Runner) find(repo checkout.Repo, declared string, before map[string]runner.FileStamp) declaredFiles {
	files, err := reportfiles.Find(repo, declared)
	found := declaredFiles{named: len(files) == 1 && files[0].Name == declared, lack: err}
	for _, file := range files {
		if before[file.Path].Written(file.Path) {
			found.fresh = append(found.fresh, file)
		} else if r.written[file.Path] {
			found.standing = append(found.standing, file)
		}
	}
	if err == nil && len(found.fresh)+len(found.standing) == 0 {
		found.lack = fmt.Errorf("%s: it is left from an earlier run; this one wrote no report there", declared)
	}
	return found
}
