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

// An edge answers Buildkite's calls. Its methods that take a compat.Call are the routes' answers.
type edge struct {
	compat.Edge
	publicURL string
}

// An answer returns the reply to a call, which is sent as JSON.
type answer func(compat.Call) (any, error)

// suitePath starts the paths of one suite. The organization in them means nothing here.
const suitePath = "/v2/analytics/organizations/{org}/suites/{suite}"

// Mount adds the routes to mux. Links in replies start with publicURL, if it is set.
func Mount(mux *http.ServeMux, shared compat.Edge, publicURL string) {
	e := edge{Edge: shared, publicURL: strings.TrimSuffix(publicURL, "/")}
	mux.Handle("POST /v1/uploads", e.handler(http.StatusAccepted, e.upload))

	suiteRoutes := map[string]answer{
		"GET /test_plan":               stopsBktec(e.getPlan),
		"POST /test_plan":              stopsBktec(e.createPlan),
		"POST /test_plan/filter_tests": stopsBktec(e.filterFiles),
		"POST /test_plan_metadata":     e.acceptMetadata,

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
	}
	for pattern, respond := range suiteRoutes {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" "+suitePath+path, e.handler(http.StatusOK, respond))
	}

	for _, root := range []string{"/v1/", "/v2/"} {
		mux.HandleFunc(root, func(w http.ResponseWriter, r *http.Request) {
			e.refuse(w, r, refusal.NotFound("sickbay does not answer Buildkite's call %s %.200q", r.Method, r.URL.Path))
		})
	}
}

// handler identifies the caller, and sends the reply with the status that the client expects of success.
func (e edge) handler(successStatus int, respond answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call, err := e.Authenticate(w, r, secretIn(r.Header.Get("Authorization")))
		if err != nil {
			e.refuse(w, r, err)
			return
		}
		reply, err := respond(call)
		if err != nil {
			e.refuse(w, r, err)
			return
		}
		compat.Reply(w, successStatus, reply)
	}
}

// secretIn returns the token in an Authorization header: `Bearer T`, `Token token=T` or `Token token="T"`.
func secretIn(header string) string {
	_, secret, _ := strings.Cut(header, " ")
	secret = strings.TrimPrefix(strings.TrimSpace(secret), "token=")
	return strings.Trim(secret, `"`)
}

// refuse sends an error in Buildkite's form.
func (e edge) refuse(w http.ResponseWriter, r *http.Request, err error) {
	problem := e.Problem(r.Context(), err)
	compat.Reply(w, problem.Status, map[string]string{"message": problem.Detail})
}

// stopsBktec gives an answer's refusals a status on which bktec stops.
// On 409 and 422 it would divide the tests by itself, and perhaps not as the other nodes have.
func stopsBktec(respond answer) answer {
	return func(c compat.Call) (any, error) {
		reply, err := respond(c)
		status := api.StatusOf(err)
		if status == http.StatusConflict || status == http.StatusUnprocessableEntity {
			return nil, api.NewProblem(http.StatusBadRequest, "%v", err)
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
	default:
		return "http://" + c.Host + path
	}
}

// directory returns a suite's tests under a runner's keys.
// It leaves out each test whose identity was guessed from a key, once a fuller description of it has come.
func (e edge) directory(ctx context.Context, suite, runner string) (alias.Directory, error) {
	aliases, err := e.Services.VendorState.Aliases(ctx, suite)
	if err != nil {
		return alias.Directory{}, err
	}
	tests, err := e.Services.Query.Cases(ctx, suite)
	if err != nil {
		return alias.Directory{}, err
	}

	seen := map[string][]alias.Key{}
	guessed := map[string]bool{}
	for _, a := range aliases {
		seen[a.TestID] = append(seen[a.TestID], alias.Key{Scope: a.Scope, Name: a.Name})
		if a.Guessed {
			guessed[a.TestID] = true
		}
	}

	known := alias.Index(tests)
	isReplacedGuess := func(r *result.Result) bool { return guessed[r.ID()] && known.Fit(r) != nil }
	return alias.Directory{Runner: runner, Tests: slices.DeleteFunc(tests, isReplacedGuess), Seen: seen}, nil
}
