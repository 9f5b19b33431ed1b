package choose

import (
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/bun"
	"sickbay/internal/job/runner/cargo"
	"sickbay/internal/job/runner/gotest"
	"sickbay/internal/job/runner/gradle"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/job/runner/maven"
	"sickbay/internal/job/runner/node"
	"sickbay/internal/job/runner/python"
	"sickbay/internal/job/runner/ruby"
)

// Hooks load through the environment. No name may be another's with a hyphen and more after it, as files are found by it.
var hooks = []hook.Hook{
	node.Playwright,
	node.Jest,
	node.Vitest,
	node.Mocha,
	node.BuiltIn,
	python.Pytest,
	python.Unittest,
	ruby.RSpec,
	ruby.Minitest,
	gradle.Hook,
}

// A directRunner has to add to its command's arguments. Where a script starts it, a shim hands those over.
type directRunner interface {
	runner.Runner
	// Accepts reports whether a command is this runner's.
	Accepts(command []string) bool
	// RunsTests reports whether a command that it accepts may run tests. A shim lets any other pass.
	RunsTests(command []string) bool
	// ArmShim is the Arm of a hook.Shim.
	ArmShim(a *arming.Arming, handover string) error
}

var directRunners = []struct {
	name   string
	runner directRunner
}{
	{name: "go", runner: gotest.Runner{}},
	{name: "gotestsum", runner: gotest.Gotestsum{}},
	{name: "maven", runner: maven.Runner{}},
	{name: "cargo", runner: cargo.Test},
	{name: "nextest", runner: cargo.Nextest},
	{name: bun.Name, runner: bun.Runner{}},
}
