package rest

import (
	"sickbay/internal/api"
	"sickbay/internal/server/access"

	"github.com/danielgtaylor/huma/v2"
)

// markVia is a middleware that adds to the name of a caller who came through MCP,
// so that rules and the audit log tell an agent from its user.
func markVia(c huma.Context, next func(huma.Context)) {
	if c.Header(api.ViaHeader) == api.MCP {
		caller := access.From(c.Context())
		caller.Name += " through " + api.MCP
		c = huma.WithContext(c, access.As(c.Context(), caller))
	}
	next(c)
}
