// Package gpgo starts a gpgo server inside a Go program or test. Connect to it
// with any PostgreSQL driver.
//
// It is the only Go API that gpgo offers; every other package of the module is
// the engine's inside.
package gpgo

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/wire"
)

// Config configures a server. The zero Config gives one on a temporary directory
// and a free port of the loopback interface.
type Config struct {
	// Dir is the data directory, which is created if it is missing. If Dir is empty,
	// the server works in a temporary directory that Close removes.
	Dir string
	// Listen is the address to listen on; the default is 127.0.0.1.
	Listen string
	// Port is the TCP port; 0 picks a free one.
	Port int
	// Segments is the number of segments; the default is one for each core, and at least two.
	Segments int
	// MemoryLimit is the bytes that the server may use; the default is DefaultMemoryLimit.
	MemoryLimit int64
	// MaxConnections limits the sessions that are open at once; the default is 500.
	MaxConnections int
	// Password, if set, becomes the password of the superuser postgres.
	Password string
	// TLS, if set, is offered to every client, and required of those beyond loopback.
	TLS *tls.Config
	// LogSlowerThan, if positive, logs the statements that take at least so long.
	LogSlowerThan time.Duration
	// Logger gets the server's log; by default nothing is logged.
	Logger *slog.Logger
}

// The bounds of a Config.
const (
	MaxSegments    = 256
	MinMemoryLimit = 64 << 20
)

// DefaultMemoryLimit returns half of the machine's or the container's memory.
func DefaultMemoryLimit() int64 { return max(memory.Available()/2, MinMemoryLimit) }

// Server is a running server.
type Server struct {
	address  *net.TCPAddr
	password string
	close    func() error
}

// Start opens the data directory and listens. The server is ready when it returns.
func Start(config Config) (_ *Server, err error) {
	config.Segments = cmp.Or(config.Segments, min(max(runtime.GOMAXPROCS(0), 2), MaxSegments))
	config.MemoryLimit = cmp.Or(config.MemoryLimit, DefaultMemoryLimit())
	config.MaxConnections = cmp.Or(config.MaxConnections, 500)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	switch {
	case config.Segments < 1 || config.Segments > MaxSegments:
		return nil, fmt.Errorf("the number of segments must be between 1 and %d", MaxSegments)
	case config.MemoryLimit < MinMemoryLimit:
		return nil, fmt.Errorf("the memory limit must be at least %d MB", MinMemoryLimit>>20)
	case config.MaxConnections < 1:
		return nil, errors.New("the number of connections must be at least 1")
	}
	var undo cleanup
	defer func() {
		if err != nil {
			_ = undo.run() // the first failure is the one to report
		}
	}()
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(config.Listen, "127.0.0.1"), strconv.Itoa(config.Port)))
	if err != nil {
		return nil, err
	}
	undo = append(undo, listener.Close)
	address := listener.Addr().(*net.TCPAddr)
	engine, err := open(config, address, &undo)
	if err != nil {
		return nil, err
	}
	if !address.IP.IsLoopback() && !engine.HasPasswords() {
		return nil, fmt.Errorf("cannot listen on %s: beyond loopback a password is needed, and no role has one", config.Listen)
	}
	server := wire.Serve(listener, engine, wire.Options{
		TLS: config.TLS, MaxConnections: 2*config.MaxConnections + 10, MaxMessage: int(min(config.MemoryLimit/4, vector.MaxBytes)), Logger: config.Logger,
	})
	undo = append(undo[1:], server.Close) // which takes over the listener
	return &Server{address: address, password: config.Password, close: sync.OnceValue(undo.run)}, nil
}

// cleanup is steps that run last to first.
type cleanup []func() error

func (c cleanup) run() (err error) {
	for i := range c {
		err = errors.Join(err, c[len(c)-1-i]())
	}
	return err
}

func open(config Config, address *net.TCPAddr, undo *cleanup) (_ *session.Engine, err error) {
	dir := config.Dir
	if dir == "" {
		if dir, err = os.MkdirTemp("", "gpgo-"); err != nil {
			return nil, err
		}
		*undo = append(*undo, func() error { return os.RemoveAll(dir) })
	}
	split := memory.Split(config.MemoryLimit)
	store, err := storage.Open(dir, storage.Options{Segments: config.Segments, Memory: split.Storage, Logger: config.Logger})
	if err != nil {
		return nil, err
	}
	*undo = append(*undo, store.Close)
	if err := os.Chmod(dir, 0o700); err != nil {
		config.Logger.Warn("could not make the data directory private", "error", err)
	}
	engine, err := session.NewEngine(store, session.Options{
		Segments: config.Segments, StatementMemory: split.Statements, MemoryLimit: config.MemoryLimit, MaxSessions: config.MaxConnections,
		Password: config.Password, SlowStatement: config.LogSlowerThan, Logger: config.Logger,
		Listener: map[string]string{"listen_addresses": address.IP.String(), "port": strconv.Itoa(address.Port), "ssl": strconv.FormatBool(config.TLS != nil)},
	})
	if err != nil {
		return nil, err
	}
	*undo = append(*undo, engine.Close, metrics.TrackMemory(engine.MemoryReserved))
	return engine, nil
}

// Addr returns the address on which the server listens.
func (s *Server) Addr() *net.TCPAddr { return s.address }

// URL returns the connection string for the superuser and the database postgres.
func (s *Server) URL() string {
	address := *s.address
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	u := url.URL{Scheme: "postgres", User: url.User("postgres"), Host: address.String(), Path: "postgres"}
	if s.password != "" {
		u.User = url.UserPassword("postgres", s.password)
	}
	return u.String()
}

// Close ends all connections, rolls back their open transactions and closes the data directory.
func (s *Server) Close() error { return s.close() }
