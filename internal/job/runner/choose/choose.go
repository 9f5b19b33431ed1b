// Package choose picks the runner for a command. Its two tables list the runners.
package choose

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/gotest"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/job/runner/launch"
	"sickbay/internal/job/runner/maven"
	"sickbay/internal/job/runner/node"
	"sickbay/internal/job/runner/pytest"
	"sickbay/internal/job/runner/rspec"
	"sickbay/internal/job/runner/wholecommand"
	"sickbay/internal/job/taskcache"
)

// Hooks load through the environment, so they work behind any wrapper, and several can share a command.
var hooks = []hook.Hook{node.Playwright, node.Jest, node.Vitest, pytest.Hook, rspec.Hook}

// A directRunner has to add to its command's arguments, so those must be in plain sight.
type directRunner interface {
	runner.Runner
	Accepts(command []string) bool
}

var directRunners = []struct {
	name   string
	runner directRunner
}{
	{name: "go", runner: gotest.Runner{}},
	{name: "gotestsum", runner: gotest.Gotestsum{}},
	{name: "maven", runner: maven.Runner{}},
}

// wholeCommandName is the name that turns detection off.
const wholeCommandName = "reports"

// Names returns the values of --runner.
func Names() []string {
	var names []string
	for _, h := range hooks {
		names = append(names, h.Name)
	}
	for _, direct := range directRunners {
		names = append(names, direct.name)
	}
	return append(names, wholeCommandName)
}

// A Chosen is the runner for a command, and what was seen of that command on the way.
type Chosen struct {
	// Runner is to be asked, by type assertions, what else it can do.
	Runner runner.Runner
	// Name is the runner's value of --runner. The names of hooks that share a command are joined by commas.
	Name string
	// Launcher is for the runner.Spec.
	Launcher int
	// Warnings are for the user.
	Warnings []string

	// ShardsItself means that the command, or a script that it starts, has flags that divide the suite.
	ShardsItself bool
	// Indirect means that the command starts something besides its runners, which may be a task cache that starts them.
	Indirect bool
	// StartsCache means that the command is seen to start a tool that keeps a task cache.
	StartsCache bool
}

// Known reports whether sickbay could tell the command's runner.
func (c Chosen) Known() bool { return c.Name != wholeCommandName }

// Choose picks the runner for a command that starts in dir: the named ones if there are any, and else by looking.
// A command whose runner is unknown is judged by its reports.
func Choose(dir string, command, names, reports []string) (Chosen, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return Chosen{}, fmt.Errorf("there is no runner named %q; choose from %s", name, strings.Join(Names(), ", "))
		}
	}

	invocation := launch.Inspect(dir, command)
	chosen, err := knownRunner(invocation, command, names)
	if err != nil {
		return Chosen{}, err
	}
	if chosen.Runner == nil {
		chosen.Name = wholeCommandName
		chosen.Runner = &wholecommand.Runner{Reports: reports, Chain: invocation.Chain, WithoutReports: unknownRunner()}
	} else if len(reports) > 0 {
		chosen.Warnings = []string{
			"--report was not read, since this runner reports to sickbay directly; --runner reports would read it",
		}
	}

	chosen.ShardsItself = hasShardFlag(command) || slices.ContainsFunc(invocation.Commands, hasShardFlag)
	chosen.StartsCache = slices.ContainsFunc(invocation.Commands, isTaskCache)
	return chosen, nil
}

func isTaskCache(command []string) bool { return taskcache.IsTool(runner.Program(command[0])) }

// knownRunner returns the hooks or the direct runner that fit a command. Its Runner is nil if none does.
func knownRunner(invocation launch.Invocation, command, names []string) (Chosen, error) {
	if hooked := hooksFor(invocation, names); hooked.Runner != nil {
		return hooked, nil
	}
	for _, direct := range directRunners {
		named := slices.Contains(names, direct.name)
		for start := range command {
			// Once a runner is named, it is looked for behind launchers that are not known too.
			mayStartHere := named || len(names) == 0 && followsLaunchers(invocation, command, start)
			if mayStartHere && direct.runner.Accepts(command[start:]) {
				return Chosen{Runner: direct.runner, Name: direct.name, Launcher: start}, nil
			}
		}
		if named {
			return Chosen{}, fmt.Errorf("sickbay has to add arguments to the %s command, "+
				"so it must be among the words after --, and not in a script", direct.name)
		}
	}
	return Chosen{}, nil
}

// followsLaunchers reports whether a command's words from start on are all that it runs, behind known launchers.
func followsLaunchers(invocation launch.Invocation, command []string, start int) bool {
	return invocation.Direct && len(invocation.Commands) == 1 && start == len(command)-len(invocation.Commands[0])
}

// hooksFor returns the hooks that are named, or else those whose runners the command is seen to start.
func hooksFor(invocation launch.Invocation, names []string) Chosen {
	var hooked hook.Runner
	var hookNames []string
	for _, h := range hooks {
		detected := len(names) == 0 && slices.ContainsFunc(invocation.Commands, h.Accepts)
		if detected || slices.Contains(names, h.Name) {
			hooked = append(hooked, h)
			hookNames = append(hookNames, h.Name)
		}
	}
	if hooked == nil {
		return Chosen{}
	}
	return Chosen{Runner: hooked, Name: strings.Join(hookNames, ","), Indirect: !startsOnly(invocation, hooked)}
}

// startsOnly reports whether a command is seen to start the runners of some hooks, and nothing else.
func startsOnly(invocation launch.Invocation, hooked hook.Runner) bool {
	for _, command := range invocation.Commands {
		isRunner := slices.ContainsFunc(hooked, func(h hook.Hook) bool { return h.Accepts(command) })
		if !isRunner {
			return false
		}
	}
	return len(invocation.Commands) > 0
}

// unknownRunner says how to tell sickbay of a command's tests, where it can see neither a runner nor reports.
func unknownRunner() string {
	return "sickbay cannot tell this command's runner; name it with --runner (" + strings.Join(Names(), ", ") +
		"), or say where it writes its reports with --report 'reports/*.xml'"
}
