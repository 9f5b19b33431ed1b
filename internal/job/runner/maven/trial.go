package maven

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/jvm"
)

// trialFlags let no failure stop a trial, and run each test only once.
var trialFlags = []string{
	"-Dmaven.test.failure.ignore=true",
	"-Dsurefire.rerunFailingTestsCount=0",
	"-Dfailsafe.rerunFailingTestsCount=0",
}

// tryThroughMaven starts Maven once, unless it takes a survey to tell Failsafe's tests from Surefire's.
// With an error it returns what the trial had shown by then, which is all that is known of one that hung.
func (s *session) tryThroughMaven(ctx context.Context) (result.Part, error) {
	t := s.task.Trial
	if t.AsTyped && slices.Contains(s.args.goals, nonDexGoal) {
		run, err := s.runNonDexPlugin(ctx, nil)
		return run.shuffled, err
	}
	if s.task.InScript && s.task.Only != nil {
		s.task.Only = s.ownTests(s.task.Only)
	}
	flags := slices.Clone(trialFlags)
	if !t.AsTyped {
		flags = slices.Concat(flags, s.orderFlags(), s.workerFlags())
	}
	if s.task.Only != nil {
		choosing, trouble := s.onlyFlags(ctx)
		if trouble != nil {
			return blockedBy(trouble), nil
		}
		flags = append(flags, choosing...)
	}

	// Under -q, Maven would not say in which order the classes start.
	args := s.args.withoutPropertiesOf(flags).without("-q", "--quiet").partialBuild()
	var log console
	started := startOrder{}
	unit, exitCode, err := s.runTestsQuietly(ctx, append(args, flags...), func(line string) {
		started.read(line)
		log.read(line)
		s.print(line)
	})

	// A POM may insist on reruns, but a trial is about the first attempt.
	for _, r := range unit.Results {
		if r.Outcome == result.Flaky {
			r.Outcome = result.Failed
		}
	}
	unit.Ordering = result.Ordering{Name: unitName, Seed: t.Seed, Order: s.orderByModule(unit.Results, started)}
	// A POM may insist on a shuffle too.
	if t.AsTyped || t.Seed == "" {
		unit.Ordering.Seed = log.seed()
	}
	return runner.PartOfUnits([]*result.Unit{unit}, exitCode), err
}

// print adds a line to the trial's log.
func (s *session) print(line string) {
	if s.task.Stdout != nil {
		_, _ = fmt.Fprintln(s.task.Stdout, line)
	}
}

// onlyFlags returns the flags that run only a trial's methods.
func (s *session) onlyFlags(ctx context.Context) ([]string, *result.Error) {
	if !s.mayRedefineITs() {
		s.leavesOutITs = true
		return s.nameFlags(), nil
	}
	suite, trouble := s.surveyAndChoose(ctx)
	if trouble != nil {
		return nil, trouble
	}
	return s.exclusionFlags(suite, s.choice.leftOut)
}

// mayRedefineITs reports whether Failsafe runs, and may have other classes than those that it has by default.
func (s *session) mayRedefineITs() bool {
	if !s.args.reachesFailsafe() {
		return false
	}
	poms := s.allPOMs()
	return strings.Contains(poms, "maven-failsafe-plugin") && strings.Contains(poms, "<include>")
}

// nameFlags returns the flags that name a trial's methods. Failsafe gets those of the classes that it has by default.
func (s *session) nameFlags() []string { return s.nameFlagsBy(s.methodsPattern) }

// methodsPattern names some methods of a class. Surefire 2.19, alone of all versions, knows a package only as a path.
func (s *session) methodsPattern(class string, methods []string) string {
	tests, _ := s.keptLayout()
	if slices.ContainsFunc(tests.Modules, func(module moduleLayout) bool { return module.Version == "2.19" }) {
		class = strings.ReplaceAll(class, ".", "/")
	}
	return class + "#" + strings.Join(methods, "+")
}

// nameFlagsBy does the work of nameFlags, with some way to name the methods of a class.
func (s *session) nameFlagsBy(patternOf func(class string, methods []string) string) []string {
	methods := methodNamesByClass(s.task.Only)
	patterns := map[plugin][]string{}
	for _, class := range classNamesOf(s.task.Only) {
		p := surefire
		if s.args.reachesFailsafe() && failsafe.runsByDefault(class) {
			p = failsafe
		}
		patterns[p] = append(patterns[p], patternOf(class, methods[class]))
	}
	mayFindNone := func(p plugin) bool { return len(s.modules) > 1 || s.task.InScript || len(patterns[p]) == 0 }

	var flags []string
	for _, p := range s.args.reachedPlugins() {
		// With an empty value, a plugin would run all its tests.
		flags = append(flags, "-D"+p.testProperty+"="+cmp.Or(strings.Join(patterns[p], ","), noClass))
		if mayFindNone(p) {
			flags = append(flags, strings.Fields(p.allowNoMatchFlags)...)
		}
	}
	if mayFindNone(surefire) {
		flags = append(flags, allowNoTestsFlag)
	}
	return flags
}

// methodNamesByClass returns the names by which -Dtest picks the methods of some tests.
func methodNamesByClass(tests []*result.Result) map[string][]string {
	names := map[string][]string{}
	for _, test := range tests {
		class := test.Scope
		if slices.Contains(names[class], test.Title()) {
			continue
		}
		names[class] = append(names[class], test.Title())

		// Some versions take JUnit 4's parameter set for a part of the name.
		if strings.HasPrefix(test.Params, "[") {
			names[class] = append(names[class], test.Title()+"[*]")
		}
	}
	return names
}

// workerFlags returns the flags that give a trial its number of workers.
func (s *session) workerFlags() []string {
	workers := s.task.Trial.Workers
	forkCount := "-DforkCount=" + strconv.Itoa(workers)
	if workers > 1 {
		return []string{forkCount}
	}
	if workers != 1 {
		return nil
	}

	// A build that has one fork, or none, keeps that.
	const oneThread = "-D" + jvm.JupiterParallelKey + "=false"
	if isSerial := slices.Contains([]string{"", "0", "1"}, s.setting("forkCount")); isSerial {
		return []string{oneThread}
	}
	return []string{forkCount, oneThread}
}
