package rules

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/server/access"
)

// checkTrusts refuses what could never match a token. The server calls an issuer, so only an admin of all of it can name a new one.
func checkTrusts(ctx context.Context, trusts, before []api.Trust) (err error) {
	for _, t := range trusts {
		if slices.Contains(before, t) {
			continue
		}
		if err := access.CheckIssuer(t.Issuer); err != nil {
			return err
		}
		if t.Issuer != api.GitHubIssuer && t.Issuer != api.GitLabIssuer {
			err = cmp.Or(err, access.Require(ctx, api.RoleAdmin, access.Everywhere))
		}
	}
	return err
}
