package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gpgo/gpgo/internal/metrics"
)

// Monitoring returns a router that has /metrics and /health, and to which more can be added.
func Monitoring(gate *Gate) *http.ServeMux {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	report := promhttp.HandlerFor(prometheus.Gatherers{metrics.Registry, process}, promhttp.HandlerOpts{})

	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if IsLocal(r) {
			report.ServeHTTP(w, r)
			return
		}
		role, password, _ := r.BasicAuth()
		switch err := gate.Authenticate(r, role, password); {
		case err == nil:
			report.ServeHTTP(w, r)
		case errors.Is(err, ErrNeedsTLS):
			// There is no challenge, which would make the client send its password in the clear.
			http.Error(w, "beyond loopback, /metrics needs https and a role's password", http.StatusForbidden)
		default:
			w.Header().Set("WWW-Authenticate", `Basic realm="gpgo", charset="UTF-8"`)
			http.Error(w, "beyond loopback, /metrics needs a role's name and password", http.StatusUnauthorized)
		}
	})
	// It is served only once the data directory is open, and a server whose log fails exits.
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	return mux
}
