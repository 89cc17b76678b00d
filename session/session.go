package session

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Client is the far end of a session.
type Client interface {
	// Describe announces the columns of the rows that follow.
	Describe(Layout)
	// Rows sends the rows of a batch in [from, to). It waits while the client is not reading.
	Rows(layout Layout, batch *vector.Batch, from, to int, format *types.Format) error
	// Complete ends a statement. An empty tag stands for an empty statement.
	Complete(tag string)
	Notice(*pgerr.Error)
	// CopyIn and CopyOut start the transfer of a COPY's data.
	CopyIn(binary bool, columns int) (io.Reader, error)
	CopyOut(binary bool, columns int) io.WriteCloser
	// Interrupt, which any goroutine may call, ends the connection with the given error.
	Interrupt(*pgerr.Error)
}

// Layout is the columns of a result, and the form in which the client wants each.
type Layout struct {
	Fields []bind.Field
	// Binary is nil if all are text.
	Binary []bool
}

// IsBinary reports whether the client wants a column in the binary format.
func (l Layout) IsBinary(column int) bool { return l.Binary != nil && l.Binary[column] }

// Session is one connection's state.
type Session struct {
	// PID and Secret are the key with which a client cancels its statement.
	PID    uint32
	Secret [4]byte

	engine   *Engine
	client   Client
	database *catalog.Database
	login    catalog.OID
	// tempSchema is the name of its temporary schema, which may not exist.
	tempSchema string

	// ctx ends when the current command is cancelled.
	ctx context.Context
	txn *transaction
	// actingAs, if set, stands in for the current role.
	actingAs    catalog.OID
	lastOutlook *outlook
	lastView    *view
	prepared    map[string]*Prepared
	portals     map[string]*portal
	// source is the text that the positions of errors point into.
	source string
	// arguments are those of the statement that is starting.
	arguments arguments
	reported  map[string]string
	// reportedFrom is the state in which reported was last compared.
	reportedFrom  *settings.Values
	sequences     system.SequenceMemory
	random        function.Random
	advisoryLocks system.AdvisoryLocks
	// invoking is held while a function's statements run.
	invoking sync.Mutex
	// exports is set while the transaction has exported a snapshot.
	exports        atomic.Bool
	statementStart time.Time

	// mu guards what running statements and other sessions also use: the fields
	// below, and changes to the maps above.
	mu       sync.Mutex
	settings settingsState
	roles    map[string]catalog.OID
	running  interruptible
	activity guard.Activity
}

// command runs one request of the client. If it fails or panics, so does the transaction.
func (s *Session) command(run func() error) (err error) {
	s.source = ""
	s.setBusy(true)
	defer func() {
		if r := recover(); r != nil {
			err = pgerr.Recovered(r)
		}
		if err != nil {
			err = s.locate(err)
			s.Fail()
		}
		s.setBusy(false)
	}()
	return run()
}

// locate returns err as the client gets it: with the reason for a cancellation,
// and with its position counted in characters.
func (s *Session) locate(err error) *pgerr.Error {
	e := pgerr.From(err)
	if cause := context.Cause(s.ctx); cause != nil && e.Code == pgerr.QueryCanceled {
		return pgerr.From(cause)
	}
	if e.Offset > len(s.source)+1 {
		e.Offset = 0
	} else if e.Offset > 0 {
		e.Offset = utf8.RuneCountInString(s.source[:e.Offset-1]) + 1
	}
	return e
}

// timed is limitTime for a statement that runs, which it also counts and, if slow, logs.
func (s *Session) timed(st *statement) (finish func()) {
	started, stop := time.Now(), s.limitTime()
	return func() {
		stop()
		took := time.Since(started)
		metrics.StatementSeconds.Observe(took.Seconds())
		if slow := s.values().SlowStatement; slow >= 0 && took >= slow {
			// Other statements may hold a password.
			text := parse.Kind(st.Node)
			if innerQuery(st.Node) != nil || st.Node.GetCopyStmt() != nil {
				text = st.Text()
			}
			s.engine.options.Logger.Info("slow statement", "pid", s.PID, "database", s.database.Name, "duration", took, "statement", text)
		}
	}
}

// Close rolls back what is unfinished, and drops the session's temporary objects.
func (s *Session) Close() {
	s.rollback()
	s.closePortals(func(*portal) bool { return true })
	s.advisoryLocks.ReleaseAll()
	if err := s.engine.dropTempSchema(s.engine.store.Catalog().Schema(s.database.OID, s.tempSchema)); err != nil {
		s.engine.options.Logger.Warn("could not drop temporary tables", "pid", s.PID, "error", err)
	}
	s.engine.mu.Lock()
	metrics.Sessions.Dec()
	delete(s.engine.sessions, s.PID)
	s.engine.mu.Unlock()
}

// notify sends a notice or a warning, unless client_min_messages holds it back.
func (s *Session) notify(severity string, message *pgerr.Error) {
	level := func(name string) int { return slices.Index(settings.MessageLevels, strings.ToLower(name)) }
	if level(severity) >= level(s.values().Get("client_min_messages")) {
		message.Severity, message.Offset = severity, 0
		s.client.Notice(message)
	}
}

// noteActivity records what pg_stat_activity shows of a statement that starts.
func (s *Session) noteActivity(query string) {
	s.statementStart, s.lastView = time.Now(), nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activity.State, s.activity.Query, s.activity.QueryStart = "active", query, s.statementStart
	s.activity.StateChange = s.activity.QueryStart
}

// Ready notes that the session waits for its client, and returns the protocol's
// letter for the state of its transaction.
func (s *Session) Ready() byte {
	state, letter := "idle", byte('I')
	switch {
	case s.txn == nil:
	case s.txn.failed:
		state, letter = "idle in transaction (aborted)", 'E'
	default:
		state, letter = "idle in transaction", 'T'
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activity.State, s.activity.StateChange = state, time.Now()
	return letter
}
