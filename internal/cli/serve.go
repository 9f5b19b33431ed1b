package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"sickbay/internal/access"
	"sickbay/internal/process"
	"sickbay/internal/server"

	"github.com/spf13/cobra"
)

func (a *app) serveCommand() *cobra.Command {
	var address, cert, key string
	cmd := &cobra.Command{
		Use:   "serve [--listen ADDR]",
		Short: "Share the history over HTTP",
		Long: `Serve the history in SICKBAY_DB, a file or a PostgreSQL URL. Where it has no admin's
token, one is made from SICKBAY_ADMIN_TOKEN, or else at random and printed once.
Logs go to standard error, as JSON.`,
		Example: `  sickbay serve
  SICKBAY_DB=postgres://db/sickbay sickbay serve --listen :8443 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, release := process.Interruptible(cmd.Context())
			defer release()
			listener, url, err := a.listen(ctx, address, cert, key)
			if err != nil {
				return err
			}
			defer listener.Close()
			db, err := a.openDatabase(ctx)
			if _, name := a.database(); err != nil {
				return fmt.Errorf("%s could not be used: %w", name, err)
			}
			defer db.Close()

			s := server.Server{Store: db, Now: a.Now, Log: slog.New(slog.NewJSONHandler(a.Stderr, nil))}
			if tcp, _ := listener.Addr().(*net.TCPAddr); cert == "" && !tcp.IP.IsLoopback() {
				s.Log.WarnContext(ctx, "tokens will cross the network in the clear, unless a proxy in front adds TLS")
			}
			if err := a.announce(ctx, s, url); err != nil {
				return err
			}
			return s.Serve(ctx, listener)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:7425", "the `ADDR` to listen on; one with no host, such as :7425, means every interface")
	cmd.Flags().StringVar(&cert, "tls-cert", "", "serve TLS with the certificate in this PEM `FILE`")
	cmd.Flags().StringVar(&key, "tls-key", "", "the PEM `FILE` of its key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (a *app) listen(ctx context.Context, address, cert, key string) (_ net.Listener, url string, _ error) {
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
func (a *app) announce(ctx context.Context, s server.Server, url string) error {
	tokens, chosen := access.Service{Store: s.Store, Now: s.Now}, strings.TrimSpace(a.Env.Get("SICKBAY_ADMIN_TOKEN"))
	added, err := tokens.EnsureAdmin(ctx, chosen)
	if err != nil {
		return err
	}
	if _, err := tokens.Authenticate(ctx, chosen); chosen != "" && err != nil {
		s.Log.WarnContext(ctx, "SICKBAY_ADMIN_TOKEN sets only a first token, and this one does not work", "error", err)
	} else if chosen != "" && len(chosen) < 20 {
		s.Log.WarnContext(ctx, "SICKBAY_ADMIN_TOKEN is short enough to guess; use 32 random characters")
	}
	out, lines := map[string]string{"url": url}, []string{"serving on " + url}
	if added != "" && chosen == "" {
		if out["token"] = added; !a.json { // where lines go to the log
			lines = append([]string{"the admin token, which cannot be shown again: " + added}, lines...)
		}
	}
	return a.say(out, lines...)
}
