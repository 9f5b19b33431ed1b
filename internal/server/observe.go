package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/felixge/httpsnoop"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// An observer logs and counts requests.
type observer struct {
	log      *slog.Logger
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newObserver(log *slog.Logger) observer {
	durations := prometheus.HistogramOpts{
		Name: "sickbay_request_duration_seconds",
		Help: "How long requests took, by route and status.",
	}
	requests := prometheus.NewHistogramVec(durations, []string{"route", "status"})

	registry := prometheus.NewRegistry()
	registry.MustRegister(requests)
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return observer{log: log, registry: registry, requests: requests}
}

// metrics returns the page that Prometheus reads. The server compresses it, as it does every answer.
func (o observer) metrics() http.Handler {
	return promhttp.HandlerFor(o.registry, promhttp.HandlerOpts{DisableCompression: true})
}

// observe gives every answer the headers that keep it from being sniffed or cached, and then counts and logs its request.
func (o observer) observe(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		answer := httpsnoop.CaptureMetrics(mux, w, r)

		// The route is the pattern and not the path, so that a stranger cannot add series.
		route := cmp.Or(r.Pattern, "none")
		o.requests.WithLabelValues(route, strconv.Itoa(answer.Code)).Observe(answer.Duration.Seconds())

		if r.URL.Path == "/healthz" { // which is asked every few seconds
			return
		}
		o.log.InfoContext(r.Context(), "request",
			"method", r.Method,
			"path", r.URL.Path,
			"status", answer.Code,
			"bytes", answer.Written,
			"ms", answer.Duration.Milliseconds(),
			"from", r.RemoteAddr,
		)
	})
}
