// Package wire speaks PostgreSQL's protocol, version 3.0: start-up, TLS,
// authentication, the simple and the extended query, COPY and cancellation. It
// knows no SQL, and leaves every statement to a session.
//
// Each connection has one goroutine. What it buffers follows the bytes that have
// arrived, never a length that a client declares, and results wait for a slow reader.
//
// This package is part of the engine's inside and has no stable API.
package wire

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/warnings"
	"github.com/gpgo/gpgo/session"
)

// Options configure a Server.
type Options struct {
	// TLS, if set, is offered to every client over TCP.
	TLS *tls.Config
	// AllowPlaintext admits clients from beyond loopback without TLS.
	AllowPlaintext bool
	// OwnerPassword, if set, stands in for the kernel's word that a local client is the server's owner.
	OwnerPassword string
	// MaxConnections counts those that have not yet authenticated too.
	MaxConnections int
	Logger         *slog.Logger
}

// Server accepts connections for an engine.
type Server struct {
	engine    *session.Engine
	listeners []net.Listener
	options   Options
	running   sync.WaitGroup
	closing   chan struct{}

	mu sync.Mutex
	// conns has each connection's count of requests, as watchForHangUps last saw it.
	conns  map[*conn]uint64
	closed bool
}

// Serve accepts connections on listeners until Close.
func Serve(listeners []net.Listener, engine *session.Engine, options Options) *Server {
	s := &Server{engine: engine, listeners: listeners, options: options, conns: map[*conn]uint64{}, closing: make(chan struct{})}
	s.running.Go(s.watchForHangUps)
	for _, listener := range listeners {
		s.running.Go(func() { s.accept(listener) })
	}
	return s
}

func (s *Server) accept(listener net.Listener) {
	failures := warnings.Log{Logger: s.options.Logger}
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Most likely there are no file descriptors left, until a connection ends.
			failures.Warn("could not accept connection", err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		s.start(newConn(s, socket))
	}
}

// start serves a connection, or closes it if there is no room.
func (s *Server) start(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || len(s.conns) >= s.options.MaxConnections {
		_ = c.raw.Close()
		return
	}
	s.conns[c] = 0
	s.running.Go(func() {
		defer s.remove(c)
		c.serve()
	})
}

func (s *Server) remove(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
}

// Close stops listening, ends every connection and waits for their transactions to finish or roll back.
func (s *Server) Close() (err error) {
	for _, listener := range s.listeners {
		err = errors.Join(err, listener.Close())
	}
	s.mu.Lock()
	if !s.closed {
		close(s.closing)
	}
	s.closed = true
	for c := range s.conns {
		c.Interrupt(session.ErrShutdown())
		if running := c.session.Load(); running != nil {
			running.Terminate(session.ErrShutdown())
		}
	}
	s.mu.Unlock()
	s.running.Wait()
	return err
}
