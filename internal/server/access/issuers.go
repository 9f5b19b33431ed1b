package access

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"sickbay/internal/core/refusal"

	"github.com/coreos/go-oidc/v3/oidc"
)

// CheckIssuer refuses an OIDC issuer whose keys would cross a network in the clear.
func CheckIssuer(issuer string) error {
	if !isPrivateInTransit(issuer) {
		return refusal.Invalid("the issuer %.100q is not an https address", issuer)
	}
	return nil
}

// isPrivateInTransit reports whether an address is https, or http that never leaves this machine.
func isPrivateInTransit(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // A host's name gives the zero address, which is not loopback.
	return u.Scheme == "https" || u.Scheme == "http" && ip.IsLoopback()
}

// issuerTimeout bounds each request for an issuer's description or keys.
const issuerTimeout = 4 * time.Second

// An issuerCache remembers the endpoints and keys of OIDC issuers. The zero value is ready to use.
type issuerCache struct{ byAddress sync.Map }

// discover returns an issuer's endpoints and keys. It asks the issuer until that has once succeeded.
func (c *issuerCache) discover(ctx context.Context, address string) (*oidc.Provider, error) {
	if known, ok := c.byAddress.Load(address); ok {
		return known.(*oidc.Provider), nil
	}
	issuer, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout}), address)
	if err != nil {
		return nil, err
	}
	c.byAddress.Store(address, issuer)
	return issuer, nil
}

// isTrue reads a claim that some issuers send as a boolean, and others as a string.
func isTrue(claim any) bool { return claim == true || claim == "true" }
