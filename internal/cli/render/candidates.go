package render

import "sickbay/internal/api"

// Candidates lists the rules and entries that could end.
func Candidates(candidates []api.ReleaseCandidate) Table {
	return newTable(candidates, "ID\tRULE\tOWNER\tWHY", func(c api.ReleaseCandidate) []string {
		return []string{c.ID, c.Rule.String(), c.Owner, c.Why}
	})
}
