package web

import (
	"context"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
)

// A visit is one request. Templates get it with their page, and use what it exports.
type visit struct {
	*site
	ctx     context.Context
	w       http.ResponseWriter
	r       *http.Request
	session string

	Caller access.Caller
	// Suite is the one in the path, if any, and Suites are all that the caller can read.
	Suite  model.Suite
	Suites []model.Suite
	// Problem is why a form was refused, or the page cannot be shown.
	Problem *api.Problem
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (s *site) handler(p page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		v := &visit{site: s, ctx: r.Context(), w: w, r: r}
		if err := v.serve(p); err != nil {
			v.fail(err)
		}
	})
}

// correctable has the statuses of the refusals that a form's user can put right.
var correctable = []int{http.StatusConflict, http.StatusPreconditionFailed, http.StatusUnprocessableEntity}

func (v *visit) serve(p page) error {
	if err := v.r.ParseForm(); err != nil {
		return api.NewProblem(http.StatusBadRequest, "the address or the form could not be read: %v", err)
	}
	if !p.open {
		if err := v.admit(); err != nil {
			return err
		}
	}
	if v.r.Method == http.MethodGet || v.r.Method == http.MethodHead && !p.open {
		return p.show(v)
	}
	act := p.actions[v.r.PostFormValue("do")]
	switch {
	case v.r.Method != http.MethodPost || act == nil:
		return api.NewProblem(http.StatusMethodNotAllowed, "this page cannot do that")
	case !p.open && subtle.ConstantTimeCompare([]byte(v.r.PostFormValue("csrf")), []byte(v.CSRF())) == 0:
		return api.NewProblem(http.StatusForbidden, "the form is not of this session; go back, reload it and try again")
	}
	err := act(v)
	// A form that can be put right is shown again, with what was typed.
	if problem, ok := api.AsProblem(err); ok && (p.open || slices.Contains(correctable, problem.Status)) {
		v.Problem = problem
		return p.show(v)
	}
	return err
}

// admit finds the caller, and the suite in the path.
func (v *visit) admit() error {
	v.session = v.cookie(sessionCookie)
	caller, err := v.services.Access.Resume(v.ctx, v.session)
	if err != nil {
		return err
	}
	v.Caller, v.ctx = caller, access.As(v.ctx, caller)
	suites, err := v.services.Suites.Suites(v.ctx, everything)
	if v.Suites = suites.Items; err == nil && v.r.PathValue("suite") != "" {
		v.Suite, err = v.services.Suites.Suite(v.ctx, api.InSuite{Suite: v.r.PathValue("suite")})
	}
	return err
}

func (v *visit) fail(err error) {
	if v.ctx.Err() != nil {
		return
	}
	if v.Problem = api.Disclose(v.ctx, v.log, err); v.Problem.Status == http.StatusUnauthorized {
		_ = v.redirect("/sign-in?" + url.Values{"next": {v.r.URL.RequestURI()}}.Encode())
		return
	}
	if err := v.render("problem", v.Problem.Title, nil); err != nil {
		http.Error(v.w, v.Problem.Detail, v.Problem.Status)
	}
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// done ends an action. It leads to a page, or for "" back to this one, which says what was done.
func (v *visit) done(to string, news ...string) error {
	v.setNews(news)
	if to == "" {
		to = v.r.URL.RequestURI()
	}
	return v.redirect(to)
}

func (v *visit) in() api.InSuite { return api.InSuite{Suite: v.Suite.ID} }

// Field returns a value of the form that was sent, or else of the query.
func (v *visit) Field(name string) string { return strings.TrimSpace(v.r.FormValue(name)) }

// Posted reports whether this is a refused form of an action, so that its fields are the user's.
func (v *visit) Posted(action string) bool {
	return v.Problem != nil && v.r.PostFormValue("do") == action
}

// May reports whether the caller has a role in the suite.
func (v *visit) May(role model.Role) bool { return v.Caller.May(role, v.Suite.ID) }

// To returns the address of one of the suite's pages.
func (v *visit) To(segments ...string) string { return address(v.Suite.ID, segments...) }

// Here returns the page's own address, with some of its query replaced. That is another list, so paging starts again.
func (v *visit) Here(pairs ...string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	return withQuery(v.r.URL.EscapedPath(), query, pairs...)
}

// Across returns the address of another of the suite's pages, for the same window.
func (v *visit) Across(segments ...string) string {
	return withQuery(v.To(segments...), url.Values{}, "days", v.Field("days"), "until", v.Field("until"), "branch", v.Field("branch"))
}

// Origin returns the server's address, for commands.
func (v *visit) Origin() string {
	switch {
	case v.PublicURL != "":
		return v.PublicURL
	case v.secure():
		return "https://" + v.r.Host
	}
	return "http://" + v.r.Host
}

func address(suite string, segments ...string) string {
	path := []string{"/suites", url.PathEscape(suite)}
	for _, segment := range segments {
		path = append(path, url.PathEscape(segment))
	}
	return strings.Join(path, "/")
}

func withQuery(path string, query url.Values, pairs ...string) string {
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
