package access

import (
	"context"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

func RequireOrigin(ctx context.Context, role model.Role, suite string, o result.Origin) error {
	err := Require(ctx, role, suite)
	if err == nil && o.Suite != suite {
		return refusal.Invalid("the origin names the suite %.100q, and the path %q", o.Suite, suite)
	}
	return err
}
