package quarantine

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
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
		u, parseErr := url.Parse(t.Issuer)
		if parseErr != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
			return wire.Invalid("the issuer %.100q is not an https address", t.Issuer)
		}
		if t.Issuer != wire.GitHubIssuer && t.Issuer != wire.GitLabIssuer {
			err = cmp.Or(err, access.Require(ctx, wire.RoleAdmin, access.Everywhere))
		}
	}
	return err
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}
