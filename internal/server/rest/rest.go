// Package rest serves the operations of package wire over HTTP. Each is one call to a use case.
package rest

import (
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"sync"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/server/access"
	"sickbay/internal/server/automation"
	"sickbay/internal/server/bodylimit"
	"sickbay/internal/server/fixes"
	"sickbay/internal/server/history"
	"sickbay/internal/server/rules"
	"sickbay/internal/server/store"
	"sickbay/internal/server/transfer"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json/jsontext"
)

type router struct {
	tokens access.Service
	log    *slog.Logger
	room   bodylimit.Room
	routes []route
}

type route struct {
	pattern  string
	register func(huma.API)
}

// Mount adds the API's routes, and its OpenAPI document, to mux.
func Mount(mux *http.ServeMux, db *store.Store, now func() time.Time, log *slog.Logger, room bodylimit.Room) {
	a := newRouter(db, now, log, room)
	a.mount(mux, a.routes...)
	mux.HandleFunc(api.Prefix+"/", func(w http.ResponseWriter, r *http.Request) {
		WriteProblem(w, api.NewProblem(http.StatusNotFound, "the API has no operation %s %.200q; see %s/openapi.json", r.Method, r.URL.Path, api.Prefix))
	})
}

// OnDemand returns the API for a short-lived process. It sets a route up when it is first called, since all would take 5 ms.
func OnDemand(db *store.Store, now func() time.Time) http.Handler {
	a, mux := newRouter(db, now, slog.New(slog.DiscardHandler), bodylimit.NewRoom()), http.NewServeMux()
	for _, r := range a.routes {
		handler := sync.OnceValue(func() http.Handler { return a.mount(http.NewServeMux(), r) })
		mux.HandleFunc(r.pattern, func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) })
	}
	return mux
}

func (a *router) mount(mux *http.ServeMux, routes ...route) http.Handler {
	h := humago.New(mux, config())
	h.UseMiddleware(a.authenticate, markVia)
	for _, r := range routes {
		r.register(h)
	}
	return mux
}

func newRouter(db *store.Store, now func() time.Time, log *slog.Logger, room bodylimit.Room) *router {
	a := &router{tokens: access.Service{Store: db, Now: now, Issuers: &access.Issuers{}}, log: log, room: room}
	runs := history.Service{Store: db, Now: now}
	rules := rules.Service{Service: runs}
	automations := automation.Service{Service: rules}
	triages := fixes.Service{Service: rules}
	whole := transfer.Service{Store: db, Now: now}

	handle(a, api.StartPart, runs.Start)
	handle(a, api.UploadPart, runs.Upload)
	handle(a, api.GetPart, runs.Part)
	handle(a, api.ListRuns, runs.Runs)
	handle(a, api.GetRun, runs.Run)
	handle(a, api.GetTrend, runs.Trend)
	handle(a, api.GetBaseline, runs.Baseline)
	handle(a, api.GetEarlierBuilds, runs.EarlierBuilds)
	handle(a, api.GetSnapshot, runs.Snapshot)
	handle(a, api.MakePlan, runs.Plan)

	handle(a, api.ListTests, rules.Tests)
	handle(a, api.ListFailing, runs.Failing)
	handle(a, api.ListResults, runs.Results)
	handle(a, api.GetTrackRecords, runs.TrackRecords)
	handle(a, api.EditLabels, runs.EditLabels)
	handle(a, api.SetState, rules.SetState)

	handle(a, api.CreateRule, rules.Create)
	handle(a, api.PreviewRule, rules.Preview)
	handle(a, api.ListRules, rules.List)
	handle(a, api.GetRule, rules.Get)
	handle(a, api.DeactivateRule, rules.Deactivate)

	handle(a, api.ListHealth, runs.Health)
	handle(a, api.ListCauses, runs.Causes)
	handle(a, api.Backtest, runs.Backtest)
	handle(a, api.Evaluate, automations.Evaluate)
	handle(a, api.ListAlarms, automations.Alarms)
	handle(a, api.SetChannel, automations.SetChannel)
	handle(a, api.RemoveChannel, automations.RemoveChannel)
	handle(a, api.ListChannels, automations.Channels)
	handle(a, api.ListDeliveries, automations.Deliveries)

	handle(a, api.GetSightings, runs.Sightings)
	handle(a, api.AddTriage, triages.Add)
	handle(a, api.ListTriages, triages.List)
	handle(a, api.Reclassify, triages.Reclassify)
	handle(a, api.ClaimFix, triages.Claim)
	handle(a, api.ReleaseTest, triages.Release)
	handle(a, api.GetScorecard, triages.Scorecard)

	handle(a, api.ListSuites, rules.Suites)
	handle(a, api.GetSuite, rules.Suite)
	handle(a, api.UpdateSuite, rules.UpdateSuite)
	handle(a, api.ListAudit, a.tokens.Audit)
	handle(a, api.CreateToken, a.tokens.Create)
	handle(a, api.ListTokens, a.tokens.List)
	handle(a, api.RevokeToken, a.tokens.Revoke)
	handle(a, api.SetMember, a.tokens.SetMember)
	handle(a, api.RemoveMember, a.tokens.RemoveMember)
	handle(a, api.ListMembers, a.tokens.Members)

	handle(a, api.Import, whole.Import)
	stream(a, api.Export, "application/jsonl", whole.Export)
	stream(a, api.Backup, "application/vnd.sqlite3", whole.Backup)
	return a
}

func config() huma.Config {
	c := huma.DefaultConfig("sickbay", "1")
	c.OpenAPIPath = api.Prefix + "/openapi"
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil // the page of docs would load scripts from elsewhere
	format := huma.Format{Unmarshal: jsoncodec.Unmarshal, Marshal: func(w io.Writer, value any) error {
		data, err := jsoncodec.Marshal(value)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}}
	c.Formats = map[string]huma.Format{"application/json": format, "json": format}
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[api.Item]())
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}
	return c
}
