package bun

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

// These are the oldest versions of Bun that are known to do something.
const (
	writesReports       = "1.2"
	marksUncaughtErrors = "1.5"
)

// A finishedRun is one start of Bun.
type finishedRun struct {
	*result.Unit
	exitCode int
	// files are the scopes of those that Bun loaded.
	files []string
	// incomplete means that Bun began to load files, and left no report.
	incomplete bool
	// output is what a run of sickbay's own printed.
	output string
}

func (f *finishedRun) part() result.Part {
	return runner.PartOfUnits([]*result.Unit{f.Unit}, f.exitCode)
}

// fail records an error outside tests.
func (f *finishedRun) fail(scope, message, detail string) {
	f.Errors = append(f.Errors, result.Error{Scope: scope, Message: message, Detail: detail})
	f.Clean = false
}

// takeResult replaces one of the run's results with what another run shows of that test.
func (f *finishedRun) takeResult(r *result.Result, other *finishedRun) {
	i := slices.IndexFunc(other.Results, func(again *result.Result) bool { return again.Equal(r.Test) })
	if i < 0 {
		f.fail(r.Scope, r.Name()+" was left out with a test of the same name, and did not run by itself either", other.output)
		return
	}
	*r = *other.Results[i]
	r.Apart = true
	if r.Fails() || len(other.Errors) > 0 {
		f.Clean = false
		f.exitCode = cmp.Or(f.exitCode, result.UsualFailureCode)
	}
}

// start runs Bun once, and reads its report.
func (s *session) start(ctx context.Context, u setup, chosen choice) (*finishedRun, error) {
	folder, err := os.MkdirTemp(s.spec.Scratch, "")
	if err != nil {
		return nil, err
	}
	witness, err := writePreload(folder, "began.cjs")
	if err != nil {
		return nil, err
	}
	command, report, err := s.withReport(u, folder)
	if err != nil {
		return nil, err
	}
	command = command.with("--preload=" + witness)
	var teardowns string
	if u.watchesTeardowns {
		if teardowns, err = writePreload(folder, "teardowns.cjs"); err != nil {
			return nil, err
		}
		command = command.with("--preload=" + teardowns)
	}
	if chosen.files != nil {
		command = command.withFiles(s.paths(chosen.files))
	}
	if pattern := chosen.pattern(command.value(patternFlags...)); pattern != "" {
		command = command.without(patternFlags...).with("-t", pattern, "--pass-with-no-tests")
	}

	launched := s.spec.Launch(command.words()...)
	var output scan.SharedText
	if u.aside {
		launched.Stdin = nil
		launched.Stdout = &output
		launched.Stderr = &output
	}
	before := runner.StampOf(report)
	code, err := process.Run(ctx, launched)
	if err != nil {
		return nil, err
	}

	ran := &finishedRun{Unit: &result.Unit{Name: unitName, Clean: code == 0}, exitCode: code, output: output.String()}
	if before.Written(report) {
		ran.readReport(s.repo, report)
	} else if _, err := os.Stat(witness + ".ran"); err == nil || code != 0 && u.aside {
		s.explainMissingReport(ctx, ran)
	}
	if u.watchesTeardowns {
		ran.noteFailedTeardown(teardowns)
	}
	return ran, nil
}

// withReport returns the command that writes a JUnit report, and that file's path. Bun writes only one, so the user's
// own run keeps the user's. A run of sickbay's own writes all its files to a folder.
func (s *session) withReport(u setup, folder string) (command, string, error) {
	own := filepath.Join(folder, "junit.xml")
	reporting := u.command.without("--reporter", "--reporter-outfile").with("--reporter=junit", "--reporter-outfile="+own)
	if u.aside {
		return redirected(reporting, u.config, own)
	}

	// Bun reads the flags of this variable as if they came first.
	flags := command{}.with(strings.Fields(s.spec.Env.Get("BUN_OPTIONS"))...).with(u.command.words()...)
	switch {
	case u.config.get("junit") != "":
		return u.command, s.repo.Abs(u.config.get("junit")), nil
	case flags.value("--reporter") == "junit":
		return u.command, s.repo.Abs(flags.value("--reporter-outfile")), nil
	case flags.value("--reporter") == "dots":
		return reporting.with("--dots"), own, nil
	default:
		return reporting, own, nil
	}
}

// redirected returns a command whose config has it write its report to a path, and its coverage beside that.
func redirected(c command, settings config, report string) (command, string, error) {
	folder := filepath.Dir(report)
	c = c.without("--coverage-dir").with("--coverage-dir=" + folder)
	if settings == "" {
		return c, report, nil
	}
	settings = settings.without("coverageDir").replace("junit", strconv.Quote(report))
	copied := filepath.Join(folder, "bunfig.toml")
	err := os.WriteFile(copied, []byte(settings), 0o600)
	return c.without("--config", "-c").with("--config=" + copied), report, err
}

// explainMissingReport accounts for a run that had files to load, and wrote no report.
func (s *session) explainMissingReport(ctx context.Context, ran *finishedRun) {
	ran.incomplete = true
	if s.isOlderThan(ctx, writesReports) {
		ran.Unrecorded = []result.Error{{Message: "sickbay needs Bun " + writesReports + " or later to record its tests"}}
		return
	}
	const message = "Bun exited with code %d before it had written its report, as when a test calls process.exit"
	ran.fail("", fmt.Sprintf(message, ran.exitCode), ran.output)
}

// isOlderThan reports whether Bun says that its version comes before one such as "1.2".
func (s *session) isOlderThan(ctx context.Context, oldest string) bool {
	var printed strings.Builder
	asking := s.spec.Launch(s.typed.program, "--version")
	asking.Stdin = nil
	asking.Stdout = &printed
	asking.Stderr = nil
	if _, err := process.Run(ctx, asking); err != nil {
		return false // The next run will say so.
	}
	return slices.Compare(versionNumbers(printed.String()), versionNumbers(oldest)) < 0
}

// versionNumbers returns the major and the minor number of a version. Text that is no version has zeros.
func versionNumbers(version string) []int {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor)
	return []int{major, minor}
}
