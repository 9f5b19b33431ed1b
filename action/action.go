// Package action holds the composite action that installs sickbay, so that "sickbay init" can copy it into a project.
package action

import _ "embed"

// Its files. GitLab's pipeline uses the script alone.
var (
	//go:embed action.yml
	Definition string
	//go:embed install.sh
	Script string
)
