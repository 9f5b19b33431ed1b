package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/relay"
	"sickbay/internal/job/taskcache"

	"al.essio.dev/pkg/shellescape"
)

// arm writes the hooks, the shims and what is asked of them to the scratch folder, and returns the command that finds them.
func (r *Runner) arm(spec runner.Spec, asked request, instruction relay.Instruction) (process.Command, error) {
	spec.Env, spec.Command = liftEnv(spec.Env, spec.Command)
	folder, err := filepath.Abs(spec.Scratch) // The command may change its directory.
	if err != nil {
		return process.Command{}, err
	}
	a := arming.New(folder, spec.Repo, spec.Env, r.names())
	a.Command = spec.Command
	a.Origin = spec.Origin
	a.Lasting = spec.Lasting
	if err := r.armHooks(a, asked); err != nil {
		return process.Command{}, err
	}
	instruction.Lasting = spec.Lasting
	instruction.Origin = spec.Origin
	if err := r.armShims(a, instruction); err != nil {
		return process.Command{}, err
	}
	if asked.changesRun() {
		if err := taskcache.ForbidWrites(a, !asked.needsRunner()); err != nil {
			return process.Command{}, err
		}
	}

	env, err := a.Finish()
	if err != nil {
		return process.Command{}, err
	}
	spec.Env = env
	return spec.Process(spec.Command...), nil
}

func (r *Runner) armHooks(a *arming.Arming, asked request) error {
	armed := map[*Loader]bool{}
	for _, h := range r.Hooks {
		if armed[h.Loader] {
			continue
		}
		armed[h.Loader] = true
		if err := h.Loader.install(a); err != nil {
			return err
		}
	}
	return asked.write(a.Folder)
}

func (l *Loader) install(a *arming.Arming) error {
	folder := filepath.Join(a.Folder, l.Name)
	if l.Source != nil {
		if err := os.CopyFS(folder, l.Source); err != nil {
			return err
		}
	}
	return l.Arm(a, folder)
}

func (r *Runner) armShims(a *arming.Arming, instruction relay.Instruction) error {
	for _, shim := range r.Shims {
		callback, err := a.Callback(shim.Name)
		if err != nil {
			return err
		}
		if err := shim.Arm(a, "exec "+shellescape.QuoteCommand(callback)); err != nil {
			return err
		}
	}
	instruction.Root = a.Repo.Root
	return instruction.Write(a.Folder)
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
