package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
)

const callbackPath = "/sign-in/callback"

// Link returns the address of a one-time link.
func Link(origin, secret string) string {
	return origin + "/sign-in/link?" + url.Values{"code": {secret}}.Encode()
}

func showSignIn(v *visit) error { return v.render("sign-in", "Sign in", nil) }

func signInByToken(v *visit) error {
	session, err := v.services.Access.SignInByToken(v.ctx, v.r.PostFormValue("token"))
	return v.enter(session, v.Field("next"), err)
}

func signInByLink(v *visit) error {
	session, err := v.services.Access.SignInByLink(v.ctx, v.Field("code"))
	return v.enter(session, "", err)
}

// enter starts a session, or says why there is none.
func (v *visit) enter(session, next string, err error) error {
	var refused bool
	if v.Problem, refused = api.AsProblem(err); refused {
		return showSignIn(v)
	} else if err != nil {
		return err
	}
	v.setCookie(sessionCookie, session, access.SessionLife)
	if !strings.HasPrefix(next, "/suites/") || strings.Contains(next, "..") { // which could lead to another site
		next = "/"
	}
	return v.redirect(next)
}

var errNoProvider = refusal.NotFound("this server has no identity provider")

func leaveForProvider(v *visit) error {
	if v.Provider == nil {
		return errNoProvider
	}
	flow := access.Flow{Secret: rand.Text(), Callback: v.PublicURL + callbackPath}
	to, err := v.Provider.Begin(v.ctx, flow)
	if err != nil {
		return v.providerFailed(err)
	}
	v.setCookie(flowCookie, flow.Secret+" "+v.Field("next"), 10*time.Minute)
	return v.redirect(to)
}

func returnFromProvider(v *visit) error {
	if v.Provider == nil {
		return errNoProvider
	}
	secret, next, _ := strings.Cut(v.takeCookie(flowCookie), " ")
	if refusal := v.Field("error"); refusal != "" {
		return v.providerFailed(errors.New(cmp.Or(v.Field("error_description"), refusal)))
	}
	id, err := v.Provider.Finish(v.ctx, access.Flow{Secret: secret, Callback: v.PublicURL + callbackPath}, v.Field("state"), v.Field("code"), v.now)
	if err != nil {
		return v.providerFailed(err)
	}
	session, err := v.services.Access.SignInAs(v.ctx, id)
	return v.enter(session, next, err)
}

// providerFailed keeps the cause for the log, since a stranger could choose its words or learn from them.
func (v *visit) providerFailed(err error) error {
	v.log.WarnContext(v.ctx, "a sign-in with the identity provider failed", "error", err)
	return v.enter("", "", api.NewProblem(http.StatusUnauthorized, "the identity provider did not sign you in; try again, or see the server's log for why"))
}

func signOut(v *visit) error {
	if err := v.services.Access.SignOut(v.ctx, v.session); err != nil {
		return err
	}
	v.takeCookie(sessionCookie)
	return v.redirect("/sign-in")
}
