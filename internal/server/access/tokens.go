package access

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/store"
)

// hash needs no salt or stretching, since a token is too long to guess.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func newSecret() string { return model.NewID("sickbay_", 24) }

// Authenticate returns the caller who has a token.
func (s Service) Authenticate(ctx context.Context, secret string) (Caller, error) {
	t, err := s.store.TokenByHash(ctx, hash(secret))
	switch {
	case err != nil:
		return Caller{}, err
	case t == nil && strings.Count(secret, ".") == 2:
		return s.authenticateJob(ctx, secret)
	}
	return s.holderOf(t)
}

func (s Service) holderOf(t *model.StoredToken) (Caller, error) {
	switch {
	case t == nil:
		return Caller{}, refusal.Unidentified("this server does not know the token")
	case !t.Live(s.now()):
		return Caller{}, refusal.Unidentified("the token %s has expired or was revoked; ask an admin for another", t.ID)
	}
	c := Caller{Rights: t.Rights}
	c.Name = fmt.Sprintf("%s (%s)", t.Name, t.ID)
	return c, nil
}

// EnsureAdmin gives a server that has no live token for an admin of all suites its first:
// secret, or if that is empty a new one. It returns the token that it added, if any.
func (s Service) EnsureAdmin(ctx context.Context, secret string) (string, error) {
	if err := Require(ctx, model.RoleAdmin, Everywhere); err != nil {
		return "", err
	}
	tokens, err := s.store.Tokens(ctx)
	if err != nil || slices.ContainsFunc(tokens, func(t model.StoredToken) bool {
		return t.Live(s.now()) && t.Role == model.RoleAdmin && len(t.Suites) == 0
	}) {
		return "", err
	}
	secret = cmp.Or(secret, newSecret())
	first := api.NewToken{Rights: api.Rights{Name: "first admin", Role: model.RoleAdmin}, Why: api.Why{Reason: "the server had no admin"}}
	if t, err := s.add(ctx, first, secret); t == nil {
		return "", err
	}
	return secret, nil
}

// add returns nil if the secret has been a token before, so that a revoked one stays revoked.
func (s Service) add(ctx context.Context, n api.NewToken, secret string) (token *model.Token, _ error) {
	t := model.Token{ID: model.NewID("k-", 6), Rights: n.Rights.Model(), Created: Change(ctx, s.now(), n.Reason)}
	t.Name = cmp.Or(t.Name, string(t.Role))
	err := s.store.Write(ctx, func(w store.Writer) error {
		if added, err := w.AddToken(ctx, model.StoredToken{Token: t, Hash: hash(secret)}); !added {
			return err
		}
		token = &t
		return logToken(ctx, w, t, t.Created, "token.create")
	})
	if err != nil {
		return nil, err
	}
	return token, nil
}

func logToken(ctx context.Context, w store.Writer, t model.Token, change model.Change, action string) error {
	detail := fmt.Sprintf("%s: %s in %s", t.Name, t.Role, t.Reach())
	if t.Trusted {
		detail += ", trusted"
	}
	e := model.Event{Change: change, Action: action, Subject: t.ID, Detail: detail}
	if len(t.Suites) == 1 {
		e.Suite = t.Suites[0]
	}
	return Log(ctx, w, e)
}

// requireOver refuses a caller who is not an admin of all that a token is for.
func requireOver(ctx context.Context, suites []string) (err error) {
	if len(suites) == 0 {
		return Require(ctx, model.RoleAdmin, Everywhere)
	}
	for _, suite := range suites {
		err = cmp.Or(err, Require(ctx, model.RoleAdmin, suite))
	}
	return err
}

// Create makes a token.
func (s Service) Create(ctx context.Context, in api.CreateTokenIn) (api.CreatedToken, error) {
	n := in.Body
	switch err := cmp.Or(requireOver(ctx, n.Suites), refusal.CheckName("a token's name", n.Name)); {
	case err != nil:
		return api.CreatedToken{}, err
	case !slices.Contains(model.Roles, n.Role), slices.Contains(n.Suites, ""):
		return api.CreatedToken{}, refusal.Invalid("a token needs a role (read, upload, manage or admin), and each of its suites a name")
	case n.Trusted && n.Role == model.RoleRead:
		return api.CreatedToken{}, refusal.Invalid("a trusted token makes runs, which the role read cannot")
	case !n.EndsAt.IsZero() && !n.EndsAt.After(s.now()):
		return api.CreatedToken{}, refusal.Invalid("the token would have expired already")
	}
	secret := newSecret()
	t, err := s.add(ctx, n, secret)
	if t == nil {
		return api.CreatedToken{}, cmp.Or(err, refusal.Conflict("the new token's ID was taken; try again"))
	}
	return api.CreatedToken{Token: api.TokenOf(*t), Secret: secret}, nil
}

// List returns the tokens that the caller could revoke.
func (s Service) List(ctx context.Context, in api.Paging) (api.Page[model.Token], error) {
	if err := RequireRole(ctx, model.RoleAdmin); err != nil {
		return api.Page[model.Token]{}, err
	}
	all, err := s.store.Tokens(ctx)
	if err != nil {
		return api.Page[model.Token]{}, err
	}
	var tokens []model.Token
	for _, t := range all {
		if requireOver(ctx, t.Suites) == nil {
			tokens = append(tokens, t.Token)
		}
	}
	return api.PageOf(tokens, in)
}

// Revoke ends a token.
func (s Service) Revoke(ctx context.Context, in api.RevokeIn) (token model.Token, _ error) {
	if err := cmp.Or(RequireRole(ctx, model.RoleAdmin), refusal.CheckName("an ID", in.ID)); err != nil {
		return token, err
	}
	err := s.store.Write(ctx, func(w store.Writer) error {
		t, err := w.Token(ctx, in.ID)
		if t == nil {
			return cmp.Or(err, refusal.NotFound(`there is no token with the ID %.20q; "sickbay token list" shows the IDs`, in.ID))
		}
		if err = requireOver(ctx, t.Suites); err == nil && t.Revoked == nil {
			t.Revoked = new(Change(ctx, s.now(), in.Body.Reason))
			err = cmp.Or(w.SaveToken(ctx, *t), logToken(ctx, w, t.Token, *t.Revoked, "token.revoke"))
		}
		token = t.Token
		return err
	})
	return token, err
}
