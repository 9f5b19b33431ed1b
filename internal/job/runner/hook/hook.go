// Package hook runs commands whose runners load code of sickbay's.
//
// The command runs exactly as typed, and the environment loads the hook, so a
// hook works behind any wrapper. docs/internals/hooks.md has the protocol.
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
	"sickbay/internal/core/rule"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/taskcache"
)

// Variable is the environment variable in which a hook finds its folder.
const Variable = "SICKBAY_HOOK"

// A Hook is code for one runner to load.
type Hook struct {
	// Name is the runner's. It starts the name of each file of events.
	Name  string
	Style result.Style
	// Accepts reports whether a command, with its launchers removed, starts the runner.
	Accepts func(command []string) bool
	// Source is copied into a folder, and Load returns the variables that make the runner load it from there.
	Source fs.FS
	Load   func(folder string, env process.Env) []string
	// Reproduce is that of a runner.Reproducer.
	Reproduce func(spec runner.Spec) []string
}

// A Runner is the hooks of all the runners that one command starts.
type Runner []Hook

// Reproduce implements runner.Reproducer, for a command that starts one runner.
func (hooks Runner) Reproduce(spec runner.Spec) []string {
	if len(hooks) > 1 || hooks[0].Reproduce == nil {
		return nil
	}
	return hooks[0].Reproduce(spec)
}

// A request tells hooks what to do. It holds no guards, and a hook need not see
// that a name fits two tests: the gate matches again, and catches what it got wrong.
type request struct {
	Root   string  `json:"root"`
	Rules  []entry `json:"rules"`
	Others string  `json:"others"`
	List   bool    `json:"list"`
	Aside  bool    `json:"aside"`
	Trial  *trial  `json:"trial,omitempty"`
	Split  *split  `json:"split,omitempty"`
	// Notes start the message of a muted failure in the runner's own reports, by action.
	Notes map[string]string `json:"notes"`
	// Env holds the user's values of the variables that load hooks, for them to put back.
	Env map[string]string `json:"env"`
}

type trial struct {
	Seed    string `json:"seed"`
	Workers int    `json:"workers"`
	AsTyped bool   `json:"asTyped"`
	Keep    string `json:"keep"`
}

type entry struct {
	rule.Selector
	Action string `json:"action"`
}

func newRequest(spec runner.Spec) request {
	r := request{
		Root: spec.Repo.Root, Rules: []entry{}, Others: "run", List: spec.List, Aside: spec.Aside(), Split: newSplit(spec.Split),
		Notes: map[string]string{string(rule.Mute): result.MutedNote, string(runner.Hold): result.HeldNote, string(runner.Watch): result.HeldNote},
		Env:   map[string]string{},
	}
	if t := spec.Trial; t != nil {
		r.Trial, r.Others = &trial{t.Seed, t.Workers, t.AsTyped, t.Keep}, string(runner.Hold)
	}
	if spec.Only != nil {
		for _, only := range spec.Only {
			r.Rules = append(r.Rules, entry{rule.Selector{Test: only.ID(), Scope: only.Scope, Project: only.Project}, string(runner.Hold)})
		}
		r.Others = string(runner.Omit)
		return r
	}
	for _, q := range spec.Rules {
		e := entry{q.Selector, string(q.Action)}
		if e.All {
			e.All, e.Tag = false, "*"
		}
		if e.Scope != "" {
			e.Scope = result.CleanPath(q.Scope)
		}
		r.Rules = append(r.Rules, e)
	}
	if spec.Others != runner.Run {
		r.Others = string(spec.Others)
	}
	return r
}

// Execute runs the command, and reads what the hooks reported.
func (hooks Runner) Execute(ctx context.Context, spec runner.Spec) (runner.Execution, error) {
	spec.Env, spec.Command = liftEnv(spec.Env, spec.Command)
	cmd, r := spec.Process(spec.Command...), newRequest(spec)
	set := func(variables []string) {
		for _, variable := range variables {
			cmd.Env = cmd.Env.With(variable)
			if name, _, _ := strings.Cut(variable, "="); name != "PATH" { // which launchers add to on the way
				r.Env[name] = spec.Env.Get(name)
			}
		}
	}
	for _, h := range hooks {
		folder := filepath.Join(spec.Scratch, h.Name)
		if err := os.CopyFS(folder, h.Source); err != nil {
			return runner.Execution{}, err
		}
		set(h.Load(folder, cmd.Env))
	}
	if spec.Changes() {
		mayRead := spec.Trial == nil && !spec.List // these are of use only if the runner starts
		variables, err := taskcache.ForbidWrites(filepath.Join(spec.Scratch, "taskcache"), cmd.Env, mayRead, spec.BehindCache)
		if err != nil {
			return runner.Execution{}, err
		}
		set(variables)
	}
	data, err := json.Marshal(r)
	if err == nil {
		err = os.WriteFile(filepath.Join(spec.Scratch, "request.json"), data, 0o600)
	}
	if err != nil {
		return runner.Execution{}, err
	}
	cmd.Env = cmd.Env.With(Variable + "=" + spec.Scratch)
	code, err := process.Run(ctx, cmd)
	if err != nil {
		return runner.Execution{}, err
	}

	sessions, silent, err := hooks.read(spec)
	e := runner.Execution{
		Part:    result.Part{ExitCode: &code, Proof: result.Muted},
		Sharded: spec.Split != nil || slices.ContainsFunc(sessions, func(s *session) bool { return s.sharded }),
	}
	if spec.Split != nil {
		e.Split, e.Warnings = checkSplit(*spec.Split, sessions)
	}
	reports := make([]result.Report, len(sessions))
	for i, s := range sessions {
		reports[i] = s.Report
	}
	e.Report = result.Merge(reports...)
	for _, name := range silent {
		if spec.BehindCache && code == 0 && spec.Trial == nil && !spec.List {
			e.Warnings = append(e.Warnings, name+" reported nothing to sickbay, as when a cache replays all its tasks, so none of its tests is recorded")
			e.MayBeEmpty = true
		} else {
			message := name + " reported nothing to sickbay: it did not start, or did not load sickbay's hook"
			silence := result.Error{Message: message}
			if spec.BehindCache {
				silence.Detail = "Turborepo keeps from its tasks the variables that load the hooks of pytest and RSpec. Set TURBO_ENV_MODE=loose."
			}
			e.Unrecorded = append(e.Unrecorded, silence)
		}
	}
	return e, err
}

// liftEnv moves the assignments of a leading "env" into the environment, where
// they are added to rather than replacing the variables that load a hook.
func liftEnv(env process.Env, command []string) (process.Env, []string) {
	if runner.Program(command[0]) != "env" {
		return env, command
	}
	i := 1
	for ; i < len(command)-1 && strings.Contains(command[i], "=") && !strings.HasPrefix(command[i], "-"); i++ {
		env = env.With(command[i])
	}
	return env, slices.Concat(command[:1], command[i:])
}

// read returns every session of every runner, and the names of the runners that had none.
func (hooks Runner) read(spec runner.Spec) (sessions []*session, silent []string, _ error) {
	for _, h := range hooks {
		names, err := fs.Glob(os.DirFS(spec.Scratch), h.Name+"-*.events")
		if err != nil {
			return nil, nil, err
		}
		for _, name := range names {
			f, err := os.Open(filepath.Join(spec.Scratch, name))
			if err != nil {
				return nil, nil, err
			}
			sessions = append(sessions, readSession(f, h, spec.List))
			_ = f.Close()
		}
		if len(names) == 0 {
			silent = append(silent, h.Name)
		}
	}
	return sessions, silent, nil
}
