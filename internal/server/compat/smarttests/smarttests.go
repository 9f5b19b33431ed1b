// Package smarttests answers the command line of CloudBees Smart Tests.
// Its workspace is a suite, and each of its sessions is a run.
package smarttests

import (
	"net/http"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/compat"
)

type edge struct{ compat.Edge }

// workspace starts the paths of one suite. The organization in them means nothing here.
const workspace = "/intake/organizations/{org}/workspaces/{suite}"

// Mount adds the routes to mux.
func Mount(mux *http.ServeMux, shared compat.Edge) {
	e := edge{shared}
	const inSession = "/builds/{build}/test_sessions/{session}"
	for pattern, answer := range map[string]func(compat.Call) (any, error){
		"GET /verification": constant(struct{}{}),
		// Failing fast makes a stale or empty report an error.
		"GET /state": constant(map[string]bool{"isFailFastMode": true, "isPtsV2Enabled": false}),
		// The client would send source code, and the value of each variable that is named.
		"GET /commits/collect/options":     constant(map[string]bool{"commitMessage": false, "files": false}),
		"GET /slack/notification/key/list": constant(map[string][]string{"keys": {}}),
		"GET /commits/latest":              constant([]string{}),
		"POST /commits/collect":            e.discard,

		"POST /builds":                            e.addBuild,
		"GET /builds/{build}":                     e.getBuild,
		"POST /builds/{build}/test_sessions":      e.addSession,
		"GET " + inSession:                        e.getSession,
		"POST " + inSession + "/test_result_file": e.receive(e.addReport),
		"POST " + inSession + "/events":           e.receive(e.addEvents),
	} {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" "+workspace+path, e.handler(answer))
	}
	mux.HandleFunc("GET "+workspace+"/gate", e.gate)
	// This is telemetry, and holds the client's command line.
	mux.HandleFunc("POST /intake/cli_tracking", func(w http.ResponseWriter, _ *http.Request) {
		compat.Reply(w, http.StatusOK, struct{}{})
	})
	mux.HandleFunc("/intake/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/gate") {
			const why = "the gate's address names no workspace; SMART_TESTS_TOKEN is v1:ORG/SUITE:TOKEN"
			compat.Reply(w, http.StatusOK, cannotJudge(why))
			return
		}
		e.refuse(w, r, refusal.NotFound("sickbay does not answer the Smart Tests call %s %.200q", r.Method, r.URL.Path))
	})
}

// authenticate reads a token of the form VERSION:ORG/WORKSPACE:SECRET, which the client insists on.
func (e edge) authenticate(w http.ResponseWriter, r *http.Request) (compat.Call, error) {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	fields := strings.SplitN(token, ":", 3)
	c, err := e.Authenticate(w, r, fields[len(fields)-1])
	if err == nil {
		err = access.Require(c.Context(), model.RoleUpload, r.PathValue("suite"))
	}
	return c, err
}

func (e edge) handler(answer func(compat.Call) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var reply any
		c, err := e.authenticate(w, r)
		if err == nil {
			reply, err = answer(c)
		}
		if err != nil {
			e.refuse(w, r, err)
			return
		}
		compat.Reply(w, http.StatusOK, reply)
	}
}

func (e edge) refuse(w http.ResponseWriter, r *http.Request, err error) {
	p := e.Problem(r.Context(), err)
	if p.Status == http.StatusForbidden && strings.HasSuffix(r.URL.Path, "/verification") {
		p = api.NewProblem(http.StatusUnauthorized, "%s", p.Detail) // the status by which "verify" knows a bad token
	}
	compat.Reply(w, p.Status, map[string]string{"reason": p.Detail})
}

func constant(reply any) func(compat.Call) (any, error) {
	return func(compat.Call) (any, error) { return reply, nil }
}

func (e edge) discard(c compat.Call) (any, error) {
	return e.WithBody(c, c.PathValue("suite"), func([]byte) (any, error) { return struct{}{}, nil })
}
