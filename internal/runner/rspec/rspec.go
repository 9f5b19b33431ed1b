// Package rspec holds the file that sickbay has RSpec load.
package rspec

import "sickbay/internal/runner/hook"

// Hook is not written yet.
var Hook = hook.Hook{Name: "rspec", Accepts: func([]string) bool { return false }}
