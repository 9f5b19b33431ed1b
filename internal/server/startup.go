package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	"sickbay/internal/server/access"
	"sickbay/internal/server/demo"
	"sickbay/internal/server/web"
)

// shortestSafeSecret is the length below which a key or token that the user chose could be guessed.
const shortestSafeSecret = 20

// A Startup is all that "sickbay serve" is told. Its errors name the flags and variables that set these fields.
type Startup struct {
	// Address is the one to listen on, and PublicURL is where browsers reach the server, if that is known.
	Address   string
	PublicURL string
	// CertFile and KeyFile are the paths of PEM files. Without them, the server speaks plain HTTP.
	CertFile, KeyFile string

	Database Database
	// Demo serves a generated history from a scratch database, in place of Database.
	Demo bool

	// AdminToken becomes the first admin's token, if the database has none. If it is empty, that token is random.
	AdminToken string
	SignIn     OpenIDSettings

	Now     func() time.Time
	Log     *slog.Logger
	Version string

	// Announce is called once, before the first request is answered.
	Announce func(Announcement) error
	// AtTerminal means that a person reads the announcement, and not a log.
	AtTerminal bool
}

// OpenIDSettings say how people sign in to the dashboard by OpenID Connect. If they are empty, no one does.
type OpenIDSettings struct {
	Issuer, ClientID, ClientSecret string
	Scopes                         []string
}

// Run checks the settings, opens the socket and the database, announces the server, and serves until ctx ends.
func (u Startup) Run(ctx context.Context) error {
	dashboard, err := u.dashboardOptions()
	if err != nil {
		return err
	}

	listener, address, err := u.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()

	db, err := u.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer db.close()

	s := Server{Store: db.store, Now: u.Now, Log: u.Log, Web: dashboard, Version: u.Version}
	if u.CertFile == "" && !isLoopback(listener) {
		s.Log.WarnContext(ctx, "tokens will cross the network in the clear, unless a proxy in front adds TLS")
	}
	if err := s.warnOfSecrets(ctx, u.Database.SecretKey); err != nil {
		return err
	}

	announcement, err := s.announcement(ctx, address, u.AdminToken, u.AtTerminal)
	if err != nil {
		return err
	}
	if err := u.Announce(announcement); err != nil {
		return err
	}
	return s.Serve(ctx, listener)
}

// dashboardOptions checks the public address and the identity provider's settings.
func (u Startup) dashboardOptions() (web.Options, error) {
	options := web.Options{PublicURL: strings.TrimRight(strings.TrimSpace(u.PublicURL), "/"), Demo: u.Demo}
	if options.PublicURL != "" && !isOrigin(options.PublicURL) {
		return web.Options{}, errors.New("--public-url is an address with no path, such as https://sickbay.example.com")
	}

	in := u.SignIn
	if in.Issuer == "" && in.ClientID == "" && in.ClientSecret == "" {
		return options, nil
	}
	if in.Issuer == "" || in.ClientID == "" || options.PublicURL == "" {
		const incomplete = "sign-in by OpenID Connect needs SICKBAY_OIDC_ISSUER, SICKBAY_OIDC_CLIENT_ID and --public-url"
		return web.Options{}, errors.New(incomplete)
	}
	if err := access.CheckIssuer(in.Issuer); err != nil {
		return web.Options{}, err
	}

	options.Provider = &access.Provider{
		Issuer:       in.Issuer,
		ClientID:     in.ClientID,
		ClientSecret: in.ClientSecret,
		Scopes:       in.Scopes,
	}
	return options, nil
}

// isOrigin reports whether an address is http or https and a host, and nothing more.
func isOrigin(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	isWeb := parsed.Scheme == "http" || parsed.Scheme == "https"
	return isWeb && address == parsed.Scheme+"://"+parsed.Host
}

// listen opens the socket, and returns its address as a URL.
func (u Startup) listen(ctx context.Context) (_ net.Listener, address string, _ error) {
	if u.Address == "" { // as from a variable that is not set, which would mean every interface
		return nil, "", errors.New("--listen is empty; give an address such as 127.0.0.1:7425")
	}
	config, err := u.tlsConfig()
	if err != nil {
		return nil, "", err
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", u.Address)
	if err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	}
	if config == nil {
		return listener, "http://" + listener.Addr().String(), nil
	}
	return tls.NewListener(listener, config), "https://" + listener.Addr().String(), nil
}

// tlsConfig returns nil if the server has no certificate.
func (u Startup) tlsConfig() (*tls.Config, error) {
	if u.CertFile == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(u.CertFile, u.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}}, nil
}

func isLoopback(listener net.Listener) bool {
	tcp, ok := listener.Addr().(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

func (u Startup) openDatabase(ctx context.Context) (*openDatabase, error) {
	if u.Demo {
		db, err := openDemo(ctx, u.Now())
		if err != nil {
			return nil, fmt.Errorf("the demo's database could not be used: %w", err)
		}
		return db, nil
	}

	db, err := u.Database.open(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s could not be used: %w", u.Database.Name, err)
	}
	return db, nil
}

// openDemo returns a scratch database with a generated history that ends now.
func openDemo(ctx context.Context, now time.Time) (*openDatabase, error) {
	db, err := openScratch(ctx)
	if err != nil {
		return nil, err
	}
	if err := demo.Fill(ctx, db.store, now); err != nil {
		_ = db.close() // the first error is the one to show
		return nil, err
	}
	return db, nil
}

// warnOfSecrets logs, as a server starts, all that is amiss with the key and the channels' secrets.
func (s Server) warnOfSecrets(ctx context.Context, key string) error {
	state, err := s.Store.Secrets(ctx)
	if err != nil {
		return err
	}

	for _, warning := range exposureWarnings(state) {
		s.Log.WarnContext(ctx, warning)
	}
	if state.Locked > 0 {
		const locked = "some channels need their secrets again, since the key that they were stored under is not there; " +
			"put back that SICKBAY_SECRET_KEY or the database's .key file, or set the channels again"
		s.Log.WarnContext(ctx, locked, "channels", state.Locked)
	}
	if key != "" && len(key) < shortestSafeSecret {
		s.Log.WarnContext(ctx, `SICKBAY_SECRET_KEY is short enough to guess; "openssl rand -hex 32" makes a good one`)
	}
	return nil
}
