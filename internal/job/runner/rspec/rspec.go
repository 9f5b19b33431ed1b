// Package rspec holds the Ruby that sickbay has RSpec load.
package rspec

import (
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/core/result"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
)

//go:embed sickbay_rspec.rb sickbay_rspec/*.rb
var source embed.FS

// Hook loads with Ruby itself. SPEC_OPTS would load it after spec_helper, which
// may already have emptied a report that a run of sickbay's own must leave alone.
var Hook = hook.Hook{
	Name:       "rspec",
	Style:      result.StyleSpace,
	Accepts:    accepts,
	Source:     source,
	Load:       load,
	Reproduce:  reproduce,
	ShardFlags: []runner.ShardFlags{{Divide: "--only-group"}}, // parallel_rspec
}

func accepts(command []string) bool {
	return slices.Contains([]string{"rspec", "parallel_rspec"}, runner.Program(command[0]))
}

// load returns the variables that make every Ruby process require the hook in folder.
func load(folder string, env process.Env) []string {
	// An absolute path still loads where a script resets RUBYLIB, but RUBYOPT cannot hold one with a space.
	feature := filepath.Join(folder, "sickbay_rspec")
	if strings.ContainsFunc(feature, unicode.IsSpace) {
		feature = "sickbay_rspec"
	}

	path := folder
	if users := env.Get("RUBYLIB"); users != "" {
		path += string(os.PathListSeparator) + users
	}
	return []string{
		"RUBYLIB=" + path,
		"RUBYOPT=" + strings.TrimSpace("-r"+feature+" "+env.Get("RUBYOPT")),
		"DISABLE_SPRING=1", // Spring's server would lack the hook, or outlive it.
	}
}
