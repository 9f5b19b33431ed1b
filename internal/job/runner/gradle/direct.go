package gradle

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner/jvm"
)

// A direct trial starts the tests' JVMs in place of Gradle, as a listing has seen each task about to start them.

//go:embed nondex.init.gradle
var nonDexScript []byte

// shelf returns where a listing leaves its tasks. A task's options depend on the locale, and a build may depend on CI.
func (c client) shelf() jvm.Shelf {
	key := []string{c.spec.Repo.Dir, c.spec.Env.Get("LC_ALL"), c.spec.Env.Get("LANG"), c.spec.Env.Get("CI")}
	return jvm.NewShelf(c.asked.lasting, "gradle-tasks", slices.Concat(key, c.spec.Command[c.firstArgument:])...)
}

// keepTasks leaves the tasks of a listing for the trials that follow it.
func (c client) keepTasks(journals []journal) error {
	var tasks []task
	for _, j := range journals {
		if j.Unsupported == "" {
			tasks = append(tasks, j.Task)
		}
	}
	return c.shelf().Put(tasks)
}

// A taskPart is the part of a trial that is in one task.
type taskPart struct {
	task task
	fork jvm.Fork
	// only is nil if all the task's tests are to run.
	only []*result.Result
}

// directParts divides the trial among the tasks that a listing has left, and reports whether it can be made directly.
func (c client) directParts() (parts []taskPart, areDirect bool) {
	trial := c.asked.trial
	var tasks []task
	if trial == nil || trial.AsTyped || c.asked.lasting == "" || !c.shelf().Get(&tasks) {
		return nil, false
	}

	for _, t := range tasks {
		isElsewhere := func(test *result.Result) bool { return !t.has(test, c.asked) }
		only := slices.DeleteFunc(slices.Clone(trial.Only), isElsewhere)
		if trial.Only != nil && len(only) == 0 || trial.Only == nil && trial.Subject != nil && isElsewhere(trial.Subject) {
			continue
		}
		fork, isFit := forkOf(t)
		isParallel := t.Workers > 1 || slices.Contains(fork.Options, "-D"+jvm.JupiterParallelKey+"=true")
		if !isFit || jvm.NeedsOwnWorkers(*trial, isParallel) {
			return nil, false
		}
		parts = append(parts, taskPart{task: t, fork: fork, only: only})
	}
	return parts, len(parts) > 0
}

// has reports whether a test's class is among the task's, in the module that the test's name may give.
func (t task) has(test *result.Result, asked wishes) bool {
	if namesModule := len(test.Path) > 1; namesModule && test.Path[0] != asked.repo.Locate(t.Module) {
		return false
	}
	return slices.Contains(t.Candidates, strings.ReplaceAll(result.Outermost(test.Scope), ".", "/")+".class")
}

// tryDirectly runs the parts of a trial, and returns a journal for each, as the init script would have written it.
// With an error it returns what they had shown by then.
func (c client) tryDirectly(ctx context.Context, parts []taskPart) ([]journal, error) {
	var journals []journal
	levers := jvm.Levers()
	var err error
	for _, part := range parts {
		trial := *c.asked.trial
		trial.Spec = c.spec
		trial.Repo.Root = c.asked.repo.Root
		trial.Lasting = c.asked.lasting
		trial.Only = part.only

		var report jvm.ForkReport
		report, err = part.fork.Try(ctx, trial, c.fetchNonDex)
		journals = append(journals, journalOf(part.task, report))
		levers = report.LeversAmong(levers)
		if err != nil {
			break
		}
	}
	// The levers of all tasks are joined, so each claims only those that all have.
	for i := range journals {
		journals[i].Levers = levers
	}
	return journals, err
}

var resultWords = map[result.Outcome]string{result.Passed: "SUCCESS", result.Failed: "FAILURE", result.Skipped: "SKIPPED"}

func journalOf(t task, report jvm.ForkReport) journal {
	t.Workers = 1
	t.FailFast = false
	t.Retries = false
	j := journal{Task: t, Ended: true, Changes: report.Changes}

	var clock int64
	for _, round := range report.Rounds {
		o := outcome{ClassName: round.Test.Class, Name: round.Test.Name, Result: resultWords[round.Outcome], Start: clock}
		clock += round.Duration.Milliseconds()
		o.End = clock
		o.Failures = round.Failures
		o.AssumptionsHeld = !round.Began
		j.Tests = append(j.Tests, o)
	}
	for _, e := range report.Errors {
		failure := result.Failure{Message: e.Message, Detail: e.Message + "\n" + e.Detail}
		group := outcome{ClassName: e.Scope, Name: "the JVM", Result: "FAILURE", Failures: []result.Failure{failure}}
		if e.Scope != "" {
			group.Name = e.Scope
		}
		j.Groups = append(j.Groups, group)
	}
	return j
}

// fetchNonDex has Gradle fetch NonDex from the build's own repositories, in a dry run of the user's command.
func (c client) fetchNonDex(ctx context.Context) (jvm.NonDexJars, error) {
	folder, err := os.MkdirTemp(c.spec.Scratch, "nondex-")
	if err != nil {
		return jvm.NonDexJars{}, err
	}
	script, err := installScript(folder, nonDexScript)
	if err != nil {
		return jvm.NonDexJars{}, err
	}
	var wanted strings.Builder
	for _, artifact := range []string{jvm.NonDexCommon, jvm.NonDexInstrumentation} {
		fmt.Fprintf(&wanted, "%s:%s:%s\n", jvm.NonDexGroup, artifact, jvm.NonDexVersion)
	}
	if err := os.WriteFile(filepath.Join(folder, "wanted"), []byte(wanted.String()), 0o600); err != nil {
		return jvm.NonDexJars{}, err
	}

	dryRun := c.withFlags(folder, "--init-script", script, "--dry-run", "--no-configuration-cache")
	if _, err := process.Run(ctx, dryRun); err != nil {
		return jvm.NonDexJars{}, err
	}
	fetched, err := os.ReadFile(filepath.Join(folder, "fetched"))
	if err != nil {
		return jvm.NonDexJars{}, errors.New("the build's repositories do not have NonDex")
	}
	common, instrumentation, _ := strings.Cut(string(fetched), "\n")
	return jvm.NonDexJars{Common: common, Instrumentation: instrumentation}, nil
}
