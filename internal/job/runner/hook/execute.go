package hook

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/taskcache"
)

// A finishedCommand is a command that has ended, and what its hooks reported. The zero value is one that never started.
type finishedCommand struct {
	exitCode *int
	starts   []*start
	// silent names the runners that reported nothing.
	silent []string

	behindCache bool
	// mayBeReplayed means that a task cache may have answered for a runner, which then never started.
	mayBeReplayed bool
}

// execute runs the command with its hooks loaded, and reads what they reported.
func (hooks Runner) execute(ctx context.Context, spec runner.Spec, r request) (finishedCommand, error) {
	cmd, err := hooks.prepare(spec, r)
	if err != nil {
		return finishedCommand{}, runner.NotStarted(err)
	}
	code, err := process.Run(ctx, cmd)
	if err != nil {
		return finishedCommand{}, runner.NotStarted(err)
	}

	finished := finishedCommand{
		exitCode:      &code,
		behindCache:   spec.BehindCache,
		mayBeReplayed: spec.BehindCache && code == 0 && !r.needsRunner(),
	}
	for _, h := range hooks {
		starts, err := readStarts(spec.Scratch, h, r.List)
		if err != nil {
			return finishedCommand{exitCode: &code}, err
		}
		if len(starts) == 0 {
			finished.silent = append(finished.silent, h.Name)
		}
		finished.starts = append(finished.starts, starts...)
	}
	return finished, nil
}

// prepare writes the hooks and their request to the scratch folder, and returns the command that loads them from there.
func (hooks Runner) prepare(spec runner.Spec, r request) (process.Command, error) {
	spec.Env, spec.Command = liftEnv(spec.Env, spec.Command)
	cmd := spec.Process(spec.Command...)
	set := func(variables []string) {
		for _, variable := range variables {
			cmd.Env = cmd.Env.With(variable)
			name, _, _ := strings.Cut(variable, "=")
			if name != "PATH" { // Launchers add to PATH on the way, so a hook must not put it back.
				r.Env[name] = spec.Env.Get(name)
			}
		}
	}

	for _, h := range hooks {
		folder := filepath.Join(spec.Scratch, h.Name)
		if err := os.CopyFS(folder, h.Source); err != nil {
			return cmd, err
		}
		set(h.Load(folder, cmd.Env))
	}
	if r.changesRun() {
		folder := filepath.Join(spec.Scratch, "taskcache")
		variables, err := taskcache.ForbidWrites(folder, cmd.Env, !r.needsRunner(), spec.BehindCache)
		if err != nil {
			return cmd, err
		}
		set(variables)
	}

	data, err := json.Marshal(r)
	if err != nil {
		return cmd, err
	}
	if err := os.WriteFile(filepath.Join(spec.Scratch, "request.json"), data, 0o600); err != nil {
		return cmd, err
	}
	cmd.Env = cmd.Env.With(Variable + "=" + spec.Scratch)
	return cmd, nil
}

// liftEnv moves the assignments of a leading "env" into the environment, where
// they are added to rather than replacing the variables that load a hook.
func liftEnv(env process.Env, command []string) (process.Env, []string) {
	if runner.Program(command[0]) != "env" {
		return env, command
	}
	rest := command[1:]
	for len(rest) > 1 && isAssignment(rest[0]) {
		env = env.With(rest[0])
		rest = rest[1:]
	}
	return env, slices.Concat(command[:1], rest)
}

func isAssignment(word string) bool {
	return strings.Contains(word, "=") && !strings.HasPrefix(word, "-")
}

// readStarts reads each file of events that a hook has left in a folder.
func readStarts(folder string, h Hook, listing bool) ([]*start, error) {
	names, err := fs.Glob(os.DirFS(folder), h.Name+"-*.events")
	if err != nil {
		return nil, err
	}
	var starts []*start
	for _, name := range names {
		file, err := os.Open(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		starts = append(starts, readStart(file, h, listing))
		_ = file.Close()
	}
	return starts, nil
}

// commandResult joins what all the hooks reported. It takes over their results, so it can be called only once.
func (f finishedCommand) commandResult() runner.CommandResult {
	if f.exitCode == nil {
		return runner.CommandResult{}
	}
	ran := runner.CommandResult{Part: result.Part{ExitCode: f.exitCode, Proof: result.Muted}}
	var reports []result.Report
	for _, s := range f.starts {
		reports = append(reports, s.Report)
		ran.Sharded = ran.Sharded || s.sharded
	}
	ran.Report = result.Merge(reports...)
	ran.Executions = executionsOf(f.starts, ran.Results)
	for _, name := range f.silent {
		f.explainSilence(&ran, name)
	}
	return ran
}

// executionsOf returns an execution for each start, given the results of all of them, with one for each test and project.
// A hook cannot see its runner's exit code, so only the command's own is known.
func executionsOf(starts []*start, merged []*result.Result) []result.Execution {
	var executions []result.Execution
	for _, s := range starts {
		executions = append(executions, result.Execution{Runner: s.hook.Name, Results: s.Results, Proof: result.Muted})
	}
	if len(executions) > 1 {
		result.Relink(executions, merged)
	}
	return executions
}

// explainSilence says that a runner reported nothing: in a warning if a task cache explains it, and else as unrecorded.
func (f finishedCommand) explainSilence(ran *runner.CommandResult, name string) {
	if f.mayBeReplayed {
		ran.Warnings = append(ran.Warnings,
			name+" reported nothing to sickbay, as when a cache replays all its tasks, so none of its tests is recorded")
		ran.MayBeEmpty = true
		return
	}
	silence := result.Error{Message: name + " reported nothing to sickbay: it did not start, or did not load sickbay's hook"}
	if f.behindCache {
		silence.Detail = "Turborepo keeps from its tasks the variables that load the hooks of pytest and RSpec. " +
			"Set TURBO_ENV_MODE=loose."
	}
	ran.Unrecorded = append(ran.Unrecorded, silence)
}
