package console

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// editor is the session of the Query page. It lasts from one statement to the next, with its transaction and its settings.
type editor struct {
	// busy is held while a statement runs.
	busy sync.Mutex
	conn atomic.Pointer[pgconn.PgConn]
}

func (e *editor) closeIfIdle() {
	if !e.busy.TryLock() {
		return
	}
	defer e.busy.Unlock()
	if conn := e.conn.Load(); conn != nil {
		closeConn(conn)
	}
}

// interrupt cancels the running statement, if there is one.
func (e *editor) interrupt() {
	if conn := e.conn.Load(); conn != nil {
		_ = conn.CancelRequest(context.Background()) // the page sees whether the statement ends
	}
}

func (l *login) cancel(w http.ResponseWriter, _ *http.Request) error {
	l.editor.interrupt()
	return writeJSON(w, struct{}{})
}

// editorConn returns the editor's connection. If that was lost it fails once, since the statement may count on its transaction.
func (l *login) editorConn(ctx context.Context) (*pgconn.PgConn, error) {
	conn := l.editor.conn.Load()
	if conn == nil {
		conn, err := l.connect(ctx, nil)
		l.editor.conn.Store(conn)
		return conn, err
	}
	if conn.IsClosed() {
		l.editor.conn.Store(nil)
		return nil, &failure{
			Message: "The session has ended, with its transaction, settings and temporary tables. Nothing was run.",
			Hint:    "Run again to start a new one.",
		}
	}
	return conn, nil
}

// run sends a script as psql -c does, and answers with a line of JSON for each event.
func (l *login) run(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		SQL string
		// Limited leaves out the rows that a page could not hold.
		Limited bool
	}
	if err := readJSON(w, r, maxRequest, &request); err != nil {
		return err
	}
	if !l.editor.busy.TryLock() {
		return &failure{status: http.StatusConflict, Message: "A statement of this login is still running.", Hint: "Wait for it, or cancel it on the Activity page."}
	}
	defer l.releaseIfEnded()
	defer l.editor.busy.Unlock()
	conn, err := l.editorConn(r.Context())
	if err != nil {
		return err
	}
	// A page that has gone cancels its statement, and keeps its session.
	interrupted := make(chan struct{})
	stop := context.AfterFunc(r.Context(), func() {
		defer close(interrupted)
		l.editor.interrupt()
	})
	events := &eventStream{w: w, limited: request.Limited}
	events.send(event{PID: conn.PID()})
	if err := events.relay(conn, request.SQL); err != nil {
		closeConn(conn)
		l.editor.conn.Store(nil)
		events.send(event{Error: failureOf(err)})
	}
	if !stop() {
		<-interrupted // or it could strike the next statement
	}
	return nil
}
