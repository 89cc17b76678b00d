// Package session takes a connection's statements through the engine's stages,
// and holds what lasts between them: settings, the transaction, prepared
// statements and portals. It knows nothing of the protocol's bytes.
//
// A Session belongs to one goroutine, except for Cancel and Terminate. Running
// statements see it through an immutable view.
//
// This package is part of the engine's inside and has no stable API.
package session

import (
	"context"
	"crypto/subtle"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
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
	options    Options
	store      *storage.Store
	memory     *memory.Budget
	statements *statementCache
	listings   listings
	viewPlans  viewPlans
	defaults   *settings.Values
	started    time.Time

	mu       sync.Mutex
	sessions map[uint32]*Session
	exported map[string]exportedSnapshot
	lastPID  uint32
}

// NewEngine returns an engine over an open store, from which it removes the
// temporary tables of an earlier run.
func NewEngine(store *storage.Store, options Options) (*Engine, error) {
	e := &Engine{
		options: options, store: store, memory: memory.NewBudget(options.StatementMemory),
		defaults: settings.Defaults(), started: time.Now(), sessions: map[uint32]*Session{}, exported: map[string]exportedSnapshot{},
	}
	e.listings.byName = map[string]listing{}
	var err error
	initial := map[string]string{
		"gpgo.segments": strconv.Itoa(options.Segments), "gpgo.memory_limit": strconv.FormatInt(options.MemoryLimit, 10),
		"max_connections": strconv.Itoa(options.MaxSessions),
	}
	maps.Copy(initial, options.Listener)
	if options.SlowStatement > 0 {
		initial[settings.LogSlow] = strconv.FormatInt(options.SlowStatement.Milliseconds(), 10)
	}
	for name, value := range initial {
		if e.defaults, err = e.defaults.With(name, value); err != nil {
			return nil, err
		}
	}
	if err := e.dropAbandonedTempSchemas(); err != nil {
		return nil, err
	}
	if err := e.setFirstPassword(); err != nil {
		return nil, err
	}
	e.statements, err = newStatementCache(options.StatementMemory / 32)
	return e, err
}

// Close frees the engine, whose sessions must all be closed.
func (e *Engine) Close() error {
	e.statements.close()
	return nil
}

func (e *Engine) setFirstPassword() error {
	role := catalog.Clone(catalog.Get[*catalog.Role](e.store.Catalog(), catalog.BootstrapRole))
	if given := e.options.Password; given == "" || given == role.Password || password.Matches(role.Password, given) {
		return nil
	}
	if role.Password != "" {
		e.options.Logger.Warn("replacing the stored password by the one given at start", "role", role.Name)
	}
	return e.inOwnTransaction(func(ctx context.Context, txn *storage.Txn) (err error) {
		if role.Password, err = password.Verifier(e.options.Password); err != nil {
			return err
		}
		return txn.Put(ctx, role)
	})
}

// HasPasswords reports whether any role could connect from beyond loopback.
func (e *Engine) HasPasswords() bool {
	return slices.ContainsFunc(catalog.All[*catalog.Role](e.store.Catalog()), func(r *catalog.Role) bool { return r.Login && r.Password != "" })
}

// MemoryReserved returns the bytes that running statements hold.
func (e *Engine) MemoryReserved() int64 { return e.memory.Used() }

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
