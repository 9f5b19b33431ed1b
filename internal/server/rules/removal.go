package rules

import (
	"sickbay/internal/core/model"
	"sickbay/internal/core/wording"
)

// RemoveCommand returns the command that takes one of the register's entries out of the manifest.
func (g *Register) RemoveCommand(entry model.Rule) string {
	if entry.Project == "" {
		return wording.RemoveCommand(g.Written(entry))
	}
	return wording.RemoveCommand(g.Written(entry), "--project", entry.Project)
}
