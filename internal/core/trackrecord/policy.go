package trackrecord

// Policy says how long, and how often, an entry's tests must pass before its removal is proposed.
type Policy struct{ Days, ProtectedDays, MinExecutions int }

// A daily run gives enough executions in the default window, even if it misses a few days.
const (
	DefaultDays       = 14
	DefaultExecutions = 10
)

// DefaultPolicy returns the policy of a manifest that sets none.
func DefaultPolicy() Policy {
	return Policy{Days: DefaultDays, ProtectedDays: 2 * DefaultDays, MinExecutions: DefaultExecutions}
}
