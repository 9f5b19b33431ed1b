package maven

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

const seedProperty = "surefire.runOrder.random.seed"

// seedFlag returns the flag that makes Surefire shuffle classes by a seed.
func seedFlag(seed string) string { return "-D" + seedProperty + "=" + seed }

// noBuildCache turns off Maven's build cache extension. Its key does not hold the tests that were left out, so it would
// keep such a build as a pass of the whole. And a module that it replays runs no tests, which proves nothing.
const noBuildCache = "-Dmaven.build.cache.enabled=false"

// runUsersCommand makes the user's own run, with the flags that leave tests out, if there are any.
func (s *session) runUsersCommand(ctx context.Context, exclusions []string) (runner.CommandResult, error) {
	seed := s.shuffleSeed()
	var log console
	cmd := s.task.Process(slices.Concat(s.task.Command, s.addedFlags(exclusions, seed))...)
	started := startOrder{}
	cmd.Stdout = io.MultiWriter(&lineWriter{each: log.read}, &lineWriter{each: started.read}, cmd.Stdout)

	before := s.prepareOutputs()
	exitCode, err := process.Run(ctx, cmd)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	s.readLogFile(&log)

	files := writtenSince(s.modules, before)
	s.noteCoverageFiles(files)
	unit, unrecorded := s.readRun(files, &log, exitCode)
	if used := cmp.Or(log.seed(), seed); used != "" {
		unit.Ordering = result.Ordering{Name: unitName, Seed: used, Replay: seedFlag(used)}
	}
	// Only a failure needs the order, which Maven does not say under -q.
	isUnannounced := func(r *result.Result) bool { return r.Outcome != result.Skipped && started.of(r) == 0 }
	if slices.ContainsFunc(unit.Results, (*result.Result).Fails) && !slices.ContainsFunc(unit.Results, isUnannounced) {
		unit.Ordering.Name = unitName
		unit.Ordering.Order = s.orderByModule(unit.Results, started)
	}

	ran := s.finishUsersRun(unit, exitCode)
	ran.Unrecorded = unrecorded
	return ran, nil
}

// noteCoverageFiles remembers those of a run's files that the next must start without.
func (s *session) noteCoverageFiles(files []output) {
	for _, file := range files {
		if isCoverage(file.path) {
			s.coverageFiles = append(s.coverageFiles, file.path)
		}
	}
}

// shuffleSeed returns a seed if the command shuffles its classes, and otherwise "".
// Left to itself, each module would draw its own, and under -q would not say which.
func (s *session) shuffleSeed() string {
	if s.args.property("surefire.runOrder") != "random" {
		return ""
	}
	return cmp.Or(s.args.property(seedProperty), strconv.Itoa(rand.Int()))
}

// addedFlags returns all that sickbay adds to the user's own command.
func (s *session) addedFlags(exclusions []string, seed string) []string {
	flags := slices.Clone(exclusions)
	if len(exclusions) > 0 {
		flags = append(flags, noBuildCache)
	}
	if seed != "" {
		flags = append(flags, seedFlag(seed))
	}

	// Maven now writes to a pipe, and so would drop the colours that it gives a terminal.
	userChoseColour := s.args.has("-B", "--batch-mode", "--color", "-l") || s.args.property("style.color") != ""
	if isTerminal(s.task.Stdout) && !userChoseColour {
		flags = append(flags, "-Dstyle.color=always")
	}
	return flags
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// readLogFile reads Maven's output from the file that -l sent it to, if it did. There is no file if Maven did not start.
func (s *session) readLogFile(log *console) {
	if name := s.args.value("-l"); name != "" {
		_, _ = io.WriteString(&lineWriter{each: log.read}, textOf(s.task.Repo.Abs(name)))
	}
}

// finishUsersRun makes the result of the user's own run. It offers to confirm failures only if the goals are safe to repeat.
func (s *session) finishUsersRun(unit *result.Unit, exitCode int) runner.CommandResult {
	ran := runner.CommandResult{
		Part:     result.Part{ExitCode: &exitCode},
		Warnings: s.choice.warnings(s.task.Rules, unit.Results),
	}
	s.completeRun(unit, nil)

	if goal := s.args.unrepeatable(); goal != "" {
		ran.Report = unit.Report()
		ran.Unproven = fmt.Sprintf("Confirming it means running the build again, and sickbay does not run %s unasked. "+
			`Test with "sickbay run -- mvn verify", and run the rest as a later step, with -DskipTests.`, goal)
		return ran
	}
	s.firstUnit = unit
	ran.SetUnits(s)
	return ran
}

// completeRun gives a run of the whole command the results that no report has, and remembers it.
// The run was made without some tests, besides those of the session's choice.
func (s *session) completeRun(unit *result.Unit, without []result.Test) {
	if s.suite != nil && !s.choice.narrowed {
		skips := s.suite.unreportedSkips(unit.Results, s.choice.leftOutWith(without))
		unit.Results = append(unit.Results, skips...)
	}
	unit.Results = s.insertWithheld(s.choice.withheld(unit), unit.Results)
	s.earlierRuns = append(s.earlierRuns, unit.Results)
}

// prepareOutputs returns the outputs that there are before a run. It first removes Failsafe's summaries if its tests
// are being left out: with no test left it writes no summary, and would fail the build by an earlier run's.
func (s *session) prepareOutputs() []output {
	var present []output
	for _, file := range findOutputs(s.modules) {
		if s.leavesOutITs && isSummary(file.path) {
			if err := os.Remove(file.path); err == nil {
				continue
			}
		}
		present = append(present, file)
	}
	return present
}
