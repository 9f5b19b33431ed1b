package server_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store/storetest"
	"sickbay/internal/server/web"
	"sickbay/internal/tracker/github/githubtest"
)

func TestPagesAndFormsCheckRights(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.upload(s.part("r1", "a:failed"))
		test, rule := "/tests/"+idOf("a"), "/rules/"+s.rule(api.NewRule{Target: api.Target{TestID: idOf("a")}}).ID
		stranger, outsider, reader, manager := s.browser(), s.signedIn(model.RoleAdmin, "blog"), s.signedIn(model.RoleRead), s.signedIn(model.RoleManage)
		for _, path := range []string{"", "/failing", "/failing.csv", "/tests", test, "/runs", "/runs/r1", "/rules", "/rules/new", rule, "/settings", "/settings/automations", "/settings/audit"} {
			equal(t, path+" for a stranger", stranger.get("/suites/shop"+path).at, "/sign-in")
			outsider.get("/suites/shop"+path).shows(http.StatusForbidden, "!cart")
			reader.get("/suites/shop" + path).shows(http.StatusOK)
		}
		outsider.get("/suites/blog" + rule).shows(http.StatusNotFound)
		outsider.get("/suites/blog/settings/audit?of=all").shows(http.StatusForbidden)
		outsider.post("/suites/blog/settings/access", "create-token", "role", "read", "reach", "all").shows(http.StatusForbidden)
		manager.get("/suites/shop/settings/access").shows(http.StatusForbidden)

		before := len(must(s, api.ListAudit, api.ListAuditIn{}).Items)
		fields := []string{"test", idOf("a"), "state", "muted", "add", "slow", "retentionDays", "90", "role", "read", "who", "group:qa", "id", "k-1"}
		for b, actions := range map[*browser][]string{
			reader: {"/failing recover", test + " state", test + " label", test + " release", "/rules/new create", rule + " deactivate"},
			manager: {
				"/settings save", "/settings/automations?monitor=evidence on", "/settings/automations remove", "/settings/access create-token",
				"/settings/access revoke-token", "/settings/access set-member", "/settings/access remove-member",
			},
		} {
			for _, action := range actions {
				path, do, _ := strings.Cut(action, " ")
				b.post("/suites/shop"+path, do, fields...).shows(http.StatusForbidden, "needs the role")
			}
		}
		// Nor does a form count that another site or session has sent.
		manager.request(http.MethodPost, "/suites/shop"+rule, reader.form("deactivate")).shows(http.StatusForbidden, "not of this session")
		manager.request(http.MethodPost, "/suites/shop"+rule, manager.form("deactivate"), "Sec-Fetch-Site", "same-site").shows(http.StatusForbidden)
		manager.get("/suites/shop" + rule + "?do=deactivate").shows(http.StatusOK)
		equal(t, "changes", len(must(s, api.ListAudit, api.ListAuditIn{}).Items), before)
		equal(t, "the API, with a cookie", manager.get(api.Prefix+"/suites").status, http.StatusUnauthorized)
	})
}

func TestSessionsEnd(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, s *site) {
		link := func() string {
			secret, err := access.New(s.db, s.now).NewLink(access.As(t.Context(), access.Owner("test")))
			if err != nil {
				t.Fatal(err)
			}
			return web.Link("", secret)
		}
		used, late := link(), link()
		operator := s.browser().get(used).shows(http.StatusOK, "Suites")
		s.browser().get(used).shows(http.StatusUnauthorized, "has been used")
		s.wait(access.LinkLife)
		s.browser().get(late).shows(http.StatusUnauthorized, "expired")

		reader := s.signedIn(model.RoleRead).shows(http.StatusOK, "Suites")
		must(s, api.RevokeToken, api.RevokeIn{ID: must(s, api.ListTokens, api.Paging{}).Items[1].ID})
		equal(t, "with a revoked token", reader.get("/").at, "/sign-in")
		reader.post("/sign-in", "token", "token", "guessed").shows(http.StatusUnauthorized, "does not know the token")

		leaver, thief := s.signedIn(model.RoleRead), s.browser()
		address, _ := url.Parse(s.url)
		thief.Jar.SetCookies(address, leaver.Jar.Cookies(address))
		leaver.post("/sign-out", "sign-out")
		equal(t, "after signing out", thief.get("/").at, "/sign-in")

		equal(t, "within its life", operator.get("/").at, "/")
		s.wait(access.SessionLife)
		equal(t, "after its life", operator.get("/").at, "/sign-in")

		b := s.browser()
		b.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		for next, want := range map[string]string{"/suites/shop/runs?branch=x": "/suites/shop/runs?branch=x", "//example.com": "/", `/suites/../\example.com`: "/"} {
			b.request(http.MethodPost, "/sign-in", b.form("token", "token", s.secret, "next", next), "X-Forwarded-Proto", "https")
			equal(t, next, b.header.Get("Location"), want)
		}
		if c, _ := http.ParseSetCookie(b.header.Get("Set-Cookie")); !strings.HasPrefix(c.Name, "__Host-") || !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode {
			t.Errorf("the cookie is %v", c)
		}
	})
}

