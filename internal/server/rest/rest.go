// Package rest serves the operations of package api over HTTP. Each is one call to a use case.
package rest

import (
	"log/slog"
	"net/http"
	"sync"

	"sickbay/internal/api"
	"sickbay/internal/server/access"
	"sickbay/internal/server/bodylimit"
	"sickbay/internal/server/services"

	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// A router holds the API's routes, and what their handlers and middlewares need.
type router struct {
	all    []route
	tokens access.Service
	log    *slog.Logger
	room   bodylimit.Room
}

// Mount adds the API's routes, and its OpenAPI document, to mux.
func Mount(mux *http.ServeMux, s services.Services, log *slog.Logger, room bodylimit.Room) {
	routes := newRouter(s, log, room)
	routes.mount(mux, routes.all...)
	mux.HandleFunc(api.Prefix+"/", refuseUnknownOperation)
}

func refuseUnknownOperation(w http.ResponseWriter, r *http.Request) {
	WriteProblem(w, api.NewProblem(http.StatusNotFound,
		"the API has no operation %s %.200q; see %s/openapi.json", r.Method, r.URL.Path, api.Prefix))
}

// OnDemand returns the API for a short-lived process.
// It sets a route up when that is first called, since setting them all up would take 5 ms.
func OnDemand(s services.Services) http.Handler {
	routes := newRouter(s, slog.New(slog.DiscardHandler), bodylimit.NewRoom())
	mux := http.NewServeMux()
	for _, one := range routes.all {
		handler := sync.OnceValue(func() http.Handler { return routes.mount(http.NewServeMux(), one) })
		mux.HandleFunc(one.pattern, func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) })
	}
	return mux
}

// mount registers some of the routes on mux, behind the middlewares that all share, and returns mux.
func (routes *router) mount(mux *http.ServeMux, some ...route) http.Handler {
	humaAPI := humago.New(mux, humaConfig())
	humaAPI.UseMiddleware(routes.authenticate, markVia)
	for _, one := range some {
		one.register(humaAPI)
	}
	listChannelKinds(humaAPI.OpenAPI().Components.Schemas)
	return mux
}

// newRouter is the table of routes. It gives each operation of package api the use case that answers it.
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
