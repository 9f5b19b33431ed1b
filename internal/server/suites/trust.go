package suites

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

// checkTrusts refuses what could never match a token. The server calls an issuer, so only an admin of all of it can name a new one.
func checkTrusts(ctx context.Context, trusts, before []model.Trust) (err error) {
	for _, t := range trusts {
		if slices.Contains(before, t) {
			continue
		}
		if err := access.CheckIssuer(t.Issuer); err != nil {
			return err
		}
		if t.Issuer != model.GitHubIssuer && t.Issuer != model.GitLabIssuer {
			err = cmp.Or(err, access.Require(ctx, model.RoleAdmin, access.Everywhere))
		}
	}
	return err
}
