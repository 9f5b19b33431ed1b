// Package node holds the hooks of runners that run on Node.js.
//
// Node preloads a hook into each process of the command. It stays idle in all
// but the runner's own, where it can change the arguments before they are read.
package node

import (
	"embed"
	"io/fs"
	"path/filepath"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/hook"
)

//go:embed hooks/*.?js
var files embed.FS

// The folder has the name that keeps its files out of coverage reports, and from the transforms of tools such as tsx.
var loader = &hook.Loader{Name: "node_modules", Source: hookSource(), Arm: func(a *arming.Arming, folder string) error {
	a.PreloadInNode(filepath.Join(folder, "preload.cjs"))
	// Turborepo drops most variables before it starts a package manager. The shim of node puts them back for those
	// that run on Node, and these may not.
	a.Shim("pnpm")
	a.Shim("yarn")
	a.Shim("bun")
	return nil
}}

func hookSource() fs.FS {
	source, _ := fs.Sub(files, "hooks") // It fails only on a malformed name.
	return source
}

// The hooks. Each starts at hooks/NAME.cjs.
var (
	Playwright = newHook("playwright", result.StyleArrow, "test", playwrightArguments)
	Jest       = newHook("jest", result.StyleSpace, "", jestArguments)
	Vitest     = newHook("vitest", result.StyleSpace, "", vitestArguments)
)

// newHook returns the hook of a program, which runs tests only under subcommand, if that is given.
func newHook(name string, style result.Style, subcommand string, arguments trialArguments) hook.Hook {
	accepts := func(command []string) bool {
		hasSubcommand := subcommand == "" || len(command) > 1 && command[1] == subcommand
		return packageName(command[0]) == name && hasSubcommand
	}
	return hook.Hook{
		Name:       name,
		Style:      style,
		Accepts:    accepts,
		Loader:     loader,
		ShardFlags: []runner.ShardFlags{{Divide: "--shard", Fraction: true}},
		Reproduce: func(trial runner.Trial) []string {
			program, typed := splitCommand(trial.Spec, name, accepts)
			args := arguments(trial, typed)
			if args == nil {
				return nil
			}
			return append(program, args...)
		},
	}
}

// packageName returns the bare name in a word such as "jest@30" or "node_modules/vitest/vitest.mjs".
func packageName(word string) string {
	program, _, _ := strings.Cut(runner.Program(word), "@")
	return strings.TrimSuffix(program, filepath.Ext(program))
}
