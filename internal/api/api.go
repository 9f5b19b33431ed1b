// Package api serves the operations of package wire over HTTP. Each is one call to a use case.
package api

import (
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"sync"
	"time"

	"sickbay/internal/access"
	"sickbay/internal/automation"
	"sickbay/internal/bulk"
	"sickbay/internal/history"
	"sickbay/internal/notes"
	"sickbay/internal/quarantine"
	"sickbay/internal/store"
	"sickbay/internal/transfer"
	"sickbay/internal/wire"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json/jsontext"
)

type api struct {
	tokens access.Service
	log    *slog.Logger
	room   bulk.Room
	routes []route
}

type route struct {
	pattern  string
	register func(huma.API)
}

// Mount adds the API's routes, and its OpenAPI document, to mux.
func Mount(mux *http.ServeMux, db *store.Store, now func() time.Time, log *slog.Logger, room bulk.Room) {
	a := newAPI(db, now, log, room)
	a.mount(mux, a.routes...)
	mux.HandleFunc(wire.Prefix+"/", func(w http.ResponseWriter, r *http.Request) {
		WriteProblem(w, wire.NewProblem(http.StatusNotFound, "the API has no operation %s %.200q; see %s/openapi.json", r.Method, r.URL.Path, wire.Prefix))
	})
}

// OnDemand returns the API for a short-lived process. It sets a route up when it is first called, since all would take 5 ms.
func OnDemand(db *store.Store, now func() time.Time) http.Handler {
	a, mux := newAPI(db, now, slog.New(slog.DiscardHandler), bulk.NewRoom()), http.NewServeMux()
	for _, r := range a.routes {
		handler := sync.OnceValue(func() http.Handler { return a.mount(http.NewServeMux(), r) })
		mux.HandleFunc(r.pattern, func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) })
	}
	return mux
}

func (a *api) mount(mux *http.ServeMux, routes ...route) http.Handler {
	h := humago.New(mux, config())
	h.UseMiddleware(a.authenticate, markVia)
	for _, r := range routes {
		r.register(h)
	}
	return mux
}

func newAPI(db *store.Store, now func() time.Time, log *slog.Logger, room bulk.Room) *api {
	a := &api{tokens: access.Service{Store: db, Now: now, Issuers: &access.Issuers{}}, log: log, room: room}
	runs := history.Service{Store: db, Now: now}
	rules := quarantine.Service{Service: runs}
	automations := automation.Service{Service: rules}
	triages := notes.Service{Service: rules}
	whole := transfer.Service{Store: db, Now: now}

	handle(a, wire.StartPart, runs.Start)
	handle(a, wire.UploadPart, runs.Upload)
	handle(a, wire.GetPart, runs.Part)
	handle(a, wire.ListRuns, runs.Runs)
	handle(a, wire.GetRun, runs.Run)
	handle(a, wire.GetTrend, runs.Trend)
	handle(a, wire.GetBaseline, runs.Baseline)
	handle(a, wire.GetEarlierBuilds, runs.EarlierBuilds)
	handle(a, wire.GetSnapshot, runs.Snapshot)
	handle(a, wire.MakePlan, runs.Plan)

	handle(a, wire.ListTests, rules.Tests)
	handle(a, wire.ListFailing, runs.Failing)
	handle(a, wire.ListResults, runs.Results)
	handle(a, wire.GetTrackRecords, runs.TrackRecords)
	handle(a, wire.EditLabels, runs.EditLabels)
	handle(a, wire.SetState, rules.SetState)

	handle(a, wire.CreateRule, rules.Create)
	handle(a, wire.PreviewRule, rules.Preview)
	handle(a, wire.ListRules, rules.List)
	handle(a, wire.GetRule, rules.Get)
	handle(a, wire.DeactivateRule, rules.Deactivate)

	handle(a, wire.ListHealth, runs.Health)
	handle(a, wire.ListCauses, runs.Causes)
	handle(a, wire.Backtest, runs.Backtest)
	handle(a, wire.Evaluate, automations.Evaluate)
	handle(a, wire.ListAlarms, automations.Alarms)
	handle(a, wire.SetChannel, automations.SetChannel)
	handle(a, wire.RemoveChannel, automations.RemoveChannel)
	handle(a, wire.ListChannels, automations.Channels)
	handle(a, wire.ListDeliveries, automations.Deliveries)

	handle(a, wire.GetSightings, runs.Sightings)
	handle(a, wire.AddTriage, triages.Add)
	handle(a, wire.ListTriages, triages.List)
	handle(a, wire.Reclassify, triages.Reclassify)
	handle(a, wire.ClaimFix, triages.Claim)
	handle(a, wire.ReleaseTest, triages.Release)
	handle(a, wire.GetScorecard, triages.Scorecard)

	handle(a, wire.ListSuites, rules.Suites)
	handle(a, wire.GetSuite, rules.Suite)
	handle(a, wire.UpdateSuite, rules.UpdateSuite)
	handle(a, wire.ListAudit, a.tokens.Audit)
	handle(a, wire.CreateToken, a.tokens.Create)
	handle(a, wire.ListTokens, a.tokens.List)
	handle(a, wire.RevokeToken, a.tokens.Revoke)
	handle(a, wire.SetMember, a.tokens.SetMember)
	handle(a, wire.RemoveMember, a.tokens.RemoveMember)
	handle(a, wire.ListMembers, a.tokens.Members)

	handle(a, wire.Import, whole.Import)
	stream(a, wire.Export, "application/jsonl", whole.Export)
	stream(a, wire.Backup, "application/vnd.sqlite3", whole.Backup)
	return a
}

func config() huma.Config {
	c := huma.DefaultConfig("sickbay", "1")
	c.OpenAPIPath = wire.Prefix + "/openapi"
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil // the page of docs would load scripts from elsewhere
	format := huma.Format{Unmarshal: wire.Unmarshal, Marshal: func(w io.Writer, value any) error {
		data, err := wire.Marshal(value)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}}
	c.Formats = map[string]huma.Format{"application/json": format, "json": format}
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[wire.Item]())
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}
	return c
}
