package access

import (
	"context"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
)

// Change returns the record of a change that the caller makes now: by whom, when and why.
func Change(ctx context.Context, now time.Time, reason string) model.Change {
	return model.Change{By: From(ctx).Name, At: now.UTC(), Reason: reason}
}

// Audit returns a page of the audit log. Any reader of a suite may see its log, and only an admin the whole.
func (s Service) Audit(ctx context.Context, in api.ListAuditIn) (api.Page[model.Event], error) {
	role := model.RoleRead
	if in.Suite == Everywhere {
		role = model.RoleAdmin
	}
	if err := Require(ctx, role, in.Suite); err != nil {
		return api.Page[model.Event]{}, err
	}
	return api.StoredPage(s.store.Events(ctx, in.Suite, in.Paging.Model()))
}
