package server_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/server"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/store/storetest"
	"sickbay/internal/server/web"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

const day = 24 * time.Hour

var (
	epoch = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	shop  = api.InSuite{Suite: "shop"}
)

// A site is a real server on loopback, with a clock that tests move.
type site struct {
	testing.TB
	url     string
	db      *store.Store
	elapsed *atomic.Int64
	// admin has an admin's token that is trusted.
	admin  *client.Client
	secret string
}

func newSite(tb testing.TB, location string) *site {
	tb.Helper()
	return newSiteWith(tb, location, nil)
}

func newSiteWith(tb testing.TB, location string, provider *access.Provider) *site {
	tb.Helper()
	s := &site{TB: tb, db: storetest.Open(tb, location), elapsed: &atomic.Int64{}}
	listening := httptest.NewUnstartedServer(nil)
	s.url = "http://" + listening.Listener.Addr().String()
	log := slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	listening.Config.Handler = server.Server{Store: s.db, Now: s.now, Log: log, Web: web.Options{PublicURL: s.url, Provider: provider}}.Handler()
	listening.Start()
	tb.Cleanup(listening.Close)
	s.secret = s.token(model.Rights{Name: "ada", Role: model.RoleAdmin, Trusted: true})
	s.admin = client.New(s.url, s.secret)
	return s
}

func onEachDatabase(t *testing.T, test func(*testing.T, *site)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, database storetest.Database) { t.Helper(); test(t, newSite(t, database(t))) })
}

func (s *site) now() time.Time       { return epoch.Add(time.Duration(s.elapsed.Load())) }
func (s *site) wait(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *site) token(rights model.Rights) string {
	s.Helper()
	owner := access.As(context.Background(), access.Owner("test"))
	created, err := access.New(s.db, s.now).Create(owner, api.CreateTokenIn{Body: api.NewToken{Rights: api.RightsOf(rights)}})
	if err != nil {
		s.Fatal(err)
	}
	return created.Secret
}

// must makes a call as the admin.
func must[In, Out any](s *site, op api.Op[In, Out], in In) Out {
	s.Helper()
	out, err := client.Call(context.Background(), s.admin, op, in)
	if err != nil {
		s.Fatalf("%s: %v", op.ID, err)
	}
	return out
}

// refused makes a call as the admin that must fail with a status, and with some words.
func refused[In, Out any](s *site, op api.Op[In, Out], in In, status int, words string) {
	s.Helper()
	if _, err := client.Call(context.Background(), s.admin, op, in); api.StatusOf(err) != status || !strings.Contains(err.Error(), words) {
		s.Errorf("%s: got %d %v, want %d with %q", op.ID, api.StatusOf(err), err, status, words)
	}
}

func idOf(name string) string { return result.Test{Scope: "cart", Path: []string{name}}.ID() }

// part returns a push to main with results such as "a", which passed, "b:failed" and "c:flaky@webkit".
func (s *site) part(run string, results ...string) *partfile.Part {
	e := &gate.RecordedPart{
		Part:   result.Part{Proof: result.ReportsAlone},
		Origin: result.Origin{Suite: "shop", Run: run, Variant: "linux", Branch: "main", Commit: "at-" + run, Event: result.EventPush, Started: s.now()},
	}
	for _, text := range results {
		text, project, _ := strings.Cut(text, "@")
		name, outcome, given := strings.Cut(text, ":")
		r := &result.Result{Test: result.Test{Scope: "cart", Path: []string{name}}, Project: project, Outcome: result.Passed}
		if given && r.Outcome.UnmarshalText([]byte(outcome)) != nil {
			s.Fatalf("%q is no outcome", outcome)
		}
		if r.Outcome == result.Failed {
			r.Attempts = []result.Attempt{{Failures: []result.Failure{{Message: name + " broke"}}}}
		}
		e.Results = append(e.Results, r)
	}
	return partfile.New(model.NewID("p-", 8), e)
}

// upload stores a part, and lets a minute pass.
func (s *site) upload(p *partfile.Part) api.Receipt {
	s.Helper()
	defer s.wait(time.Minute)
	return must(s, api.UploadPart, api.UploadIn{InSuite: api.InSuite{Suite: p.Origin.Suite}, Body: p})
}

func (s *site) rule(n api.NewRule) model.Rule {
	s.Helper()
	return must(s, api.CreateRule, api.CreateRuleIn{InSuite: shop, Body: n}).Rule.Model()
}

func each[T any](items []T, text func(T) string) string {
	var all []string
	for _, item := range items {
		all = append(all, text(item))
	}
	return strings.Join(all, " ")
}

func ruleID(r api.Rule) string { return r.ID }

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}
