package quarantine

import (
	"cmp"
	"context"
	"slices"

	"sickbay/internal/access"
	"sickbay/internal/wire"
)

// checkTrusts refuses what could never match a token. The server calls an issuer, so only an admin of all of it can name a new one.
func checkTrusts(ctx context.Context, trusts, before []wire.Trust) (err error) {
	for _, t := range trusts {
		if slices.Contains(before, t) {
			continue
		}
		if err := access.CheckIssuer(t.Issuer); err != nil {
			return err
		}
		if t.Issuer != wire.GitHubIssuer && t.Issuer != wire.GitLabIssuer {
			err = cmp.Or(err, access.Require(ctx, wire.RoleAdmin, access.Everywhere))
		}
	}
	return err
}
