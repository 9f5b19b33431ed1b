package notify

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/tracker"
	"sickbay/internal/tracker/trackers"
)

const secretPrefix = "whsec_"

// NewEndpoint checks a channel, and gives a webhook its secret. No error repeats the address, which may be a secret itself.
func NewEndpoint(n api.NewChannel, internal bool) (model.Endpoint, error) {
	e := model.Endpoint{Channel: model.Channel{Kind: n.Kind, Repository: n.Repository}, URL: strings.TrimSpace(n.URL), Secret: strings.TrimSpace(n.Token), Internal: internal}
	switch kind, isTracker := trackers.Named(string(n.Kind)); {
	case isTracker:
		e.URL = strings.TrimSuffix(cmp.Or(e.URL, kind.DefaultAPI), "/")
		if err := kind.Check(tracker.Connection{API: e.URL, Project: e.Repository, Token: e.Secret}); err != nil {
			return e, err
		}
	case n.Repository != "" || n.Token != "":
		return e, errors.New("only a channel for GitHub has a repository and a token")
	case n.Kind == model.Webhook:
		key := make([]byte, 32)
		_, _ = rand.Read(key) // it never fails
		e.Secret = secretPrefix + base64.StdEncoding.EncodeToString(key)
	}
	u, err := url.Parse(e.URL)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && (u.Scheme != "http" || !internal) {
		return e, errors.New("the channel's address is not an https URL; only an admin of all suites may give an http one")
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && !mayReach(ip, internal) {
		return e, errInternal
	}
	e.Host = u.Host
	return e, nil
}

var errInternal = errors.New("the address is internal: only an admin of all suites may set a private one, and no one a link-local one")

// These are not public either, and some lead on to addresses that are not.
var unrouted = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"), netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("64:ff9b::/32"), netip.MustParsePrefix("2002::/16"),
}

// mayReach is false for every link-local address, since clouds hand out credentials at one.
func mayReach(ip netip.Addr, internal bool) bool {
	ip = ip.Unmap().WithZone("")
	if internal {
		return ip.IsGlobalUnicast() || ip.IsLoopback()
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(unrouted, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// newClient returns one that follows no redirect, and checks each address as it connects, since a name may resolve to anything.
func newClient(internal bool) *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !mayReach(to.Addr(), internal) {
			return errInternal
		}
		return nil
	}}
	transport := &http.Transport{DialContext: dialer.DialContext}
	if internal { // a proxy would connect where the check cannot see
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &http.Client{
		Transport: transport, Timeout: 20 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// explain says why a request failed. The error itself has the URL, and may quote a reply.
func explain(failed *url.Error, host string) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](failed)
	switch network, isNetwork := errors.AsType[*net.OpError](failed); {
	case errors.Is(failed, errInternal):
		return errInternal
	case failed.Timeout():
		return fmt.Errorf("%s did not answer in time", host)
	case untrusted:
		return fmt.Errorf("the certificate of %s is not trusted", host)
	case isNetwork:
		return fmt.Errorf("%s could not be reached: %w", host, network.Err)
	}
	return fmt.Errorf("%s gave no valid answer", host)
}
