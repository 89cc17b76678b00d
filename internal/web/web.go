// Package web is the HTTP server behind --metrics and --http. One port speaks both HTTP and
// HTTPS, so that health probes need no certificate while a password never needs to cross in
// the clear. Its Gate admits roles by the same rules as the SQL protocol.
//
// This package is part of the engine's inside and has no stable API.
package web

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/peer"
)

// Serve answers requests on a listener until stop is called, which ends their contexts and
// waits for their handlers. If encryption is set, it is offered to every client.
func Serve(listener net.Listener, handler http.Handler, encryption *tls.Config, logger *slog.Logger) (stop func() error) {
	serving, endRequests := context.WithCancel(context.Background())
	var running sync.WaitGroup
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: time.Minute,
		IdleTimeout:       time.Minute,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		BaseContext:       func(net.Listener) context.Context { return serving },
		ConnContext:       func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				running.Add(1)
			case http.StateClosed, http.StateHijacked:
				running.Done()
			}
		},
	}
	running.Go(func() {
		_ = server.Serve(dualListener{listener, encryption}) // it ends only by Close
	})
	return func() error {
		endRequests()
		err := server.Close()
		running.Wait()
		return err
	}
}

type connKey struct{}

func connOf(r *http.Request) *dualConn { return r.Context().Value(connKey{}).(*dualConn) }

// IsEncrypted reports whether a request came over TLS. Its field TLS does not tell.
func IsEncrypted(r *http.Request) bool { return connOf(r).encrypted }

// TLSOf describes a request's encryption, or returns nil.
func TLSOf(r *http.Request) *tls.ConnectionState {
	if secure, ok := connOf(r).stream.(*tls.Conn); ok {
		return new(secure.ConnectionState())
	}
	return nil
}

// NamesLoopback reports whether a request was made to localhost or a loopback address, and not to a name that could be rebound.
func NamesLoopback(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

// IsLocal reports whether a request came from loopback.
func IsLocal(r *http.Request) bool { return peer.IsLocal(connOf(r).RemoteAddr()) }
