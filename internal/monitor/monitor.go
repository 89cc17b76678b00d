// Package monitor serves /metrics and /health. One port speaks both HTTP and HTTPS, so
// that health probes need no certificate while a password never needs to cross in the clear.
//
// This package is part of the engine's inside and has no stable API.
package monitor

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/internal/peer"
)

// Options say who may read /metrics from beyond loopback.
type Options struct {
	// CheckPassword reports whether a role may log in with a password.
	CheckPassword func(role, password string) bool
	// TLS, if set, is offered to every client.
	TLS *tls.Config
	// AllowPlaintext takes a password without TLS too.
	AllowPlaintext bool
	Logger         *slog.Logger
}

type connKey struct{}

// Serve answers requests on a listener until stop is called.
func Serve(listener net.Listener, options Options) (stop func() error) {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", options.guard(promhttp.HandlerFor(prometheus.Gatherers{metrics.Registry, process}, promhttp.HandlerOpts{})))
	// It is served only once the data directory is open, and a server whose log fails exits.
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	server := &http.Server{
		Handler:     mux,
		ReadTimeout: time.Minute,
		ErrorLog:    slog.NewLogLogger(options.Logger.Handler(), slog.LevelWarn),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) },
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = server.Serve(dualListener{listener, options.TLS}) // it ends only by Close
	}()
	return func() error {
		err := server.Close()
		<-stopped
		return err
	}
}

// guard passes on the requests that come from loopback or have a role's password.
func (o Options) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn := r.Context().Value(connKey{}).(*dualConn)
		role, password, given := r.BasicAuth()
		switch {
		case peer.IsLocal(conn.RemoteAddr()):
			next.ServeHTTP(w, r)
		case !conn.encrypted && !o.AllowPlaintext:
			// There is no challenge, which would make the client send its password in the clear.
			http.Error(w, "beyond loopback, /metrics needs https and a role's password", http.StatusForbidden)
		case given && o.CheckPassword(role, password):
			next.ServeHTTP(w, r)
		default:
			if given {
				o.Logger.Warn("authentication failed", "user", role, "address", conn.RemoteAddr(), "path", "/metrics")
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="gpgo", charset="UTF-8"`)
			http.Error(w, "beyond loopback, /metrics needs a role's name and password", http.StatusUnauthorized)
		}
	})
}
