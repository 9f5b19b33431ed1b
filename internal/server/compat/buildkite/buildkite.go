// Package buildkite answers the clients of Buildkite Test Engine: bktec, the collectors, and scripts that call its REST API.
package buildkite

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"
)

type edge struct {
	compat.Edge
	publicURL string
}

// suites starts the paths of one suite. The organization in them means nothing here.
const suites = "/v2/analytics/organizations/{org}/suites/{suite}"

// Mount adds the routes to mux. Links in replies start with publicURL, if it is set.
func Mount(mux *http.ServeMux, shared compat.Edge, publicURL string) {
	e := edge{shared, strings.TrimSuffix(publicURL, "/")}
	mux.Handle("POST /v1/uploads", e.handler(http.StatusAccepted, e.upload))
	for pattern, answer := range map[string]func(compat.Call) (any, error){
		"GET /test_plan":               fatal(e.getPlan),
		"POST /test_plan":              fatal(e.createPlan),
		"POST /test_plan/filter_tests": fatal(e.filterFiles),
		"POST /test_plan_metadata":     e.metadata,

		"GET /tests":               e.listTests,
		"GET /flaky-tests":         e.listFlaky,
		"GET /tests/muted":         e.listQuarantined(model.Muted),
		"GET /tests/skipped":       e.listQuarantined(model.Skipped),
		"PUT /tests/skipped":       e.listQuarantined(model.Skipped), // as the vendor's example has it
		"GET /tests/{id}":          e.getTest,
		"POST /tests/find":         e.findTest,
		"PUT /tests/{id}/mute":     e.setState(model.Muted),
		"PUT /tests/{id}/skip":     e.setState(model.Skipped),
		"PUT /tests/{id}/enable":   e.setState(model.Enabled),
		"PATCH /tests/{id}/labels": e.editLabels,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" "+suites+path, e.handler(http.StatusOK, answer))
	}
	for _, root := range []string{"/v1/", "/v2/"} {
		mux.HandleFunc(root, func(w http.ResponseWriter, r *http.Request) {
			e.refuse(w, r, refusal.NotFound("sickbay does not answer Buildkite's call %s %.200q", r.Method, r.URL.Path))
		})
	}
}

func (e edge) handler(success int, answer func(compat.Call) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var reply any
		c, err := e.Authenticate(w, r, secretIn(r.Header.Get("Authorization")))
		if err == nil {
			reply, err = answer(c)
		}
		if err != nil {
			e.refuse(w, r, err)
			return
		}
		compat.Reply(w, success, reply)
	}
}

// secretIn reads `Bearer T`, `Token token=T` and `Token token="T"`.
func secretIn(header string) string {
	_, secret, _ := strings.Cut(header, " ")
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(secret), "token="), `"`)
}

func (e edge) refuse(w http.ResponseWriter, r *http.Request, err error) {
	p := e.Problem(r.Context(), err)
	compat.Reply(w, p.Status, map[string]string{"message": p.Detail})
}

// fatal makes a refusal stop bktec. On 409 and 422 it would divide the tests by itself, and perhaps not as the other nodes have.
func fatal(answer func(compat.Call) (any, error)) func(compat.Call) (any, error) {
	return func(c compat.Call) (any, error) {
		reply, err := answer(c)
		if status := api.StatusOf(err); status == http.StatusConflict || status == http.StatusUnprocessableEntity {
			err = api.NewProblem(http.StatusBadRequest, "%v", err)
		}
		return reply, err
	}
}

// link returns the address of a path on this server.
func (e edge) link(c compat.Call, path string) string {
	switch {
	case e.publicURL != "":
		return e.publicURL + path
	case c.TLS != nil:
		return "https://" + c.Host + path
	}
	return "http://" + c.Host + path
}

// directory returns a suite's tests under a runner's keys. It leaves out each guess that a fuller description has since replaced.
func (e edge) directory(ctx context.Context, suite, runner string) (d alias.Directory, err error) {
	aliases, err := e.Services.VendorState.Aliases(ctx, suite)
	if err != nil {
		return d, err
	}
	d = alias.Directory{Runner: runner, Seen: map[string][]alias.Key{}}
	guessed := map[string]bool{}
	for _, a := range aliases {
		d.Seen[a.TestID], guessed[a.TestID] = append(d.Seen[a.TestID], alias.Key{Scope: a.Scope, Name: a.Name}), guessed[a.TestID] || a.Guessed
	}
	d.Tests, err = e.Services.Query.Cases(ctx, suite)
	known := alias.Index(d.Tests)
	d.Tests = slices.DeleteFunc(d.Tests, func(r *result.Result) bool { return guessed[r.ID()] && known.Fit(r) != nil })
	return d, err
}
