package maven

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/jvm"
)

// A direct trial starts the tests' JVM without Maven. It needs the layout that a listing has left.

// A modulePart is the part of a trial that is in one execution.
type modulePart struct {
	module moduleLayout
	// only is nil if all the module's tests are to run.
	only []*result.Result
}

// partsOf divides a trial among modules, and reports whether all of it can be made directly.
func (s *session) partsOf(tests layout) (parts []modulePart, areDirect bool) {
	trial := s.task.Trial
	switch {
	case trial.Only != nil:
		parts, areDirect = s.partsOfOnly(tests, trial.Only)
	case trial.Subject != nil:
		parts, areDirect = s.partsOfOnly(tests, []*result.Result{trial.Subject})
		for i := range parts {
			parts[i].only = nil
		}
	default:
		areDirect = true
		for _, module := range tests.Modules {
			parts = append(parts, modulePart{module: module})
		}
	}
	return parts, areDirect && !slices.ContainsFunc(parts, func(part modulePart) bool { return part.module.NeedsMaven })
}

// partsOfOnly gives each execution its share of some tests, and reports whether all have been placed.
// In a script, the tests of no module are another step's.
func (s *session) partsOfOnly(tests layout, only []*result.Result) (parts []modulePart, arePlaced bool) {
	for _, test := range only {
		executions := s.executionsOf(tests, test)
		if len(executions) == 0 && !s.task.InScript {
			return nil, false
		}
		for _, module := range executions {
			i := slices.IndexFunc(parts, func(part modulePart) bool { return part.module.id() == module.id() })
			if i < 0 {
				i = len(parts)
				parts = append(parts, modulePart{module: module})
			}
			parts[i].only = append(parts[i].only, test)
			// Failsafe and Surefire share a module's classes.
			parts[i].module.NeedsMaven = parts[i].module.NeedsMaven || module.NeedsMaven
		}
	}
	return parts, true
}

// executionsOf returns the executions that run a test. A module may have several, each with settings of its own.
func (s *session) executionsOf(tests layout, test *result.Result) []moduleLayout {
	first, found := s.moduleOf(tests, test)
	if !found {
		return nil
	}
	executions := []moduleLayout{first}
	for _, other := range tests.Modules {
		starts := other.starts(test.Scope)
		isLeftOut := slices.Contains(other.LeftOut, test.Scope+"#"+test.Title())
		if other.TestClasses == first.TestClasses && other.Place > first.Place && starts && !isLeftOut {
			executions = append(executions, other)
		}
	}
	return executions
}

// moduleOf returns the first execution that runs a test, and reports whether there is one.
func (s *session) moduleOf(tests layout, test *result.Result) (moduleLayout, bool) {
	candidates := slices.DeleteFunc(slices.Clone(tests.Modules), func(module moduleLayout) bool {
		namesModule := len(test.Path) > 1
		return namesModule && test.Path[0] != module.Module
	})
	for _, module := range candidates {
		if module.starts(test.Scope) {
			return module, true
		}
	}
	// The class may be one that only a suite class runs.
	for _, module := range candidates {
		if hasTestClass(s.folderOf(module), test.Scope) {
			return module, true
		}
	}
	return moduleLayout{}, false
}

// folderOf returns the session's own path for a module.
func (s *session) folderOf(module moduleLayout) string {
	for _, folder := range s.modules {
		if s.task.Repo.Locate(folder) == module.Module {
			return folder
		}
	}
	return s.modules[0]
}

// try makes the task's trial: directly where it can, and otherwise through Maven.
func (s *session) try(ctx context.Context) (runner.TrialResult, error) {
	// Every build would otherwise compile everything again.
	s.args.goals = slices.DeleteFunc(s.args.goals, func(goal string) bool { return goal == "clean" })

	tests, isListed := s.keptLayout()
	parts, areDirect := s.partsOf(tests)
	isParallel := slices.ContainsFunc(parts, func(part modulePart) bool { return part.module.IsParallel })
	switch trial := *s.task.Trial; {
	case !isListed || !areDirect || trial.AsTyped:
	case jvm.NeedsOwnWorkers(trial, isParallel):
		part, err := s.tryThroughMaven(ctx)
		return runner.TrialResult{Part: part, Insight: runner.Insight{Levers: jvm.LeversNotAskedFor(trial)}}, err
	default:
		shown, err := s.tryDirectly(ctx, tests, parts)
		if !errors.Is(err, jvm.ErrUnfit) {
			return shown, err
		}
		s.print("sickbay: " + err.Error())
	}
	return s.tryWithoutLauncher(ctx)
}

// tryWithoutLauncher makes a trial of tests that only Maven can run. The one lever that those have is NonDex's plugin.
func (s *session) tryWithoutLauncher(ctx context.Context) (runner.TrialResult, error) {
	trial := s.task.Trial
	// A script's later steps would miss the build that the plugin's goal takes the place of.
	mayShuffle := trial.Only != nil && !trial.AsTyped && !trial.InScript
	offer := runner.Insight{Levers: []triage.Lever{triage.IterationSeed}}

	seed, isAsked := trial.Seeds[triage.IterationSeed]
	if mayShuffle && isAsked {
		part, wasApplied, err := s.trySeedThroughMaven(ctx, seed)
		if wasApplied || err != nil {
			return runner.TrialResult{Part: part, Insight: offer}, err
		}
	}
	if !mayShuffle || isAsked {
		offer.Levers = nil
	}
	part, err := s.tryThroughMaven(ctx)
	return runner.TrialResult{Part: part, Insight: offer}, err
}

