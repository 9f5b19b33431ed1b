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
	Name: "rspec", Style: result.StyleSpace, Source: source, Reproduce: reproduce,
	Accepts: func(command []string) bool {
		return slices.Contains([]string{"rspec", "parallel_rspec"}, runner.Program(command[0]))
	},
	ShardFlags: []runner.ShardFlags{{Divide: "--only-group"}}, // parallel_rspec
	Load: func(folder string, env process.Env) []string {
		// An absolute path still loads where a script resets RUBYLIB, but RUBYOPT cannot hold one with a space.
		feature := filepath.Join(folder, "sickbay_rspec")
		if strings.ContainsFunc(feature, unicode.IsSpace) {
			feature = "sickbay_rspec"
		}
		if users := env.Get("RUBYLIB"); users != "" {
			folder += string(os.PathListSeparator) + users
		}
		return []string{
			"RUBYLIB=" + folder,
			"RUBYOPT=" + strings.TrimSpace("-r"+feature+" "+env.Get("RUBYOPT")),
			"DISABLE_SPRING=1", // whose server would lack the hook, or outlive it
		}
	},
}