// newProvider starts an identity provider that signs in whoever has the claims of the moment.
func newProvider(t *testing.T, who *atomic.Value) string {
	keys, mux := githubtest.New(t), http.NewServeMux()
	provider := httptest.NewServer(mux)
	t.Cleanup(provider.Close)
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(claims{
			"issuer": provider.URL, "jwks_uri": keys.URL + "/keys",
			"authorization_endpoint": provider.URL + "/authorize", "token_endpoint": provider.URL + "/token", "userinfo_endpoint": provider.URL + "/userinfo",
		})
	})
	mux.HandleFunc("/userinfo", func(w http.ResponseWriter, _ *http.Request) {
		info := claims{"sub": "u1"}
		told, _ := who.Load().(claims)["whenAsked"].(claims)
		maps.Copy(info, told)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(info)
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		back := url.Values{"state": {r.FormValue("state")}, "code": {r.FormValue("nonce") + " " + r.FormValue("code_challenge")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		nonce, challenge, _ := strings.Cut(r.FormValue("code"), " ")
		sum := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		if _, secret, _ := r.BasicAuth(); secret != "secret" || challenge != base64.RawURLEncoding.EncodeToString(sum[:]) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		token := claims{"iss": provider.URL, "aud": "sickbay", "sub": "u1", "nonce": nonce, "exp": epoch.Add(time.Hour).Unix()}
		maps.Copy(token, who.Load().(claims))
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(claims{"access_token": "a", "id_token": keys.Sign(token)})
	})
	return provider.URL
}

func TestSignInByOIDC(t *testing.T) {
	var who atomic.Value
	provider := &access.Provider{Issuer: newProvider(t, &who), ClientID: "sickbay", ClientSecret: "secret"}
	s := newSiteWith(t, storetest.Kinds["sqlite"](t), provider)
	s.upload(s.part("r1", "a"))
	rule := "/suites/shop/rules/" + s.rule(api.NewRule{Target: api.Target{Branch: "main"}}).ID
	grant := func(name, suite string, role model.Role) api.MemberIn {
		must(s, api.SetMember, api.SetMemberIn{MemberIn: api.MemberIn{Who: name, Suite: suite}, Body: api.NewRole{Role: role}})
		return api.MemberIn{Who: name, Suite: suite}
	}
	domain := grant("*@Example.com", "shop", model.RoleRead)
	grant("qa@example.com", "blog", model.RoleAdmin)
	grant("group:ops", "", model.RoleManage)
	refused(s, api.SetMember, api.SetMemberIn{MemberIn: api.MemberIn{Who: "a@example.com, b@example.com"}, Body: api.NewRole{Role: model.RoleRead}}, http.StatusUnprocessableEntity, "one email address")
	as := func(c claims) *browser {
		who.Store(c)
		return s.browser().get("/sign-in/provider?next=" + rule)
	}

	qa := as(claims{"email": "QA@example.com", "email_verified": true}).shows(http.StatusOK, "Every test")
	qa.post(rule, "deactivate").shows(http.StatusForbidden, "qa@example.com has the role read")
	qa.get("/suites/blog/settings/access").shows(http.StatusOK, "qa@example.com admin", "!group:ops")
	must(s, api.RemoveMember, domain)
	qa.get(rule).shows(http.StatusForbidden, "has no role in the suite")
	as(claims{"groups": "ops"}).post(rule, "deactivate").shows(http.StatusOK, "Deactivated .* by u1")

	as(claims{"email": "x@example.org", "email_verified": true, "whenAsked": claims{"groups": "ops"}}).shows(http.StatusOK, "Every test")
	as(claims{"email": "x@example.org", "email_verified": true, "whenAsked": claims{"email": "qa@example.com"}}).shows(http.StatusForbidden, "x@example.org has no role")
	as(claims{"email": "qa@example.com"}).shows(http.StatusForbidden, "not verified")
	as(claims{"email": "qa@example.com.example.org", "email_verified": true}).shows(http.StatusForbidden, "no role here")
	for _, fault := range []claims{{"aud": "another"}, {"nonce": "replayed"}, {"exp": epoch.Unix()}, {"iss": s.url}} {
		fault["groups"] = []string{"ops"}
		as(fault).shows(http.StatusUnauthorized, "did not sign you in")
	}
	s.browser().get("/sign-in/callback?state=&code=x").shows(http.StatusUnauthorized)
}
