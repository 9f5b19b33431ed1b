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

	"sickbay/internal/confirm"
	"sickbay/internal/process"
	"sickbay/internal/report/scan"
	"sickbay/internal/result"
	"sickbay/internal/rule"
	"sickbay/internal/runner"
)

const seedProperty = "surefire.runOrder.random.seed"

// A session is one user's command, and all the runs made for it.
type session struct {
	spec    runner.Spec
	args    arguments
	modules []string
	// defaults come from MAVEN_ARGS. Their goals are among those of args, so that none is repeated unseen.
	defaults arguments

	suite  *suite // once it has been surveyed
	choice choice
	// coverage holds the files that the first run's JaCoCo agent wrote.
	coverage []string
	// withoutITs is set once any of Failsafe's tests are left out.
	withoutITs bool
}

func newSession(spec runner.Spec) *session {
	args, defaults := parseArguments(spec.Command[spec.Launcher+1:]), parseArguments(strings.Fields(spec.Env.Get("MAVEN_ARGS")))
	args.goals = slices.Concat(defaults.goals, args.goals)
	return &session{spec: spec, args: args, defaults: defaults, modules: modules(spec.Repo.Abs(cmp.Or(args.value("-f"), "pom.xml")), nil)}
}

// first runs the user's command, with more flags.
func (s *session) first(ctx context.Context, flags []string) (runner.Execution, error) {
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
		return runner.Execution{}, err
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
	unit := s.read(files, &log, code)
	if seed = cmp.Or(log.seed(), seed); seed != "" {
		unit.Session = result.Session{Name: unitName, Seed: seed, Replay: "-D" + seedProperty + "=" + seed}
	}
	e := runner.Execution{Part: result.Part{ExitCode: &code}, Warnings: s.choice.warnings(s.spec.Rules, unit.Results)}
	s.choice.book(unit)
	if goal := s.args.unrepeatable(); goal != "" {
		e.Report = unit.Report()
		e.Unproven = fmt.Sprintf("Confirming it means running the build again, and sickbay does not run %s unasked. "+
			`Test with "sickbay run -- mvn verify", and run the rest as a later step, with -DskipTests.`, goal)
	} else {
		e.Units, e.Rerunner = []*result.Unit{unit}, s
	}
	return e, nil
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
		unit, code = s.read(files, &log, exit), exit
	})
	if code != 0 && unit.Errors == nil && !slices.ContainsFunc(unit.Results, (*result.Result).Fails) {
		unit.Errors = []result.Error{{Message: fmt.Sprintf("Maven exited with code %d, and no test had failed", code), Detail: text.String()}}
	}
	return unit, code, err
}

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
	s.choice.book(unit)
	return []*result.Unit{unit}, code, err
}

// without returns the flags that leave out some tests, besides those that the first run left out.
func (s *session) without(ctx context.Context, tests []result.Test) ([]string, *result.Error) {
	suite, trouble := s.survey(ctx)
	if trouble != nil {
		return nil, trouble
	}
	known := suite.tests()
	matches := rule.Match(s.spec.Rules, known)
	left := maps.Clone(s.choice.left)
	if left == nil {
		left = map[method]bool{}
	}
	for _, t := range tests {
		whole := slices.ContainsFunc(known, func(r *result.Result) bool { return methodOf(r.Test) == methodOf(t) && matches.Covers(r) })
		if strings.Contains(t.Params, "[") && !whole && suite.stopsEarly() {
			return nil, &result.Error{Message: t.Name() + " can be left out only with its other parameter sets, which skipAfterFailureCount may have kept from ever running"}
		}
		if suite.trimsTeardown(methodOf(t)) {
			return nil, &result.Error{Message: t.Name() + " may have been followed by a teardown error, which the POM's trimStackTrace hides; turn that off"}
		}
		left[methodOf(t)] = true
	}
	return s.leaveOut(suite, left)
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
