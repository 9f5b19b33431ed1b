// Package rspec holds the Ruby that sickbay has RSpec load.
package rspec

import (
	"embed"
	"os"
	"slices"
	"strings"

	"sickbay/internal/process"
	"sickbay/internal/result"
	"sickbay/internal/runner"
	"sickbay/internal/runner/hook"
)

//go:embed sickbay_rspec.rb sickbay_rspec/*.rb
var source embed.FS

// Hook loads with Ruby itself. SPEC_OPTS would load it after spec_helper, which
// may already have emptied a report that a run of sickbay's own must leave alone.
var Hook = hook.Hook{
	Name: "rspec", Style: result.StyleSpace, Source: source, Reproduce: reproduce,
	Accepts: func(command []string) bool {
		return slices.Contains([]string{"rspec", "parallel_rspec"}, runner.Program(command[0]))
	},
	Load: func(folder string, env process.Env) []string {
		if users := env.Get("RUBYLIB"); users != "" {
			folder += string(os.PathListSeparator) + users
		}
		return []string{
			"RUBYLIB=" + folder, // since RUBYOPT cannot hold a path with a space
			"RUBYOPT=" + strings.TrimSpace("-rsickbay_rspec "+env.Get("RUBYOPT")),
			"DISABLE_SPRING=1", // whose server would lack the hook, or outlive it
		}
	},
}
