package maven

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// trial starts Maven once, unless it takes a survey to tell Failsafe's tests from Surefire's.
func (s *session) trial(ctx context.Context) (result.Part, error) {
	t := s.spec.Trial
	flags := []string{"-Dmaven.test.failure.ignore=true", "-Dsurefire.rerunFailingTestsCount=0", "-Dfailsafe.rerunFailingTestsCount=0"}
	if !t.AsTyped {
		flags = slices.Concat(flags, s.orderFlags(), s.workerFlags())
	}
	s.args.goals = slices.DeleteFunc(s.args.goals, func(goal string) bool { return goal == "clean" })
	if s.spec.Only != nil {
		chosen, trouble := s.pick(ctx)
		if trouble != nil {
			return blocked(trouble), nil
		}
		flags = append(flags, chosen...)
	}
	var log console
	started := map[string]int{}
	unit, code, err := s.watch(ctx, append(s.args.without(flags).aside("-q", "--quiet"), flags...), func(line string) {
		if _, class, ok := strings.Cut(line, "Running "); ok && started[class] == 0 {
			started[class] = len(started) + 1
		}
		if log.read(line); s.spec.Stdout != nil {
			_, _ = fmt.Fprintln(s.spec.Stdout, line)
		}
	})
	for _, r := range unit.Results {
		if r.Outcome == result.Flaky { // by reruns that the POM insists on
			r.Outcome = result.Failed
		}
	}
	unit.Ordering = result.Ordering{Name: unitName, Seed: t.Seed, Order: s.order(unit.Results, started)}
	if t.AsTyped || t.Seed == "" { // a POM may insist on a shuffle
		unit.Ordering.Seed = log.seed()
	}
	return runner.PartOfUnits([]*result.Unit{unit}, code), err
}

// pick returns the flags that run only a trial's methods.
func (s *session) pick(ctx context.Context) ([]string, *result.Error) {
	if !s.args.integrates() || !strings.Contains(s.poms(), "maven-failsafe-plugin") || !strings.Contains(s.poms(), "<include>") {
		s.withoutITs = true
		return s.nameFlags(), nil
	}
	suite, trouble := s.survey(ctx)
	if trouble != nil {
		return nil, trouble
	}
	s.choice = choose(s.spec, suite.tests())
	return s.leaveOut(suite, s.choice.left)
}

// nameFlags name a trial's methods, and give Failsafe those of the classes that it has by default.
func (s *session) nameFlags() (flags []string) {
	methods, patterns := map[string][]string{}, map[plugin][]string{}
	for _, r := range s.spec.Only {
		names := []string{r.Title()}
		if strings.HasPrefix(r.Params, "[") { // JUnit 4's parameter set, which some versions take for part of the name
			names = append(names, r.Title()+"[*]")
		}
		if !slices.Contains(methods[r.Scope], r.Title()) {
			methods[r.Scope] = append(methods[r.Scope], names...)
		}
	}
	for _, class := range scopes(s.spec.Only) {
		p := plugins[0]
		if s.args.integrates() && parseFilter(plugins[1].includes, "").lets(method{class: outermost(class)}) {
			p = plugins[1]
		}
		patterns[p] = append(patterns[p], class+"#"+strings.Join(methods[class], "+"))
	}
	for i, p := range plugins {
		if i == 0 || s.args.integrates() {
			flags = append(flags, "-D"+p.property+"="+cmp.Or(strings.Join(patterns[p], ","), "none"))
			if len(s.modules) > 1 || patterns[p] == nil {
				flags = append(flags, strings.Fields(p.mayBeEmpty)...)
			}
		}
	}
	if len(s.modules) > 1 || patterns[plugins[0]] == nil {
		flags = append(flags, "-DfailIfNoTests=false")
	}
	return flags
}

func (s *session) workerFlags() (flags []string) {
	workers := s.spec.Trial.Workers
	if workers > 1 || workers == 1 && !slices.Contains([]string{"", "0", "1"}, s.setting("forkCount")) {
		flags = append(flags, "-DforkCount="+strconv.Itoa(workers))
	}
	if workers == 1 {
		flags = append(flags, "-Djunit.jupiter.execution.parallel.enabled=false")
	}
	return flags
}

// Reproduce implements runner.Reproducer.
func (Runner) Reproduce(spec runner.Trial) []string {
	s := newSession(trialTask(spec))
	flags := s.orderFlags()
	goal := "verify"
	if !s.args.integrates() || !slices.ContainsFunc(spec.Only, func(r *result.Result) bool {
		return !parseFilter(plugins[0].includes, "").lets(method{class: outermost(r.Scope)})
	}) {
		goal = "test"
	}
	s.args.goals = []string{goal}
	flags = append(s.nameFlags(), flags...)
	options := s.args.without(flags).unseen("-B", "--batch-mode", "-T")[1:]
	return slices.Concat(spec.Command[:spec.Launcher+1], options, s.args.goals, flags)
}

// poms returns the text of the modules' POMs.
func (s *session) poms() string {
	var all strings.Builder
	for _, module := range s.modules {
		text, _ := os.ReadFile(filepath.Join(module, "pom.xml")) // Maven will say if it is missing
		all.Write(text)
	}
	return all.String()
}

// setting returns a property of the command's, or else the first that a POM gives that name.
func (s *session) setting(name string) string {
	value := cmp.Or(s.args.property(name), s.defaults.property(name))
	if m := regexp.MustCompile("<" + regexp.QuoteMeta(name) + `>\s*([^<\s]*)`).FindStringSubmatch(s.poms()); m != nil {
		return cmp.Or(value, m[1])
	}
	return value
}
