package session

import (
	"context"
	"io"

	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/plpgsql"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/usage"
)

// Client is the far end of a session. A method that takes a context waits for the client only until that ends.
type Client interface {
	// Describe announces the columns of the rows that follow.
	Describe(RowDescription)
	// Rows sends the rows of a batch in [from, to). It waits while the client is not reading.
	Rows(ctx context.Context, description RowDescription, batch *vector.Batch, from, to int, format *types.Format) error
	// Complete ends a statement. An empty tag stands for an empty statement.
	Complete(tag string)
	Notice(*pgerr.Error)
	// Flush sends what is buffered.
	Flush(context.Context) error
	// CopyIn and CopyOut start the transfer of a COPY's data.
	CopyIn(ctx context.Context, binary bool, columns int) (io.Reader, error)
	CopyOut(ctx context.Context, binary bool, columns int) io.WriteCloser
	// IsAwaited, which any goroutine may call, reports whether the session waits for the client to send or to read.
	IsAwaited() bool
	// Interrupt, which any goroutine may call, ends the connection with the given error.
	Interrupt(*pgerr.Error)
}

// RowDescription is the columns of a result, and the form in which the client wants each.
type RowDescription struct {
	Fields []bind.Field
	// Binary is nil if all are text.
	Binary []bool
}

// IsBinary reports whether the client wants a column in the binary format.
func (d RowDescription) IsBinary(column int) bool { return d.Binary != nil && d.Binary[column] }

// Session is what lasts between one connection's statements. Its exported methods are the client's commands.
type Session struct {
	// Secret and PID are the key with which a client cancels its statement.
	Secret [4]byte

	engine   *Engine
	client   Client
	backend  frame.Backend
	settings *settings.State

	transactions transactionManager
	prepared     preparedStatements
	portals      portals
	interrupts   interrupts
	activity     activity
	notices      notices
	// tally counts the work in the session's database.
	tally *usage.Tally

	// reported is the settings as the client was last told of them, or nil.
	reported *settings.Values
}

// newSession returns a session whose settings are yet to start, and which the engine does not know of.
func (e *Engine) newSession(client Client, database *catalog.Database, login catalog.OID) *Session {
	s := &Session{engine: e, client: client, settings: settings.NewState(e.defaults, login)}
	s.backend = frame.Backend{Server: e.server, Host: host{s}, Database: database, Login: login, Settings: s.settings}
	s.backend.PLpgSQL = plpgsql.NewInterpreter()
	s.backend.Notifications = e.hub.NewEndpoint(database.OID, login)
	s.backend.Account = e.server.Pool.NewAccount(s.stall)
	s.tally = e.store.Usage().Of(&database.Header)
	s.notices = notices{client: client, settings: s.settings}
	s.portals = portals{backend: &s.backend, interrupts: &s.interrupts, byName: map[string]*portal{}}
	s.prepared = preparedStatements{backend: &s.backend, portals: &s.portals, byName: map[string]*Prepared{}}
	s.transactions = transactionManager{
		backend:   &s.backend,
		settings:  s.settings,
		portals:   &s.portals,
		activity:  &s.activity,
		tally:     s.tally,
		notices:   s.notices,
		snapshots: &e.snapshots,
		terminate: s.Terminate,
	}
	return s
}

// stall says what the session waits for. Any goroutine may call it.
func (s *Session) stall() admission.Stall {
	switch {
	case len(s.engine.store.BlockingPIDs(s.PID())) > 0:
		return admission.OnLock
	case s.client.IsAwaited():
		return admission.OnClient
	}
	return admission.NoStall
}

// PID returns the number by which the session is known.
func (s *Session) PID() uint32 { return s.backend.PID }

// command runs one request of the client. If it fails or panics, so does the transaction.
func (s *Session) command(run func(context.Context) error) (err error) {
	ctx := s.interrupts.beginCommand()
	s.backend.Account.BeginCommand()
	defer func() {
		if r := recover(); r != nil {
			err = pgerr.Recovered(r)
		}
		if err != nil {
			err = withCancelReason(ctx, err)
			if pgerr.Is(err, pgerr.DeadlockDetected) {
				s.tally.Add(usage.Deadlocks, 1)
			}
			s.Fail()
		}
		s.backend.Account.EndStatement()
		s.interrupts.endCommand()
	}()
	return run(ctx)
}

// newFrame returns a frame in the open transaction, for a statement of the given text. The caller must defer its Finish.
func (s *Session) newFrame(ctx context.Context, source string) *frame.Frame {
	txn := s.transactions.current
	// A transaction's first statement starts with it, so that now() is its statement_timestamp().
	started := s.activity.queryStart()
	if started.Before(txn.Start) {
		started = txn.Start
	}
	return s.backend.NewFrame(ctx, &txn.Transaction, source, started)
}

// Fail aborts the transaction after an error. A block stays open, without its locks, until the client ends it.
func (s *Session) Fail() { s.transactions.fail() }

// Ready notes that the session waits for its client, and returns the protocol's letter for the state of its transaction.
func (s *Session) Ready() byte {
	s.backend.Account.EndCommand()
	s.backend.Running.Plan.Store(nil) // a worker's, which no record has taken
	switch txn := s.transactions.current; {
	case txn == nil:
		s.activity.setState("idle")
		return 'I'
	case txn.Failed:
		s.activity.setState("idle in transaction (aborted)")
		return 'E'
	default:
		s.activity.setState("idle in transaction")
		return 'T'
	}
}

// Close rolls back what is unfinished, and drops the session's temporary objects.
func (s *Session) Close() {
	s.transactions.rollback()
	s.portals.closeIf(func(string, *portal) bool { return true })
	s.prepared.closeNamed()
	s.prepared.close("")
	s.backend.Account.Close()
	s.backend.Notifications.Close()
	s.backend.Remotes.Close()
	s.backend.AdvisoryLocks.ReleaseAll()
	if schema := s.engine.store.Catalog().Schema(s.backend.Database.OID, s.backend.TempSchema); schema != nil {
		if err := s.engine.dropTempSchema(schema); err != nil {
			s.engine.options.Logger.Warn("could not drop temporary tables", "pid", s.PID(), "error", err)
		}
	}
	s.engine.unregister(s)
}

// notices sends a client its notices and warnings, unless client_min_messages holds them back.
type notices struct {
	client   Client
	settings *settings.State
}

func (n notices) send(severity string, message *pgerr.Error) {
	if n.settings.Current().Shows(severity) {
		n.client.Notice(message.AsNotice(severity))
	}
}

func (n notices) warn(err error) { n.send("WARNING", pgerr.From(err)) }
