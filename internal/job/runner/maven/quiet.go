package maven

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/report/scan"
)

// A quietRun is one of sickbay's own runs of Maven, which prints nothing and leaves the user's reports as they were.
type quietRun struct {
	args []string
	// isForLaterSteps leaves the files by which later goals judge the tests. The first run's lack the modules it never reached.
	isForLaterSteps bool
	// onLine is given each line of Maven's output.
	onLine func(line string)
	// onEnd is given the files that the run wrote, before the user's are put back.
	onEnd func(written []output, exitCode int)
}

// runQuietly makes a quiet run. Once Maven has been tried, it calls onEnd and puts the user's files back, error or not.
func (s *session) runQuietly(ctx context.Context, run quietRun) error {
	saved, err := backUpOutputs(s.modules, filepath.Join(s.task.Scratch, "outputs"))
	if err != nil {
		return err
	}
	// JaCoCo appends, and a failure's lines must not count toward a threshold.
	for _, path := range s.coverageFiles {
		_ = os.Remove(path)
	}

	// With trimmed traces, Surefire 2 drops a teardown's error that follows the test's own.
	const wholeTraces = "-DtrimStackTrace=false"
	cmd := s.task.Process(slices.Concat(s.program, run.args, []string{wholeTraces, noBuildCache})...)
	cmd.Stdin = nil
	cmd.Stdout = &lineWriter{each: run.onLine}
	cmd.Stderr = nil
	cmd.Env = cmd.Env.With("MAVEN_ARGS=" + strings.Join(s.defaults.quietOptions(), " "))

	before := s.prepareOutputs()
	exitCode, runErr := process.Run(ctx, cmd)
	written := writtenSince(s.modules, before)
	run.onEnd(written, exitCode)
	if run.isForLaterSteps {
		s.noteCoverageFiles(written)
	}
	restoreErr := saved.restore(func(path string) bool { return run.isForLaterSteps && isReadByLaterGoals(path) })
	return errors.Join(runErr, restoreErr)
}

// runTestsQuietly makes a quiet run of tests, and returns its unit and exit code. With an error, the unit has
// what the run had shown by then. If onLine is not nil, it is given each line of Maven's output.
func (s *session) runTestsQuietly(ctx context.Context, args []string, onLine func(string)) (*result.Unit, int, error) {
	// One run is to show all the failures that there are.
	neverStopEarly := []string{"-Dsurefire.skipAfterFailureCount=0", "-Dfailsafe.skipAfterFailureCount=0"}

	var log console
	var errorLines scan.Text
	unit := &result.Unit{Name: unitName}
	exitCode := 0
	err := s.runQuietly(ctx, quietRun{
		args:            slices.Concat(args, neverStopEarly),
		isForLaterSteps: s.task.InScript && s.firstUnit != nil,
		onLine: func(line string) {
			log.read(line)
			keepIfError(&errorLines, line)
			if onLine != nil {
				onLine(line)
			}
		},
		onEnd: func(written []output, code int) {
			exitCode = code
			unit = s.readQuietRun(written, &log, code)
		},
	})

	if exitCode != 0 && unit.Errors == nil && !hasFailure(unit.Results) {
		unit.Errors = []result.Error{{
			Message: fmt.Sprintf("Maven exited with code %d, and no test had failed", exitCode),
			Detail:  errorLines.String(),
		}}
	}
	return unit, exitCode, err
}

// readQuietRun returns the unit of a quiet run. That is of use only if it is whole, so all that went unrecorded is an error.
func (s *session) readQuietRun(written []output, log *console, exitCode int) *result.Unit {
	unit, unrecorded := s.readRun(written, log, exitCode)
	if len(unrecorded) > 0 {
		unit.Errors = append(unit.Errors, unrecorded...)
		unit.Clean = false
	}
	return unit
}

// keepIfError adds a line of Maven's output to a text, if it is at the level ERROR.
func keepIfError(text *scan.Text, line string) {
	if strings.Contains(line, "[ERROR] ") {
		text.Add(line + "\n")
	}
}

func hasFailure(results []*result.Result) bool {
	return slices.ContainsFunc(results, (*result.Result).Fails)
}
