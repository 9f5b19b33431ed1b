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
	"sickbay/internal/job/runner/hook"
)

//go:embed hooks/*.?js
var files embed.FS

// The hooks. Each starts at hooks/NAME.cjs.
var (
	Playwright = newHook("playwright", result.StyleArrow, "test", playwrightArguments)
	Jest       = newHook("jest", result.StyleSpace, "", jestArguments)
	Vitest     = newHook("vitest", result.StyleSpace, "", vitestArguments)
)

// newHook returns the hook of a program, which runs tests only under subcommand, if that is given.
func newHook(name string, style result.Style, subcommand string, arguments arguments) hook.Hook {
	source, _ := fs.Sub(files, "hooks") // it fails only on a malformed name
	h := hook.Hook{
		Name: name, Style: style, Source: source,
		Accepts: func(command []string) bool {
			// Such as "jest@30", or "node_modules/vitest/vitest.mjs".
			program, _, _ := strings.Cut(runner.Program(command[0]), "@")
			program = strings.TrimSuffix(program, filepath.Ext(program))
			return program == name && (subcommand == "" || len(command) > 1 && command[1] == subcommand)
		},
		Load:       load,
		ShardFlags: []runner.ShardFlags{{Divide: "--shard", Fraction: true}},
	}
	h.Reproduce = func(trial runner.Trial) []string {
		program, typed := split(trial, h)
		return append(program, arguments(trial, typed)...)
	}
	return h
}
