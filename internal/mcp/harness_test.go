package mcp_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/mcp"
	"sickbay/internal/server"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store/storetest"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	now  = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	shop = api.InSuite{Suite: "shop"}
)

// A site is two servers on one database, which take turns behind one address on loopback.
type site struct {
	*testing.T
	url    string
	tokens access.Service
	admin  *client.Client
	runs   int
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	one := server.Server{
		Store: storetest.Open(t, storetest.SQLite(t)), Now: func() time.Time { return now },
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	var turn atomic.Int32
	servers := []http.Handler{one.Handler(), one.Handler()}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { servers[turn.Add(1)%2].ServeHTTP(w, r) }))
	t.Cleanup(listening.Close)
	s := &site{T: t, url: listening.URL, tokens: access.New(one.Store, one.Now)}
	s.admin = client.New(s.url, s.token(model.RoleAdmin).Secret)
	return s
}

func (s *site) token(role model.Role, suites ...string) api.CreatedToken {
	s.Helper()
	rights := model.Rights{Name: "ada", Role: role, Suites: suites, Trusted: role == model.RoleAdmin}
	created, err := s.tokens.Create(access.As(s.Context(), access.Owner("test")), api.CreateTokenIn{Body: api.NewToken{Rights: api.RightsOf(rights)}})
	if err != nil {
		s.Fatal(err)
	}
	return created
}

// must makes a call to the API as the admin.
func must[In, Out any](s *site, op api.Op[In, Out], in In) Out {
	s.Helper()
	out, err := client.Call(s.Context(), s.admin, op, in)
	if err != nil {
		s.Fatalf("%s: %v", op.ID, err)
	}
	return out
}

func idOf(name string) string { return result.Test{Scope: "cart", Path: []string{name}}.ID() }

func passed(name, project string) partfile.Result {
	return partfile.Result{Case: result.Case{Scope: "cart", Path: []string{name}, Project: project}, Outcome: result.Passed}
}

func failed(name, project, message string) partfile.Result {
	r := passed(name, project)
	r.Outcome, r.Detail = result.Failed, &partfile.Detail{Attempts: []partfile.Attempt{{Outcome: result.Failed, Failures: []result.Failure{{Message: message}}}}}
	return r
}

func flaky(name, project, message string) partfile.Result {
	r := failed(name, project, message)
	r.Outcome, r.Detail.Attempts = result.Flaky, append(r.Detail.Attempts, partfile.Attempt{Outcome: result.Passed})
	return r
}

// part returns a push to main that is a little later than the last.
func (s *site) part(suite string, results ...partfile.Result) *partfile.Part {
	s.runs++
	run, started := fmt.Sprint("r", s.runs), now.Add(-time.Hour+time.Duration(s.runs)*(time.Minute+1234567))
	origin := result.Origin{Suite: suite, Run: run, Variant: "linux", Branch: "main", Commit: "at-" + run, Event: result.EventPush, Started: started}
	return &partfile.Part{Version: partfile.Version, Head: partfile.Head{ID: "p-" + run, Origin: origin}, Proof: result.ReportsAlone, Results: results}
}

func (s *site) upload(p *partfile.Part) {
	s.Helper()
	must(s, api.UploadPart, api.UploadIn{InSuite: api.InSuite{Suite: p.Origin.Suite}, Body: p})
}

func (s *site) record(results ...partfile.Result) { s.Helper(); s.upload(s.part("shop", results...)) }

func noteOn(name string, class triage.Class) triage.Note {
	return triage.Note{Test: triage.Ref{Scope: "cart", Path: []string{name}}, Classification: class, Owner: triage.Route{Role: triage.TestOwner}, Runs: 10}
}

func (s *site) note(n triage.Note) {
	s.Helper()
	must(s, api.AddTriage, api.AddTriageIn{InSuite: shop, Body: api.NewTriage{Note: n}})
}

func (s *site) rules() []model.Rule {
	s.Helper()
	return api.Models(must(s, api.ListRules, api.ListRulesIn{InSuite: shop}).Items)
}

// An agent is the SDK's client, with a token.
type agent struct {
	*testing.T
	*sdk.ClientSession
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func (s *site) agent(token api.CreatedToken) agent {
	s.Helper()
	transport := &sdk.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: bearer(token.Secret)}, MaxRetries: -1}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(s.Context(), transport, nil)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = session.Close() })
	return agent{s.T, session}
}

type args = map[string]any

// try calls a tool, and holds its answer to the limit on size.
func (a agent) try(tool string, in args) (text string, ok bool) {
	a.Helper()
	r, err := a.CallTool(a.Context(), &sdk.CallToolParams{Name: tool, Arguments: in})
	if err != nil {
		a.Fatalf("%s: %v", tool, err)
	}
	if text = r.Content[0].(*sdk.TextContent).Text; len(text) > mcp.MaxAnswer {
		a.Errorf("%s gave %d bytes", tool, len(text))
	}
	return text, !r.IsError
}

func (a agent) call(tool string, in args) (out answer) {
	a.Helper()
	text, ok := a.try(tool, in)
	if err := json.Unmarshal([]byte(text), &out.value); !ok || err != nil {
		a.Fatalf("%s: %s", tool, text)
	}
	out.T, out.tool = a.T, tool
	return out
}

func (a agent) refused(tool string, in args, words string) {
	a.Helper()
	if text, ok := a.try(tool, in); ok || !strings.Contains(text, words) {
		a.Errorf("%s %.200v: got %.500s, want a refusal with %q", tool, in, text, words)
	}
}

type answer struct {
	*testing.T
	tool  string
	value any
}

// get returns what is at a path such as "items.0.testId". A * stands for each item, and spaces part their values.
func (a answer) get(path string) string {
	key, rest, _ := strings.Cut(path, ".")
	switch value := a.value.(type) {
	case nil:
		return ""
	case map[string]any:
		return answer{value: value[key]}.get(rest)
	case []any:
		var found []string
		for i, item := range value {
			if key == "*" || key == strconv.Itoa(i) {
				found = append(found, answer{value: item}.get(rest))
			}
		}
		return strings.Join(found, " ")
	}
	return fmt.Sprint(a.value)
}

// has takes paths, each followed by what must be there.
func (a answer) has(pairs ...string) answer {
	a.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := a.get(pairs[i]); got != pairs[i+1] {
			a.Errorf("%s, at %s: got %.300q, want %q", a.tool, pairs[i], got, pairs[i+1])
		}
	}
	return a
}

func (a answer) says(path, words string) answer {
	a.Helper()
	if got := a.get(path); !strings.Contains(got, words) {
		a.Errorf("%s, at %s: got %.1000q, want %q in it", a.tool, path, got, words)
	}
	return a
}
