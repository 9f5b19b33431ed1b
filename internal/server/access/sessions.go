package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/store"
)

// How long a browser stays signed in, and how long a one-time link works.
const (
	SessionLife = 12 * time.Hour
	LinkLife    = 15 * time.Minute
)

// A link is kept as a session, under another hash, so that it cannot be used as one.
func linkHash(secret string) string { return "link " + hash(secret) }

func (s Service) keep(ctx context.Context, session store.SignIn, hash func(string) string, life time.Duration) (secret string, _ error) {
	secret = rand.Text()
	return secret, s.store.Write(ctx, func(w store.Writer) error {
		return w.AddSession(ctx, hash(secret), session, s.now(), s.now().Add(life))
	})
}

func (s Service) end(ctx context.Context, hash string) (ended *store.SignIn, err error) {
	// A stranger's guess must not get to hold up writers.
	if ended, err = s.store.Session(ctx, hash, s.now()); ended == nil {
		return nil, err
	}
	err = s.store.Write(ctx, func(w store.Writer) (err error) {
		ended, err = w.EndSession(ctx, hash, s.now())
		return err
	})
	return ended, err
}

// NewLink returns the secret of a link that signs one browser in as an admin. It is for whoever runs the server.
func (s Service) NewLink(ctx context.Context) (string, error) {
	if err := Require(ctx, model.RoleAdmin, Everywhere); err != nil {
		return "", err
	}
	return s.keep(ctx, store.SignIn{Name: "admin (by link)", Operator: true}, linkHash, LinkLife)
}

// SignInByLink uses a link up, and returns the secret of a new session.
func (s Service) SignInByLink(ctx context.Context, link string) (string, error) {
	session, err := s.end(ctx, linkHash(link))
	if session == nil || err != nil {
		return "", cmp.Or(err, refusal.Unidentified("that link has been used, or has expired; sign in with a token"))
	}
	return s.keep(ctx, *session, hash, SessionLife)
}

// SignInByToken returns the secret of a new session, which lasts no longer than the token.
func (s Service) SignInByToken(ctx context.Context, secret string) (string, error) {
	t, err := s.store.TokenByHash(ctx, hash(strings.TrimSpace(secret)))
	if _, refusal := s.holderOf(t); cmp.Or(err, refusal) != nil {
		return "", cmp.Or(err, refusal)
	}
	return s.keep(ctx, store.SignIn{Token: t.ID}, hash, SessionLife)
}

// SignInAs returns the secret of a new session for a person who is a member.
func (s Service) SignInAs(ctx context.Context, id Identity) (string, error) {
	session, hint := store.SignIn{Name: id.Subject}, ""
	if at := strings.LastIndex(id.Email, "@"); at > 0 && (id.Verified == true || id.Verified == "true") {
		session.Name = model.FoldAddress(id.Email)
		session.Names = []string{session.Name, "*" + model.FoldAddress(id.Email[at:])}
	} else if id.Email != "" {
		session.Name, hint = id.Email+" (unverified, "+id.Subject+")", "the provider has not verified the address, so only groups count, and "
	}
	// An address must not pass for a group.
	if strings.HasPrefix(session.Name, model.GroupPrefix) {
		session.Names = nil
	}
	for _, group := range id.Groups {
		session.Names = append(session.Names, model.GroupPrefix+group)
	}
	if c, err := s.person(ctx, session.Name, session.Names); c.Role == "" {
		return "", cmp.Or(err, refusal.Forbidden(`%s%s has no role here; an admin gives one with "sickbay suite member set"`, hint, session.Name))
	}
	return s.keep(ctx, session, hash, SessionLife)
}

// Resume returns the caller who has a session, with the rights that they have now.
func (s Service) Resume(ctx context.Context, secret string) (Caller, error) {
	switch session, err := s.store.Session(ctx, hash(secret), s.now()); {
	case session == nil:
		return Caller{}, cmp.Or(err, ErrAnonymous)
	case session.Operator:
		return Caller{Rights: model.Rights{Name: session.Name, Role: model.RoleAdmin}}, nil
	case session.Token == "":
		return s.person(ctx, session.Name, session.Names)
	default:
		t, err := s.store.Token(ctx, session.Token)
		if err != nil {
			return Caller{}, err
		}
		return s.holderOf(t)
	}
}

// SignOut ends a session.
func (s Service) SignOut(ctx context.Context, secret string) error {
	_, err := s.end(ctx, hash(secret))
	return err
}
