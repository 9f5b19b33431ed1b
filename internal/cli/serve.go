package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"runtime/debug"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/server"
	"sickbay/internal/server/access"
	"sickbay/internal/server/demo"
	"sickbay/internal/server/store"
	"sickbay/internal/server/web"

	"github.com/spf13/cobra"
)

type serveFlags struct {
	address, cert, key string
	web.Options
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve [--listen ADDR]",
		Short: "Share the history over HTTP, with a dashboard",
		Long: `Serve the history in SICKBAY_DB, a file or a PostgreSQL URL. Where it has no admin's
token, one is made from SICKBAY_ADMIN_TOKEN, or else at random and printed once, with a
one-time link to the dashboard. Logs go to standard error, as JSON.

Channels' secrets are encrypted under SICKBAY_SECRET_KEY, which all servers of a database
share. Without it, an SQLite database gets a key in a file beside it.

For sign-in by OpenID Connect, give --public-url, and set SICKBAY_OIDC_ISSUER,
SICKBAY_OIDC_CLIENT_ID and SICKBAY_OIDC_CLIENT_SECRET. The redirect address is the public
one with /sign-in/callback. "sickbay suite member set" gives people their roles.`,
		Example: `  sickbay serve
  sickbay serve --demo
  SICKBAY_DB=postgres://db/sickbay sickbay serve --listen :8443 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, release := process.Interruptible(cmd.Context())
			defer release()
			return a.serve(ctx, f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.address, "listen", "127.0.0.1:7425", "the `ADDR` to listen on; one with no host, such as :7425, means every interface")
	flags.StringVar(&f.cert, "tls-cert", "", "serve TLS with the certificate in this PEM `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the PEM `FILE` of its key")
	flags.StringVar(&f.PublicURL, "public-url", "", "the `URL` at which browsers reach the server, such as https://sickbay.example.com")
	flags.BoolVar(&f.Demo, "demo", false, "serve a generated history from a scratch database, in place of SICKBAY_DB")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	if err := a.readSignIn(&f.Options); err != nil {
		return err
	}
	listener, address, err := a.listen(ctx, f.address, f.cert, f.key)
	if err != nil {
		return err
	}
	defer listener.Close()
	open := a.openDatabase
	_, name := a.database()
	if f.Demo {
		open, name = a.openDemo, "the demo's database"
	}
	db, err := open(ctx)
	if err != nil {
		return fmt.Errorf("%s could not be used: %w", name, err)
	}
	defer db.Close()

	if a.Env.Get("GOGC") == "" { // its heap is small beside what a page allocates, so by default it would collect several times in each
		debug.SetGCPercent(200)
	}
	s := server.Server{Store: db, Now: a.Now, Log: slog.New(slog.NewJSONHandler(a.Stderr, nil)), Web: f.Options, Version: version()}
	if tcp, _ := listener.Addr().(*net.TCPAddr); f.cert == "" && !tcp.IP.IsLoopback() {
		s.Log.WarnContext(ctx, "tokens will cross the network in the clear, unless a proxy in front adds TLS")
	}
	if err := a.warnOfSecrets(ctx, s); err != nil {
		return err
	}
	if err := a.announce(ctx, s, address); err != nil {
		return err
	}
	return s.Serve(ctx, listener)
}

// readSignIn checks the public address, and reads the identity provider's settings.
func (a *app) readSignIn(o *web.Options) error {
	o.PublicURL = strings.TrimRight(strings.TrimSpace(o.PublicURL), "/")
	if u, err := url.Parse(o.PublicURL); o.PublicURL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || o.PublicURL != u.Scheme+"://"+u.Host) {
		return errors.New("--public-url is an address with no path, such as https://sickbay.example.com")
	}
	get := func(name string) string { return strings.TrimSpace(a.Env.Get("SICKBAY_OIDC_" + name)) }
	p := &access.Provider{Issuer: get("ISSUER"), ClientID: get("CLIENT_ID"), ClientSecret: get("CLIENT_SECRET"), Scopes: strings.Fields(strings.ReplaceAll(get("SCOPES"), ",", " "))}
	switch {
	case p.Issuer+p.ClientID+p.ClientSecret == "":
		return nil
	case p.Issuer == "" || p.ClientID == "" || o.PublicURL == "":
		return errors.New("sign-in by OpenID Connect needs SICKBAY_OIDC_ISSUER, SICKBAY_OIDC_CLIENT_ID and --public-url")
	}
	o.Provider = p
	return access.CheckIssuer(p.Issuer)
}

func (a *app) openDemo(ctx context.Context) (*store.Store, error) {
	db, err := a.openScratch(ctx)
	if err == nil {
		err = demo.Fill(ctx, db, a.Now())
	}
	return db, err
}

func (a *app) listen(ctx context.Context, address, cert, key string) (_ net.Listener, origin string, _ error) {
	if address == "" { // as from a variable that is not set, which would mean every interface
		return nil, "", errors.New("--listen is empty; give an address such as 127.0.0.1:7425")
	}
	config := &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	if cert != "" {
		pair, err := tls.LoadX509KeyPair(a.repo.Abs(cert), a.repo.Abs(key))
		if err != nil {
			return nil, "", fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	case cert != "":
		return tls.NewListener(listener, config), "https://" + listener.Addr().String(), nil
	}
	return listener, "http://" + listener.Addr().String(), nil
}

// announce makes sure that there is an admin, and says where the server is. It prints only a token that no one else knows.
func (a *app) announce(ctx context.Context, s server.Server, address string) error {
	ctx = access.As(ctx, access.Owner("sickbay serve"))
	tokens, chosen := access.New(s.Store, s.Now), strings.TrimSpace(a.Env.Get("SICKBAY_ADMIN_TOKEN"))
	added, err := tokens.EnsureAdmin(ctx, chosen)
	if err != nil {
		return err
	}
	if _, err := tokens.Authenticate(ctx, chosen); chosen != "" && err != nil {
		s.Log.WarnContext(ctx, "SICKBAY_ADMIN_TOKEN sets only a first token, and this one does not work", "error", err)
	} else if chosen != "" && len(chosen) < 20 {
		s.Log.WarnContext(ctx, "SICKBAY_ADMIN_TOKEN is short enough to guess; use 32 random characters")
	}
	out, lines := map[string]string{"url": address}, []string{"serving on " + address}
	if added != "" && chosen == "" {
		if out["token"] = added; !a.json { // where lines go to the log
			lines = append([]string{"the admin token, which cannot be shown again: " + added}, lines...)
		}
	}
	// A log may have many readers, so it gets a link only at the first start. Whoever is at a terminal could open the database.
	if added != "" || isTerminal(a.Stdout) {
		secret, err := tokens.NewLink(ctx)
		if err != nil {
			return err
		}
		if out["link"] = web.Link(cmp.Or(s.Web.PublicURL, strings.Replace(address, "[::]", "localhost", 1)), secret); !a.json {
			lines = append(lines, fmt.Sprintf("sign in to the dashboard, once and within %.0f minutes: %s", access.LinkLife.Minutes(), out["link"]))
		}
	}
	return a.say(out, lines...)
}
