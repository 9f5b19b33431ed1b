package maven

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/followup/confirm"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/report/scan"
)

const seedProperty = "surefire.runOrder.random.seed"

// noBuildCache turns off Maven's build cache extension. Its key does not hold the tests that were left out, so it would
// keep such a build as a pass of the whole. And a module that it replays runs no tests, which proves nothing.
const noBuildCache = "-Dmaven.build.cache.enabled=false"

// A session is one user's command, and all the runs made for it.
type session struct {
	spec    task
	args    arguments
	modules []string
	sources *sources
	// defaults come from MAVEN_ARGS. Their goals are among those of args, so that none is repeated unseen.
	defaults arguments

	suite  *suite // once it has been surveyed
	choice choice
	// firstUnit is the user's own run.
	firstUnit *result.Unit
	// coverage holds the files that the first run's JaCoCo agent wrote.
	coverage []string
	// withoutITs is set once any of Failsafe's tests are left out.
	withoutITs bool
	// earlier holds the results of each run so far of the whole command.
	earlier [][]*result.Result
}

func newSession(spec task) *session {
	args, defaults := parseArguments(spec.Command[spec.Launcher+1:]), parseArguments(strings.Fields(spec.Env.Get("MAVEN_ARGS")))
	args.goals = slices.Concat(defaults.goals, args.goals)
	own := modules(spec.Repo.Abs(cmp.Or(args.value("-f"), "pom.xml")), nil)
	return &session{spec: spec, args: args, defaults: defaults, modules: own, sources: newSources(spec.Repo, own)}
}

// options returns the text of all that Maven takes options from.
func (s *session) options() string {
	all := slices.Concat(s.spec.Command, []string{s.spec.Env.Get("MAVEN_ARGS"), s.spec.Env.Get("MAVEN_OPTS")})
	for _, dir := range append(s.spec.Repo.Upward(), s.modules[0]) {
		config, _ := os.ReadFile(filepath.Join(dir, ".mvn", "maven.config")) // if there is one
		all = append(all, string(config))
	}
	return strings.Join(all, " ")
}

// neverFails reports whether Maven exits 0 even if a goal fails.
func (s *session) neverFails() bool {
	words := strings.Fields(s.options())
	return slices.Contains(words, "-fn") || slices.Contains(words, "--fail-never")
}

// first runs the user's command, with more flags.
func (s *session) first(ctx context.Context, flags []string) (runner.CommandResult, error) {
	if len(flags) > 0 {
		flags = append(flags, noBuildCache)
	}
	seed := ""
	if s.args.property("surefire.runOrder") == "random" { // one seed for all modules, known even under -q
		seed = cmp.Or(s.args.property(seedProperty), strconv.Itoa(rand.Int()))
		flags = append(flags, "-D"+seedProperty+"="+seed)
	}
	if isTerminal(s.spec.Stdout) && !s.args.has("-B", "--batch-mode", "--color", "-l") && s.args.property("style.color") == "" {
		flags = append(flags, "-Dstyle.color=always") // Maven now writes to a pipe
	}
	var log console
	cmd := s.spec.Process(slices.Concat(s.spec.Command, flags)...)
	cmd.Stdout = io.MultiWriter(&lines{each: log.read}, cmd.Stdout)
	before := s.prepare()
	code, err := process.Run(ctx, cmd)
	if err != nil {
		return runner.CommandResult{}, runner.NotStarted(err)
	}
	if name := s.args.value("-l"); name != "" {
		text, _ := os.ReadFile(s.spec.Repo.Abs(name)) // there is none if Maven did not start
		_, _ = (&lines{each: log.read}).Write(text)
	}
	files := written(s.modules, before)
	for _, o := range files {
		if isCoverage(o.path) {
			s.coverage = append(s.coverage, o.path)
		}
	}
	unit, unrecorded := s.read(files, &log, code)
	if seed = cmp.Or(log.seed(), seed); seed != "" {
		unit.Ordering = result.Ordering{Name: unitName, Seed: seed, Replay: "-D" + seedProperty + "=" + seed}
	}
	e := runner.CommandResult{Part: result.Part{ExitCode: &code}, Warnings: s.choice.warnings(s.spec.Rules, unit.Results)}
	s.complete(unit, nil)
	if goal := s.args.unrepeatable(); goal != "" {
		e.Report = unit.Report()
		e.Unproven = fmt.Sprintf("Confirming it means running the build again, and sickbay does not run %s unasked. "+
			`Test with "sickbay run -- mvn verify", and run the rest as a later step, with -DskipTests.`, goal)
	} else {
		s.firstUnit = unit
		e.SetUnits(s)
	}
	e.Unrecorded = unrecorded
	return e, nil
}

// complete gives a run of the whole command the results that no report has, and remembers it.
func (s *session) complete(unit *result.Unit, without []result.Test) {
	if s.suite != nil && !s.choice.narrowed {
		unit.Results = append(unit.Results, s.suite.unreportedSkips(unit.Results, s.leftOut(without))...)
	}
	unit.Results = s.place(s.choice.withheld(unit), unit.Results)
	s.earlier = append(s.earlier, unit.Results)
}

// prepare returns the outputs that there are before a run. Where Failsafe is left
// with no test it writes no summary, and would fail the build by an earlier run's.
func (s *session) prepare() []output {
	return slices.DeleteFunc(outputs(s.modules), func(o output) bool {
		return s.withoutITs && isSummary(o.path) && os.Remove(o.path) == nil
	})
}

