// Package server runs the API: on a socket with the dashboard, health, metrics and logs, or inside a command's own process.
package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/mcp"
	"sickbay/internal/server/access"
	"sickbay/internal/server/bodylimit"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/buildkite"
	"sickbay/internal/server/compat/smarttests"
	"sickbay/internal/server/rest"
	"sickbay/internal/server/services"
	"sickbay/internal/server/store"
	"sickbay/internal/server/web"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// A Server shares a history. It checks all that it remembers against the database, so several can share one PostgreSQL.
type Server struct {
	Store *store.Store
	Now   func() time.Time
	Log   *slog.Logger
	Web   web.Options
	// Version is what MCP clients are told.
	Version string
}

// Handler returns all that the server answers. Serve also does its chores.
func (s Server) Handler() http.Handler {
	return s.handler(services.New(s.Store, s.Now))
}

func (s Server) handler(all services.Services) http.Handler {
	mux, watch := http.NewServeMux(), newObserver(s.Log)
	room := bodylimit.NewRoom()
	rest.Mount(mux, all, s.Log, room)
	others := compat.New(all, s.Log, room)
	buildkite.Mount(mux, others, s.Web.PublicURL)
	smarttests.Mount(mux, others)
	web.Mount(mux, all, s.Log, s.Web)
	mux.Handle("/mcp", withToken(all.Access, mcp.Handler(mux, mcp.Options{Version: s.Version, Now: s.Now, Log: s.Log})))
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("GET /metrics", withToken(all.Access, watch.metrics()))
	compress, _ := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed)) // the level is valid
	return compress(inOneHistory(watch.observe(mux)))
}

// inOneHistory keeps each request from mixing what it read before a restore of the database with what it reads after.
func inOneHistory(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(store.InOneHistory(r.Context())))
	})
}

func (s Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	if err := s.Store.Ping(ctx); err != nil {
		s.Log.ErrorContext(ctx, "the database does not answer", "error", err)
		rest.WriteProblem(w, api.NewProblem(http.StatusServiceUnavailable, "the database does not answer"))
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

// withToken lets any live token through. Metrics name no suite.
func withToken(tokens access.Service, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := rest.Authenticate(r.Context(), tokens, r.Header.Get("Authorization"))
		if problem, refused := api.AsProblem(err); refused {
			rest.WriteProblem(w, problem)
		} else if err != nil {
			rest.WriteProblem(w, api.NewProblem(http.StatusServiceUnavailable, "the database does not answer"))
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// ShutdownWait is how long requests under way get to finish.
const ShutdownWait = 25 * time.Second

// Serve answers requests until ctx ends, and then lets those under way finish.
func (s Server) Serve(ctx context.Context, listener net.Listener) error {
	all := services.New(s.Store, s.Now)
	server := &http.Server{
		Handler: s.handler(all), ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	ctx, stop := context.WithCancel(ctx)
	chores := s.startChores(ctx, all)
	defer func() { stop(); chores.Wait() }()

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.Log.InfoContext(ctx, "shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), ShutdownWait)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		s.Log.WarnContext(ctx, "some requests were cut off")
		return server.Close()
	}
	return nil
}
