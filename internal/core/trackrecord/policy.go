package trackrecord

// Requirements say how long, and how often, an entry's tests must pass before its removal is proposed.
type Requirements struct {
	// Days is the window in which a test must not have failed, and ProtectedDays is that window for a protected test.
	Days, ProtectedDays int
	// MinExecutions is the fewest passes that a test needs within its window.
	MinExecutions int
}

// A daily run gives enough executions in the default window, even if it misses a few days.
const (
	DefaultDays       = 14
	DefaultExecutions = 10
)

// DefaultRequirements returns the policy of a manifest that sets none.
func DefaultRequirements() Requirements {
	return Requirements{Days: DefaultDays, ProtectedDays: 2 * DefaultDays, MinExecutions: DefaultExecutions}
}
