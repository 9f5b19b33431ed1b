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
	o := observer{log, prometheus.NewRegistry(), prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "sickbay_request_duration_seconds", Help: "How long requests took, by route and status.",
	}, []string{"route", "status"})}
	o.registry.MustRegister(o.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return o
}

func (o observer) metrics() http.Handler {
	return promhttp.HandlerFor(o.registry, promhttp.HandlerOpts{DisableCompression: true})
}

func (o observer) observe(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		m := httpsnoop.CaptureMetrics(mux, w, r)
		// The pattern and not the path, so that a stranger cannot add series.
		o.requests.WithLabelValues(cmp.Or(r.Pattern, "none"), strconv.Itoa(m.Code)).Observe(m.Duration.Seconds())
		if r.URL.Path != "/healthz" {
			o.log.InfoContext(r.Context(), "request",
				"method", r.Method, "path", r.URL.Path, "status", m.Code, "bytes", m.Written, "ms", m.Duration.Milliseconds(), "from", r.RemoteAddr)
		}
	})
}
