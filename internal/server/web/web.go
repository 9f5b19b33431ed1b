// Package web is the dashboard: pages rendered on the server, over the same use cases as the API.
package web

import (
	"html/template"
	"log/slog"
	"net/http"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/services"
)

// Options are what the dashboard needs beyond a history.
type Options struct {
	// PublicURL is where browsers reach the server, if that is known.
	PublicURL string
	Provider  *access.Provider
	// Demo marks every page as showing a generated history.
	Demo bool
}

type site struct {
	Options
	now func() time.Time
	log *slog.Logger

	services services.Services

	templates map[string]*template.Template
}

// A page shows itself on GET. Its forms post back to it, and name one of its actions.
type page struct {
	show    func(*visit) error
	actions map[string]func(*visit) error
	// open marks one that needs no session.
	open bool
}

type actions = map[string]func(*visit) error

// Mount adds the dashboard's routes to mux.
func Mount(mux *http.ServeMux, all services.Services, log *slog.Logger, o Options) {
	s := &site{Options: o, now: all.Now, log: log, services: all}
	s.parseTemplates()
	origins := http.NewCrossOriginProtection()
	_ = origins.AddTrustedOrigin(o.PublicURL) // there may be none
	for pattern, p := range pages() {
		mux.Handle(pattern, origins.Handler(http.MaxBytesHandler(s.handler(p), api.MaxBody)))
	}
	mux.Handle("GET /static/{version}/{file}", staticFiles())
}

func pages() map[string]page {
	const suite = "/suites/{suite}"
	return map[string]page{
		"/sign-in":          {show: showSignIn, actions: actions{"token": signInByToken}, open: true},
		"/sign-in/link":     {show: signInByLink, open: true},
		"/sign-in/provider": {show: leaveForProvider, open: true},
		callbackPath:        {show: returnFromProvider, open: true},
		"/sign-out":         {show: showSuites, actions: actions{"sign-out": signOut}},

		"/":    {show: func(*visit) error { return refusal.NotFound("there is no such page") }},
		"/{$}": {show: showSuites},

		suite:                   {show: showOverview},
		suite + "/failing":      {show: showFailing, actions: actions{"recover": recoverTest}},
		suite + "/failing.csv":  {show: exportFailing},
		suite + "/tests":        {show: showTests},
		suite + "/tests/{test}": {show: showTest, actions: actions{"state": setState, "label": editLabels, "release": releaseTest}},
		suite + "/runs":         {show: showRuns},
		suite + "/runs/{run}":   {show: showRun},
		suite + "/rules":        {show: showRules},
		suite + "/rules/new":    {show: showNewRule, actions: actions{"create": createRule}},
		suite + "/rules/{id}":   {show: showRule, actions: actions{"deactivate": deactivateRule}},

		suite + "/settings":             {show: showSettings, actions: actions{"save": saveSettings}},
		suite + "/settings/automations": {show: showAutomations, actions: actions{"on": turnAutomaticOn, "remove": removeAutomation}},
		suite + "/settings/audit":       {show: showAudit},
		suite + "/settings/access": {show: showAccess, actions: actions{
			"create-token": createToken, "revoke-token": revokeToken, "set-member": setMember, "remove-member": removeMember,
		}},
	}
}
