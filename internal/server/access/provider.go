package access

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"
)

// A Provider signs people in, by OpenID Connect.
type Provider struct {
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for beside openid and email.
	Scopes  []string
	issuers Issuers
}

// A Flow is one attempt to sign in. Only its browser has the secret, from which its state, nonce and PKCE verifier follow.
type Flow struct{ Secret, Callback string }

func (f Flow) derive(purpose string) string { return hash(purpose + " " + f.Secret) }

// An Identity is what a provider has vouched for.
type Identity struct {
	Subject string `json:"sub"`
	Email   string `json:"email"`
	// Verified is "true" or true. Without it, the address may be whatever its user typed.
	Verified any `json:"email_verified"`
	// Groups is one name or a list, as an audience is.
	Groups jwt.Audience `json:"groups"`
}

func (p *Provider) config(ctx context.Context, f Flow) (*oidc.Provider, *oauth2.Config, error) {
	provider, err := p.issuers.provider(ctx, p.Issuer)
	if err != nil {
		return nil, nil, err
	}
	return provider, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: f.Callback,
		Scopes: append([]string{oidc.ScopeOpenID, "email"}, p.Scopes...),
	}, nil
}

// Begin returns the address to send a browser to.
func (p *Provider) Begin(ctx context.Context, f Flow) (string, error) {
	_, config, err := p.config(ctx, f)
	if err != nil {
		return "", err
	}
	return config.AuthCodeURL(f.derive("state"), oidc.Nonce(f.derive("nonce")), oauth2.S256ChallengeOption(f.derive("verifier"))), nil
}

// Finish returns who a browser came back as.
func (p *Provider) Finish(ctx context.Context, f Flow, state, code string, now func() time.Time) (id Identity, _ error) {
	if f.Secret == "" || state != f.derive("state") {
		return id, errors.New("this browser did not start that sign-in, or took too long")
	}
	provider, config, err := p.config(ctx, f)
	if err != nil {
		return id, err
	}
	ctx = oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second})
	token, err := config.Exchange(ctx, code, oauth2.VerifierOption(f.derive("verifier")))
	if err != nil {
		return id, err
	}
	raw, _ := token.Extra("id_token").(string)
	claims, err := provider.Verifier(&oidc.Config{ClientID: p.ClientID, Now: now}).Verify(ctx, raw)
	if err != nil || claims.Nonce != f.derive("nonce") {
		return id, cmp.Or(err, errors.New("the ID token is of another sign-in"))
	}
	if err := claims.Claims(&id); err != nil || id.Verified != nil && id.Groups != nil || provider.UserInfoEndpoint() == "" {
		return id, err
	}
	// Some providers keep the token small, and say the rest only when asked.
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil && id.Verified != nil { // the address will do without groups
		return id, nil
	} else if err != nil || info.Subject != id.Subject {
		return id, cmp.Or(err, errors.New("the provider described another person"))
	}
	told := id
	if err = info.Claims(&told); id.Verified == nil {
		return told, err
	}
	id.Groups = told.Groups // what was said of one address does not hold for another
	return id, err
}
