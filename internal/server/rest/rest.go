// Package rest serves the operations of package wire over HTTP. Each is one call to a use case.
package rest

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"sync"

	"sickbay/internal/api"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/shard"
	"sickbay/internal/server/access"
	"sickbay/internal/server/bodylimit"
	"sickbay/internal/server/services"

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
func Mount(mux *http.ServeMux, s services.Services, log *slog.Logger, room bodylimit.Room) {
	a := newRouter(s, log, room)
	a.mount(mux, a.routes...)
	mux.HandleFunc(api.Prefix+"/", func(w http.ResponseWriter, r *http.Request) {
		WriteProblem(w, api.NewProblem(http.StatusNotFound, "the API has no operation %s %.200q; see %s/openapi.json", r.Method, r.URL.Path, api.Prefix))
	})
}

// OnDemand returns the API for a short-lived process. It sets a route up when it is first called, since all would take 5 ms.
func OnDemand(s services.Services) http.Handler {
	a, mux := newRouter(s, slog.New(slog.DiscardHandler), bodylimit.NewRoom()), http.NewServeMux()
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
	listChannelKinds(h.OpenAPI().Components.Schemas)
	return mux
}

func newRouter(s services.Services, log *slog.Logger, room bodylimit.Room) *router {
	a := &router{tokens: s.Access, log: log, room: room}

	handle(a, api.StartPart, shown(s.Ingest.Start, api.SnapshotOf))
	handle(a, api.UploadPart, s.Ingest.Upload)
	handle(a, api.GetPart, s.Query.Part)
	handle(a, api.ListRuns, s.Query.Runs)
	handle(a, api.GetRun, s.Query.Run)
	handle(a, api.GetTrend, s.Query.Trend)
	handle(a, api.GetBaseline, s.Query.Baseline)
	handle(a, api.GetEarlierBuilds, s.Query.EarlierBuilds)
	handle(a, api.SetGateFacts, s.Ingest.SetGateFacts)
	handle(a, api.GetSnapshot, shown(s.Ingest.Snapshot, api.SnapshotOf))
	handle(a, api.MakePlan, s.Ingest.Plan)

	handle(a, api.ListTests, s.Rules.Tests)
	handle(a, api.ListFailing, s.Query.Failing)
	handle(a, api.ListResults, s.Query.Results)
	handle(a, api.GetTrackRecords, s.Query.TrackRecords)
	handle(a, api.EditLabels, s.Suites.EditLabels)
	handle(a, api.SetState, s.Rules.SetState)
	handle(a, api.RenameTest, s.Rules.Rename)

	handle(a, api.CreateRule, s.Rules.Create)
	handle(a, api.PreviewRule, s.Rules.Preview)
	handle(a, api.ListRules, eachShown(s.Rules.List, api.RuleOf))
	handle(a, api.ListRegister, eachShown(s.Rules.ListRegister, api.RuleOf))
	handle(a, api.ListCandidates, s.Fixes.CandidatesAmong(s.Rules))
	handle(a, api.GetRule, shown(s.Rules.Get, api.RuleOf))
	handle(a, api.DeactivateRule, s.Rules.Deactivate)

	handle(a, api.ListHealth, s.Query.Health)
	handle(a, api.ListCauses, s.Query.Causes)
	handle(a, api.Backtest, s.Query.Backtest)
	handle(a, api.Evaluate, s.Automations.Evaluate)
	handle(a, api.ListAlarms, eachShown(s.Automations.Alarms, api.AlarmOf))
	handle(a, api.SetChannel, s.Automations.SetChannel)
	handle(a, api.RemoveChannel, shown(s.Automations.RemoveChannel, api.ChannelOf))
	handle(a, api.ListChannels, eachShown(s.Automations.Channels, api.ChannelOf))
	handle(a, api.ListDeliveries, eachShown(s.Automations.Deliveries, api.DeliveryOf))

	handle(a, api.GetSightings, s.Query.Sightings)
	handle(a, api.AddTriage, shown(s.Fixes.Add, api.TriageOf))
	handle(a, api.ListTriages, eachShown(s.Fixes.List, api.TriageOf))
	handle(a, api.Reclassify, shown(s.Fixes.Reclassify, api.TriageOf))
	handle(a, api.ClaimFix, shown(s.Fixes.Claim, api.TriageOf))
	handle(a, api.ReleaseTest, s.Fixes.Release)
	handle(a, api.GetScorecard, s.Fixes.Scorecard)

	handle(a, api.ListSuites, eachShown(s.Suites.Suites, api.SuiteOf))
	handle(a, api.GetSuite, shown(s.Suites.Suite, api.SuiteOf))
	handle(a, api.UpdateSuite, shown(s.Suites.UpdateSuite, api.SuiteOf))
	handle(a, api.ListAudit, eachShown(s.Access.Audit, api.EventOf))
	handle(a, api.CreateToken, s.Access.Create)
	handle(a, api.ListTokens, eachShown(s.Access.List, api.TokenOf))
	handle(a, api.RevokeToken, shown(s.Access.Revoke, api.TokenOf))
	handle(a, api.SetMember, shown(s.Access.SetMember, api.MemberOf))
	handle(a, api.RemoveMember, shown(s.Access.RemoveMember, api.MemberOf))
	handle(a, api.ListMembers, eachShown(s.Access.Members, api.MemberOf))

	handle(a, api.Import, s.Transfer.Import)
	stream(a, api.Export, "application/jsonl", s.Transfer.Export)
	stream(a, api.Backup, "application/vnd.sqlite3", s.Transfer.Backup)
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
	c.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[api.Item]())
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	c.Security = []map[string][]string{{"token": {}}}
	return c
}

// schemaNames has the types whose names in the OpenAPI document, which clients are generated from, are not their names in Go.
var schemaNames = map[reflect.Type]string{
	reflect.TypeFor[backtest.MonitorScore](): "Trial",
	reflect.TypeFor[partfile.RuleInForce]():  "Grant",
	reflect.TypeFor[shard.PlanFile]():        "Plan",
}

func schemaName(t reflect.Type, hint string) string {
	return cmp.Or(schemaNames[t], huma.DefaultSchemaNamer(t, hint))
}
