// Package session holds what lasts between a connection's statements: settings, the
// transaction block, prepared statements and portals. It knows nothing of the protocol's
// bytes, and gives each statement a frame.Frame in which to run.
//
// A Session belongs to one goroutine, except for Cancel and Terminate. Its parts have
// locks of their own for what running statements and other sessions read.
//
// This package is part of the engine's inside and has no stable API.
package session

import (
	"crypto/subtle"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gpgo/gpgo/lake"
	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/session/files"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/notify"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Options configure an Engine.
type Options struct {
	Segments int
	// StatementMemory is the part of MemoryLimit that all running statements may reserve together.
	StatementMemory, MemoryLimit int64
	MaxSessions                  int
	// Password, if set, becomes the first superuser's.
	Password string
	// SlowStatement is the initial log_min_duration_statement, if it is positive.
	SlowStatement time.Duration
	Logger        *slog.Logger
	// Listener has the settings that describe how clients reach the server.
	Listener map[string]string
}

// Engine is what the sessions of one server share.
type Engine struct {
	indexer   indexer
	options   Options
	store     *storage.Store
	server    *frame.Server
	defaults  *settings.Values
	snapshots exportedSnapshots
	hub       notify.Hub

	mu       sync.Mutex
	sessions map[uint32]*Session
	// clients counts the sessions that are not workers.
	clients int
	lastPID uint32
}

// NewEngine returns an engine over an open store, from which it removes the
// temporary tables of an earlier run.
func NewEngine(store *storage.Store, options Options) (*Engine, error) {
	e, err := newEngine(store, options)
	if err != nil {
		return nil, err
	}
	if err := e.start(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// newEngine changes nothing in the store.
func newEngine(store *storage.Store, options Options) (*Engine, error) {
	publisher := lake.New(lake.Options{
		Store: store, MemoryLimit: options.MemoryLimit, Logger: options.Logger,
		Access: func(c *catalog.Catalog, owner catalog.OID) *objstore.Access { return files.Access(store, c, owner) },
	})
	server, err := frame.NewServer(frame.Config{
		Publisher:       publisher,
		Store:           store,
		Segments:        options.Segments,
		Logger:          options.Logger,
		Pool:            admission.NewPool(options.StatementMemory, store.Catalog),
		PasswordIsGiven: options.Password != "",
	})
	if err != nil {
		return nil, err
	}
	return &Engine{
		options:   options,
		hub:       notify.Hub{Limit: options.StatementMemory / 8},
		store:     store,
		server:    server,
		defaults:  settings.Defaults(),
		snapshots: exportedSnapshots{byName: map[string]exportedSnapshot{}},
		sessions:  map[uint32]*Session{},
	}, nil
}

func (e *Engine) start() (err error) {
	for name, value := range e.options.settings() {
		if e.defaults, err = e.defaults.With(name, value); err != nil {
			return err
		}
	}
	if err := e.dropAbandonedTempSchemas(); err != nil {
		return err
	}
	if err := e.store.ErrorLogs().RemoveOrphans(e.store.Catalog()); err != nil {
		return err
	}
	if err := e.setFirstPassword(); err != nil {
		return err
	}
	e.indexer.start(e)
	e.Publisher().Start()
	return nil
}

// settings returns the values with which the options replace the settings' defaults.
func (o Options) settings() map[string]string {
	values := map[string]string{
		"gpgo.segments":     strconv.Itoa(o.Segments),
		"gpgo.memory_limit": strconv.FormatInt(o.MemoryLimit, 10),
		"max_connections":   strconv.Itoa(o.MaxSessions),
	}
	maps.Copy(values, o.Listener)
	if o.SlowStatement > 0 {
		values[settings.LogSlow] = strconv.FormatInt(o.SlowStatement.Milliseconds(), 10)
	}
	return values
}

// Close frees the engine, whose sessions must all be closed.
func (e *Engine) Close() error {
	e.Publisher().Close()
	e.indexer.stop()
	e.server.Close()
	return nil
}

// Publisher returns the one that publishes the engine's tables.
func (e *Engine) Publisher() *lake.Publisher { return e.server.Publisher }

// HasPasswords reports whether any role could connect from beyond loopback.
func (e *Engine) HasPasswords() bool {
	roles := catalog.All[*catalog.Role](e.store.Catalog())
	return slices.ContainsFunc(roles, func(r *catalog.Role) bool { return r.Login && r.Password != "" })
}

// MemoryReserved returns the bytes that running statements hold.
func (e *Engine) MemoryReserved() int64 { return e.server.Pool.Used() }

// Role returns the named role, or nil.
func (e *Engine) Role(name string) *catalog.Role {
	return e.store.Catalog().Role(types.Clip(name, types.MaxNameLen))
}

// liveSessions returns the open sessions, oldest first.
func (e *Engine) liveSessions() (all []*Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, pid := range slices.Sorted(maps.Keys(e.sessions)) {
		all = append(all, e.sessions[pid])
	}
	return all
}

func (e *Engine) session(pid uint32) *Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessions[pid]
}

// Cancel stops the running statement of the session that has the given key.
func (e *Engine) Cancel(pid uint32, secret []byte) {
	if s := e.session(pid); s != nil && subtle.ConstantTimeCompare(s.Secret[:], secret) == 1 {
		s.Cancel()
	}
}
