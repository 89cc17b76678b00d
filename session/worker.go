package session

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Worker is a session without a client, for work that the server does by itself. It shows in
// pg_stat_activity, and can be cancelled or terminated there. It belongs to one goroutine.
//
// Stored settings do not apply, since one such as default_transaction_read_only must not stop it.
type Worker struct {
	session *Session
	ctx     context.Context
	end     context.CancelCauseFunc
}

// WorkerSpec says what a worker does, where and as whom.
type WorkerSpec struct {
	// Kind is its backend_type in pg_stat_activity.
	Kind           string
	Database, Role catalog.OID
	// Settings are pairs of a name and a value. They are the server's, so the role needs no privilege for them.
	Settings [][2]string
}

// NewWorker starts a worker, whose work stops when ctx ends. The caller closes it before the engine.
func (e *Engine) NewWorker(ctx context.Context, spec WorkerSpec) (*Worker, error) {
	database := catalog.Get[*catalog.Database](e.store.Catalog(), spec.Database)
	if database == nil {
		return nil, pgerr.New(pgerr.InvalidCatalogName, "database with OID %d does not exist", spec.Database)
	}
	w := &Worker{}
	w.ctx, w.end = context.WithCancelCause(ctx)
	w.session = e.newSession(workerClient{end: w.end}, database, spec.Role)
	w.session.activity.row = guard.Activity{Worker: spec.Kind, State: "idle", Connected: time.Now()}
	var given []catalog.Setting
	for _, pair := range spec.Settings {
		given = append(given, catalog.Setting{Name: pair[0], Value: pair[1]})
	}
	if err := w.session.settings.Start(e.store.Catalog(), given, nil, w.session.notices.warn); err != nil {
		w.session.backend.Account.Close()
		w.end(err)
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.add(w.session)
	return w, nil
}

// Context ends when the worker is to stop: with the one that it was given, or by pg_terminate_backend.
func (w *Worker) Context() context.Context { return w.ctx }

// PID returns the number by which the worker is known.
func (w *Worker) PID() uint32 { return w.session.PID() }

// Transact gives run a frame in a new transaction, which commits unless run fails.
// pg_stat_activity shows the description as its query.
func (w *Worker) Transact(description string, run func(*frame.Frame) error) error {
	s := w.session
	s.activity.startQuery(description)
	defer s.Ready()
	return s.inTransaction(w.ctx, func(f *frame.Frame) error {
		s.transactions.configure()
		if err := run(f); err != nil {
			return err
		}
		return s.transactions.commit(f)
	})
}

// Close ends the worker.
func (w *Worker) Close() {
	w.end(nil)
	w.session.Close()
}

// workerClient passes a termination on to its worker.
type workerClient struct {
	noClient
	end context.CancelCauseFunc
}

func (c workerClient) Interrupt(reason *pgerr.Error) { c.end(reason) }

// Store returns the store that the engine serves.
func (e *Engine) Store() *storage.Store { return e.store }

// Subscriptions returns the board from which sessions read their status.
func (e *Engine) Subscriptions() *guard.SubscriptionBoard { return &e.server.Subscriptions }
