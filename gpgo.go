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
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/replication"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/archive"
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
	// Password, if set, becomes the password of the superuser postgres. A role without
	// one admits only root and the operating-system user that runs the server.
	Password string
	// TLS, if set, is offered to every client over TCP. Without it, a server that listens
	// beyond loopback makes a certificate of its own, and keeps it in Dir.
	TLS *tls.Config
	// AllowPlaintext admits clients from beyond loopback without TLS.
	AllowPlaintext bool
	// SocketDirs are the directories that get a Unix socket. If it is nil, they are those of
	// /var/run/postgresql and /tmp that can take one; if it is empty and not nil, there is none.
	SocketDirs []string
	// Metrics, if set, is the address on which to serve /metrics and /health, such as 127.0.0.1:9187.
	Metrics string
	// HTTP, if set, is the address of the server's HTTP interface, such as 127.0.0.1:8080. It has /metrics and /health too.
	HTTP string
	// Archive, if set, is the folder or the s3:// URL that gets backups and every commit, for gpgo restore.
	Archive string
	// ArchiveRetention is how far back the archive reaches; the default is a week, and a negative one keeps all.
	ArchiveRetention time.Duration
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
	address     *net.TCPAddr
	httpAddress *net.TCPAddr
	socketDirs  []string
	fingerprint string
	password    string
	close       func() error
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
	// The addresses are taken first, so that one in use stops the start before any work.
	listeners, err := listen(config, &undo)
	if err != nil {
		return nil, err
	}
	if config.Dir == "" {
		if config.Dir, err = os.MkdirTemp("", "gpgo-"); err != nil {
			return nil, err
		}
		undo = append(undo, func() error { return os.RemoveAll(config.Dir) })
	}
	engine, err := open(config, listeners, &undo)
	if err != nil {
		return nil, err
	}
	server := &Server{address: listeners.address(), socketDirs: listeners.socketDirs(), password: config.Password}
	if err := server.serve(config, listeners, engine, &undo); err != nil {
		return nil, err
	}
	server.close = sync.OnceValue(undo.run)
	return server, nil
}

// cleanup is steps that run last to first.
type cleanup []func() error

func (c cleanup) run() (err error) {
	for i := range c {
		err = errors.Join(err, c[len(c)-1-i]())
	}
	return err
}

func open(config Config, listeners *listeners, undo *cleanup) (*session.Engine, error) {
	dir := config.Dir
	split := memory.Split(config.MemoryLimit)
	options := storage.Options{Segments: config.Segments, Memory: split.Storage, Logger: config.Logger}
	if err := setArchive(&options, config); err != nil {
		return nil, err
	}
	store, err := storage.Open(dir, options)
	if err != nil {
		return nil, err
	}
	*undo = append(*undo, store.Close)
	if options.Archive != nil {
		*undo = append(*undo, metrics.ArchiveLag.Track(func() float64 { return store.ArchiveStatus().Lag.Seconds() }))
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		config.Logger.Warn("could not make the data directory private", "error", err)
	}
	engine, err := session.NewEngine(store, session.Options{
		Segments: config.Segments, StatementMemory: split.Statements, MemoryLimit: config.MemoryLimit, MaxSessions: config.MaxConnections,
		Password: config.Password, SlowStatement: config.LogSlowerThan, Logger: config.Logger,
		Listener: listeners.settings(config),
	})
	if err != nil {
		return nil, err
	}
	*undo = append(*undo, engine.Close, metrics.StatementMemory.Track(func() float64 { return float64(engine.MemoryReserved()) }),
		metrics.PublishLag.Track(engine.Publisher().LagSeconds), metrics.PublishFailing.Track(engine.Publisher().Failing))
	*undo = append(*undo, replication.Start(engine, config.Logger))
	return engine, nil
}

const defaultRetention = 7 * 24 * time.Hour

func setArchive(options *storage.Options, config Config) (err error) {
	if config.Archive == "" {
		return nil
	}
	options.Retention = max(cmp.Or(config.ArchiveRetention, defaultRetention), 0)
	options.Archive, err = archive.OpenToWrite(config.Archive, config.Dir)
	return err
}

// Addr returns the address on which the server listens.
func (s *Server) Addr() *net.TCPAddr { return s.address }

// HTTPAddr returns the address of the HTTP interface, or nil if there is none.
func (s *Server) HTTPAddr() *net.TCPAddr { return s.httpAddress }

// SocketDirs returns the directories in which the server has a Unix socket.
func (s *Server) SocketDirs() []string { return slices.Clone(s.socketDirs) }

// Fingerprint returns the SHA-256 fingerprint of the server's own certificate, or "" if it uses none.
func (s *Server) Fingerprint() string { return s.fingerprint }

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
