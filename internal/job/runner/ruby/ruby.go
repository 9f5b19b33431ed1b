// Package ruby holds the hooks of runners that run on Ruby.
package ruby

import (
	"embed"
	"path/filepath"
	"strings"
	"unicode"

	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/hook"
)

//go:embed *.rb */*.rb
var source embed.FS

// The loader, sickbay.rb, loads with Ruby itself. SPEC_OPTS would load it after spec_helper,
// which may already have emptied a report that a run of sickbay's own must leave alone.
var loader = &hook.Loader{Name: "ruby", Source: source, Arm: arm}

// arm makes every Ruby process require the loader in folder.
func arm(a *arming.Arming, folder string) error {
	// An absolute path still loads where a script resets RUBYLIB, but RUBYOPT cannot hold one with a space.
	feature := filepath.Join(folder, "sickbay")
	if strings.ContainsFunc(feature, unicode.IsSpace) {
		feature = "sickbay"
		a.Prepend("RUBYLIB", folder, arming.PathSeparator)
	}
	a.Prepend("RUBYOPT", "-r"+feature, " ")
	if a.IsLeftToScripts("RUBYOPT") || a.IsLeftToScripts("RUBYLIB") {
		for _, program := range []string{"ruby", "bundle", "rake", "rspec"} {
			a.Shim(program)
		}
	}
	a.Set("DISABLE_SPRING", "1") // Spring's server would lack the hook, or outlive it.
	return nil
}
