package rest

import (
	"sickbay/internal/server/automation/notify"

	"github.com/danielgtaylor/huma/v2"
)

// listChannelKinds puts the kinds of channel into the schemas that have one. No struct tag lists them,
// so that a new issue tracker needs only its line in package trackers.
func listChannelKinds(schemas huma.Registry) {
	for _, name := range []string{"NewChannel", "Channel", "CreatedChannel"} {
		schema := schemas.Map()[name]
		if schema == nil { // only some routes are mounted
			continue
		}
		field := schema.Properties["kind"]
		for _, kind := range notify.Kinds() {
			field.Enum = append(field.Enum, kind)
		}
		field.PrecomputeMessages()
	}
}
