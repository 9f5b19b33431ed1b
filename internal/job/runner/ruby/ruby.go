// Package ruby holds the hooks of runners that run on Ruby.
package ruby

import (
	"embed"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/hook"
)

//go:embed sickbay_rspec.rb sickbay_rspec/*.rb
var source embed.FS

// RSpec loads with Ruby itself. SPEC_OPTS would load it after spec_helper, which
// may already have emptied a report that a run of sickbay's own must leave alone.
var RSpec = hook.Hook{
	Name:       "rspec",
	Style:      result.StyleSpace,
	Accepts:    accepts,
	Loader:     &hook.Loader{Name: "ruby", Source: source, Arm: arm},
	Reproduce:  reproduce,
	ShardFlags: []runner.ShardFlags{{Divide: "--only-group"}}, // parallel_rspec
}

func accepts(command []string) bool {
	return slices.Contains([]string{"rspec", "parallel_rspec"}, runner.Program(command[0]))
}

// arm makes every Ruby process require the hook in folder.
func arm(a *arming.Arming, folder string) error {
	// An absolute path still loads where a script resets RUBYLIB, but RUBYOPT cannot hold one with a space.
	feature := filepath.Join(folder, "sickbay_rspec")
	if strings.ContainsFunc(feature, unicode.IsSpace) {
		feature = "sickbay_rspec"
		a.Prepend("RUBYLIB", folder, arming.PathSeparator)
	}
	a.Prepend("RUBYOPT", "-r"+feature, " ")
	a.Set("DISABLE_SPRING", "1") // Spring's server would lack the hook, or outlive it.
	return nil
}
