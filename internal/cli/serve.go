package cli

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"sickbay/internal/job/process"
	"sickbay/internal/server"

	"github.com/spf13/cobra"
)

func (a *app) serveCommand() *cobra.Command {
	var startup server.Startup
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
			return serve(cmd.Context(), a, startup)
		},
	}

	flags := cmd.Flags()
	flags.StringVar(&startup.Address, "listen", "127.0.0.1:7425",
		"the `ADDR` to listen on; one with no host, such as :7425, means every interface")
	flags.StringVar(&startup.CertFile, "tls-cert", "", "serve TLS with the certificate in this PEM `FILE`")
	flags.StringVar(&startup.KeyFile, "tls-key", "", "the PEM `FILE` of its key")
	flags.StringVar(&startup.PublicURL, "public-url", "",
		"the `URL` at which browsers reach the server, such as https://sickbay.example.com")
	flags.BoolVar(&startup.Demo, "demo", false, "serve a generated history from a scratch database, in place of SICKBAY_DB")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

// serve adds what the environment says to what the flags do, and runs the server until it is interrupted.
func serve(ctx context.Context, a *app, startup server.Startup) error {
	if startup.CertFile != "" {
		startup.CertFile = a.repo.Abs(startup.CertFile)
		startup.KeyFile = a.repo.Abs(startup.KeyFile)
	}
	startup.Database = a.database()
	startup.AdminToken = a.variable("SICKBAY_ADMIN_TOKEN")
	startup.SignIn = server.OpenIDSettings{
		Issuer:       a.variable("SICKBAY_OIDC_ISSUER"),
		ClientID:     a.variable("SICKBAY_OIDC_CLIENT_ID"),
		ClientSecret: a.variable("SICKBAY_OIDC_CLIENT_SECRET"),
		Scopes:       strings.Fields(strings.ReplaceAll(a.variable("SICKBAY_OIDC_SCOPES"), ",", " ")),
	}
	startup.Now = a.Now
	startup.Log = slog.New(slog.NewJSONHandler(a.Stderr, nil))
	startup.Version = version()
	startup.AtTerminal = isTerminal(a.Stdout)
	startup.Announce = func(announcement server.Announcement) error { return showAnnouncement(a, announcement) }

	// A server's heap is small beside what a page allocates, so by default it would collect several times in each page.
	const gcPercent = 200
	if a.Env.Get("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}

	ctx, release := process.Interruptible(ctx)
	defer release()
	return startup.Run(ctx)
}

// serving is what "serve --json" prints.
type serving struct {
	Link  string `json:"link,omitempty"`
	Token string `json:"token,omitempty"`
	URL   string `json:"url"`
}

// showAnnouncement says where the server is. With --json, lines go to the log, so then the secrets are only in the value.
func showAnnouncement(a *app, announced server.Announcement) error {
	var lines []string
	if announced.Token != "" && !a.json {
		lines = append(lines, "the admin token, which cannot be shown again: "+announced.Token)
	}
	lines = append(lines, "serving on "+announced.URL)
	if announced.Link != "" && !a.json {
		minutes := announced.LinkLife.Minutes()
		lines = append(lines, fmt.Sprintf("sign in to the dashboard, once and within %.0f minutes: %s", minutes, announced.Link))
	}
	return a.say(serving{Link: announced.Link, Token: announced.Token, URL: announced.URL}, lines...)
}
