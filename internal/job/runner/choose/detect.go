// Package choose picks the runner for a command.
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

// A direct runner has to add to its command's arguments, so those must be in plain sight.
type direct interface {
	runner.Runner
	Accepts(command []string) bool
}

var directs = []struct {
	name string
	direct
}{{"go", gotest.Runner{}}, {"gotestsum", gotest.Gotestsum{}}, {"maven", maven.Runner{}}}

// reportsOnly is the name that turns detection off.
const reportsOnly = "reports"

// Names returns the values of --runner.
func Names() (names []string) {
	for _, h := range hooks {
		names = append(names, h.Name)
	}
	for _, d := range directs {
		names = append(names, d.name)
	}
	return append(names, reportsOnly)
}

// A Chosen is a runner for a command.
type Chosen struct {
	runner.Runner
	// Launcher is for the Spec.
	Launcher int
	// ReportsOnly means that it can neither choose nor list tests.
	ReportsOnly bool
	// ShardsItself means that the command, or a script that it starts, has flags that divide the suite.
	ShardsItself bool
	// Indirect means that the command starts something besides its runners, which may be a task cache that starts them.
	Indirect bool
	// StartsCache means that it is seen to start a tool that keeps a task cache.
	StartsCache bool
}

// Choose picks the runner for a command that starts in dir: the named ones if there are any, and else by looking.
func Choose(dir string, command, names, reports []string) (Chosen, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return Chosen{}, fmt.Errorf("there is no runner named %q; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	plan := launch.Inspect(dir, command)
	choice, err := choose(plan, command, names, reports)
	choice.ShardsItself = slices.ContainsFunc(slices.Concat(command, slices.Concat(plan.Commands...)), func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return slices.Contains(shardFlags, flag)
	})
	choice.StartsCache = slices.ContainsFunc(plan.Commands, func(words []string) bool { return taskcache.IsTool(runner.Program(words[0])) })
	return choice, err
}

// shardFlags are those of Playwright, Jest and Vitest, of four plugins of pytest, and of parallel_rspec.
var shardFlags = []string{"--shard", "--splits", "--num-shards", "--test-group-count", "--circleci-parallelize", "--only-group"}

func choose(plan launch.Invocation, command, names, reports []string) (Chosen, error) {
	var hooked hook.Runner
	for _, h := range hooks {
		if slices.Contains(names, h.Name) || len(names) == 0 && slices.ContainsFunc(plan.Commands, h.Accepts) {
			hooked = append(hooked, h)
		}
	}
	if hooked != nil {
		isOther := func(command []string) bool {
			return !slices.ContainsFunc(hooked, func(h hook.Hook) bool { return h.Accepts(command) })
		}
		return Chosen{Runner: hooked, Indirect: len(plan.Commands) == 0 || slices.ContainsFunc(plan.Commands, isOther)}, nil
	}
	for _, d := range directs {
		// Once it is named, it is looked for behind launchers that are not known too.
		for start := range command {
			behindKnown := len(names) == 0 && plan.Direct && len(plan.Commands) == 1 && start == len(command)-len(plan.Commands[0])
			if (behindKnown || slices.Contains(names, d.name)) && d.Accepts(command[start:]) {
				return Chosen{Runner: d.direct, Launcher: start}, nil
			}
		}
		if slices.Contains(names, d.name) {
			return Chosen{}, fmt.Errorf("sickbay has to add arguments to the %s command, so it must be among the words after --, and not in a script", d.name)
		}
	}
	return Chosen{Runner: &wholecommand.Runner{Reports: reports, Chain: plan.Chain}, ReportsOnly: true}, nil
}

// Unknown says how to tell sickbay of a command's tests, where it can see neither a runner nor reports.
func Unknown() string {
	return "sickbay cannot tell this command's runner; name it with --runner (" + strings.Join(Names(), ", ") +
		"), or say where it writes its reports with --report 'reports/*.xml'"
}