// tryDirectly runs the parts of a trial, one after another. With an error it returns what they had shown by then.
func (s *session) tryDirectly(ctx context.Context, tests layout, parts []modulePart) (runner.TrialResult, error) {
	if len(parts) == 0 {
		return runner.TrialResult{Part: runner.PartOfUnits(nil, 0)}, nil
	}
	forks, err := s.forks(ctx, tests)
	if err != nil {
		return runner.TrialResult{}, err
	}
	for _, part := range parts {
		if _, isKnown := forks[part.module.id()]; !isKnown {
			return runner.TrialResult{}, fmt.Errorf("%w: no JVM for JUnit is known in %s", jvm.ErrUnfit, part.module.Module)
		}
	}

	reader := &directReader{reportReader: reportReader{session: s, classes: newClasspath(s.modules)}, levers: jvm.Levers()}
	for _, part := range parts {
		fork := forks[part.module.id()]
		trial := *s.task.Trial
		trial.Only = part.only
		source := func(ctx context.Context) (jvm.NonDexJars, error) {
			return s.fetchNonDex(ctx, fork.Properties["localRepository"])
		}

		report, err := fork.Try(ctx, trial, source)
		reader.add(part.module, report)
		if err != nil {
			return reader.trialResult(), err
		}
	}
	return reader.trialResult(), nil
}

// A directReader gathers what the launcher reports, under the names that Surefire's reports would have.
type directReader struct {
	reportReader
	levers  []triage.Lever
	changes []triage.SharedStateChange
}

func (d *directReader) add(module moduleLayout, report jvm.ForkReport) {
	folder := d.session.folderOf(module)
	d.problems.Errors = append(d.problems.Errors, report.Errors...)
	d.levers = report.LeversAmong(d.levers)

	var results []moduleResult
	for _, round := range report.Rounds {
		r := &result.Result{Test: surefireTest(round.Test, module.Version), Outcome: round.Outcome}
		r.Attempts = []result.Attempt{round.Attempt}
		// Of thousands of failures only the first few have a trace, and without one there is nothing to add.
		isBrief := r.Fails() && round.Failures[0].Detail == ""
		if !isBrief {
			reason := map[method]string{{class: r.Scope, name: r.Name()}: round.SkipReason}
			d.annotate(r, folder, func() map[method]string { return reason })
		}
		results = append(results, moduleResult{Result: r, module: folder})
	}
	d.results = joinExecutions(d.results, results)

	for _, change := range report.Changes {
		d.changes = append(d.changes, d.stateChange(change, module, folder))
	}
}

func (d *directReader) stateChange(change jvm.StaticChange, module moduleLayout, folder string) triage.SharedStateChange {
	named := triage.SharedStateChange{SharedState: change.SharedState, By: triage.Ref{Scope: change.By.Class}}
	sources := d.session.sources
	if change.By.Name != "" {
		by := &result.Result{Test: surefireTest(change.By, module.Version)}
		sources.completeNames([]moduleResult{{Result: by, module: folder}})
		named.By = triage.RefTo(by)
	}
	if file := sources.filesOf(change.By.Class)[folder]; file != "" && change.Line > 0 {
		named.File = sources.repo.Locate(file)
		named.Line = change.Line
	}
	return named
}

func (d *directReader) trialResult() runner.TrialResult {
	modules := map[*result.Result]string{}
	for _, r := range d.results {
		modules[r.Result] = d.session.task.Repo.Locate(r.module)
	}

	unit := &result.Unit{Name: unitName, Results: d.session.sources.merge(d.results), Errors: d.problems.Errors}
	unit.Ordering = result.Ordering{Name: unitName, Seed: d.session.task.Trial.Seed, Order: map[string][]*result.Result{}}
	for _, r := range unit.Results {
		if r.Outcome != result.Skipped {
			unit.Ordering.Order[modules[r]] = append(unit.Ordering.Order[modules[r]], r)
		}
	}
	insight := runner.Insight{Levers: d.levers, Changes: d.changes}
	return runner.TrialResult{Part: runner.PartOfUnits([]*result.Unit{unit}, 0), Insight: insight}
}

// surefireTest returns a test as a version of Surefire reports it.
func surefireTest(reported jvm.ReportedName, version string) result.Test {
	title, params := result.SplitParams(surefireName(reported, version))
	return result.Test{Scope: reported.Class, Path: []string{title}, Params: params}
}

// surefireName returns the name in a report. JUnit 4's are left as they are, and the Platform's have changed several times.
func surefireName(reported jvm.ReportedName, version string) string {
	if reported.Method == "" {
		return reported.Name
	}
	if !isAtLeast(version, "3.0.0-M4") {
		return strings.NewReplacer("()", "", "(", "{", ")", "}").Replace(reported.Name)
	}

	hasParameters := !strings.HasPrefix(reported.Name, reported.Method+"()")
	isGenerated := strings.HasSuffix(reported.Name, "]")
	switch {
	case !hasParameters && (!isGenerated || !isAtLeast(version, "3.5.2")):
		return reported.Method
	case !isGenerated && !isAtLeast(version, "3.0.0-M9"):
		return strings.ReplaceAll(reported.Name, ", ", ",")
	default:
		return reported.Name
	}
}
