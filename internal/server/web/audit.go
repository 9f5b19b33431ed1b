package web

import (
	"sickbay/internal/api"
	"sickbay/internal/server/access"
)

func showAudit(v *visit) error {
	in := api.ListAuditIn{Suite: v.Suite.ID, Paging: v.paging()}
	if v.Field("of") == "all" {
		in.Suite = access.Everywhere
	}
	events, err := v.services.Access.Audit(v.ctx, in)
	if err != nil {
		return err
	}
	return v.render("audit", "Audit log", streamed(v, events))
}
