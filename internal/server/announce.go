package server

import (
	"cmp"
	"context"
	"strings"
	"time"

	"sickbay/internal/server/access"
	"sickbay/internal/server/web"
)

// An Announcement says where a server that has just started is, and how its owner gets in.
type Announcement struct {
	URL string
	// Token is the admin's, if it has just been made at random. No one else knows it, and it cannot be shown again.
	Token string
	// Link, if it is set, signs in to the dashboard once, within LinkLife.
	Link     string
	LinkLife time.Duration
}

// announcement makes sure that there is an admin, and returns what to tell whoever started the server.
// chosenToken is the user's choice for a first admin's token, or "".
func (s Server) announcement(ctx context.Context, address, chosenToken string, atTerminal bool) (Announcement, error) {
	ctx = asServer(ctx)
	tokens := access.New(s.Store, s.Now)
	newToken, err := tokens.EnsureAdmin(ctx, chosenToken)
	if err != nil {
		return Announcement{}, err
	}

	announcement := Announcement{URL: address}
	if chosenToken == "" {
		announcement.Token = newToken
	} else {
		s.warnOfChosenToken(ctx, tokens, chosenToken)
	}

	// A log may have many readers, so it gets a link only at the first start. Whoever is at a terminal could open the database.
	firstStart := newToken != ""
	if firstStart || atTerminal {
		secret, err := tokens.NewLink(ctx)
		if err != nil {
			return Announcement{}, err
		}
		site := cmp.Or(s.Web.PublicURL, strings.Replace(address, "[::]", "localhost", 1))
		announcement.Link = web.Link(site, secret)
		announcement.LinkLife = access.LinkLife
	}
	return announcement, nil
}

// warnOfChosenToken logs it if the admin's token that the user chose is not in force, or is weak.
func (s Server) warnOfChosenToken(ctx context.Context, tokens access.Service, token string) {
	if _, err := tokens.Authenticate(ctx, token); err != nil {
		s.Log.WarnContext(ctx, "SICKBAY_ADMIN_TOKEN sets only a first token, and this one does not work", "error", err)
		return
	}
	if len(token) < shortestSafeSecret {
		s.Log.WarnContext(ctx, "SICKBAY_ADMIN_TOKEN is short enough to guess; use 32 random characters")
	}
}