func isTerminal(w io.Writer) bool {
	f, _ := w.(*os.File)
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// unseen runs Maven out of sight, and puts the user's reports back once read has seen the new ones.
func (s *session) unseen(ctx context.Context, args []string, each func(line string), read func(files []output, code int)) error {
	restore, err := preserve(s.modules, filepath.Join(s.spec.Scratch, "outputs"))
	if err != nil {
		return err
	}
	for _, path := range s.coverage { // JaCoCo appends, and a failure's lines must not count toward a threshold
		_ = os.Remove(path)
	}
	args = append(args, "-DtrimStackTrace=false") // or Surefire 2 drops a teardown's error that follows the test's own
	args = append(args, noBuildCache)
	cmd := s.spec.Launch(slices.Concat(s.spec.Command[s.spec.Launcher:][:1], args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, &lines{each: each}, nil
	cmd.Env = cmd.Env.With("MAVEN_ARGS=" + strings.Join(s.defaults.unseen(), " "))
	before := s.prepare()
	code, err := process.Run(ctx, cmd)
	read(written(s.modules, before), code)
	return errors.Join(err, restore())
}

// again runs tests out of sight.
func (s *session) again(ctx context.Context, args []string) (*result.Unit, int, error) {
	return s.watch(ctx, args, func(string) {})
}

// watch does so too, and hands on each line of Maven's output.
func (s *session) watch(ctx context.Context, args []string, each func(line string)) (unit *result.Unit, code int, err error) {
	var log console
	var text scan.Text
	unit = &result.Unit{Name: unitName}
	args = append(args, "-Dsurefire.skipAfterFailureCount=0", "-Dfailsafe.skipAfterFailureCount=0") // so that one run shows all there is
	err = s.unseen(ctx, args, func(line string) { log.read(line); keepError(&text, line); each(line) }, func(files []output, exit int) {
		var unrecorded []result.Error
		unit, unrecorded = s.read(files, &log, exit)
		code = exit
		if len(unrecorded) > 0 { // a run of sickbay's own is of use only if it is whole
			unit.Errors = append(unit.Errors, unrecorded...)
			unit.Clean = false
		}
	})
	if code != 0 && unit.Errors == nil && !slices.ContainsFunc(unit.Results, (*result.Result).Fails) {
		unit.Errors = []result.Error{{Message: fmt.Sprintf("Maven exited with code %d, and no test had failed", code), Detail: text.String()}}
	}
	return unit, code, err
}

// FirstUnits returns the user's own run of the build.
func (s *session) FirstUnits() []*result.Unit { return []*result.Unit{s.firstUnit} }

// Planned returns the one unit there is.
func (*session) Planned(context.Context) ([]string, error) { return []string{unitName}, nil }

// Rerun runs the whole command again.
func (s *session) Rerun(ctx context.Context, step confirm.Step) ([]*result.Unit, int, error) {
	args := slices.Concat(s.args.unseen(), s.args.goals)
	if step.Seed != "" {
		args = append(args, "-D"+seedProperty+"="+step.Seed)
	}
	if len(step.Without) > 0 || len(s.choice.left) > 0 || s.choice.narrowed || s.spec.Split != nil {
		flags, trouble := s.without(ctx, step.Without)
		if trouble != nil {
			return []*result.Unit{{Name: unitName, Errors: []result.Error{*trouble}}}, 1, nil
		}
		args = append(args, flags...)
	}
	unit, code, err := s.again(ctx, args)
	// A POM's own skipAfterFailureCount stops the tests at a failure even if its rerun then passes.
	matches := rule.Match(s.spec.Rules, unit.Results)
	for _, r := range unit.Results {
		if r.Outcome == result.Flaky && matches.Covers(r) {
			r.FlakyFails, unit.Clean = true, false
		}
	}
	for _, earlier := range s.earlier {
		if lost := lostSet(earlier, unit.Results, step.Without); lost != nil && unit.Clean {
			unit.Errors = append(unit.Errors, result.Error{Message: "the build proved nothing, since it left out " + lost.Name()})
			unit.Clean = false
		}
	}
	s.complete(unit, step.Without)
	return []*result.Unit{unit}, code, err
}

// without returns the flags that leave out some tests, besides those that the first run left out.
func (s *session) without(ctx context.Context, tests []result.Test) ([]string, *result.Error) {
	suite, trouble := s.survey(ctx)
	if trouble != nil {
		return nil, trouble
	}
	for _, t := range tests {
		if why := suite.whyNotLeftOut(t, tests, s.spec.Rules); why != "" {
			return nil, &result.Error{Message: t.Name() + " " + why}
		}
	}
	return s.leaveOut(suite, s.leftOut(tests))
}

// leftOut returns the methods of some tests, and those that the first run left out.
func (s *session) leftOut(tests []result.Test) map[method]bool {
	left := map[method]bool{}
	maps.Copy(left, s.choice.left)
	for _, t := range tests {
		left[methodOf(t)] = true
	}
	return left
}

// leaveOut returns the flags that leave out some methods, and writes the files that those name.
func (s *session) leaveOut(suite *suite, left map[method]bool) (flags []string, trouble *result.Error) {
	what := "single tests"
	if len(suite.elsewhere) > 0 {
		what = "a shard's tests"
	}
	for _, p := range plugins {
		exclusion, err := suite.exclude(p, left, s.choice.narrowed)
		if file := filepath.Join(s.spec.Scratch, p.name+"-excludes"); err == nil && exclusion.file != nil {
			err = os.WriteFile(file, []byte(strings.Join(exclusion.file, "\n")), 0o600)
			flags = append(flags, "-D"+p.name+".excludesFile="+file)
		}
		if err != nil {
			return nil, &result.Error{Message: what + " cannot be chosen, since " + err.Error()}
		}
		flags = append(flags, exclusion.flags...)
		s.withoutITs = s.withoutITs || p.name == "failsafe" && len(exclusion.file)+len(exclusion.flags) > 0
	}
	return flags, nil
}
