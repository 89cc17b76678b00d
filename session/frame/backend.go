package frame

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/lake"
	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/notify"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/source/postgres"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Config describes a Server.
type Config struct {
	Store    *storage.Store
	Segments int
	Logger   *slog.Logger
	// Pool has the memory of all statements.
	Pool      *admission.Pool
	Publisher *lake.Publisher
	// PasswordIsGiven is set if every start of the server sets the first superuser's password.
	PasswordIsGiven bool
}

// Server is what the frames of all sessions share.
type Server struct {
	Config
	Stats         *stats.Collector
	Subscriptions guard.SubscriptionBoard

	started    time.Time
	statements *statementCache
	listings   listingCache
	viewPlans  viewPlanCache
	vacuums    guard.VacuumLog
}

// NewServer returns a server with empty caches. The caller must Close it.
func NewServer(config Config) (*Server, error) {
	statements, err := newStatementCache(config.Pool.Limit() / 32)
	if err != nil {
		return nil, err
	}
	collector := stats.NewCollector(config.Pool.Limit()/32, config.Store, config.Pool.Used)
	return &Server{Config: config, Stats: collector, started: time.Now(), statements: statements}, nil
}

// Close frees the server's caches.
func (s *Server) Close() {
	s.Stats.Close()
	s.statements.close()
}

// Backend is what the frames of one session share.
type Backend struct {
	Server   *Server
	Host     Host
	PID      uint32
	Database *catalog.Database
	// Login is the role that connected.
	Login catalog.OID
	// TempSchema is the name of the session's temporary schema, which may not exist.
	TempSchema string

	PLpgSQL       Interpreter
	Account       *admission.Account
	Settings      *settings.State
	Notifications *notify.Endpoint
	Sequences     system.SequenceMemory
	AdvisoryLocks system.AdvisoryLocks
	Remotes       postgres.Session
	Running       stats.Running

	// Message, if set, is the memory of the large message that the session is handling.
	Message *memory.Reservation

	// keptBytes is the memory of the statements that the session keeps.
	keptBytes   int64
	random      function.Random
	fileNotices noticeQueue
	lastContext atomic.Pointer[sessionContext]
}

// Host is the session around a Backend: its client, transaction block, prepared statements and portals.
type Host interface {
	// RunUtility starts a statement that is not a query, as Frame.Run does.
	RunUtility(f *Frame, st *Statement) (*Result, error)
	// Notice sends the client a message at once.
	Notice(context.Context, *pgerr.Error)
	// NextTransaction is a procedure's COMMIT or ROLLBACK.
	NextTransaction(f *Frame, commit, chain bool) error
	// BeginSubtransaction sets a savepoint, for a frame that has the given settings.
	BeginSubtransaction(*settings.State) Subtransaction
	// AddCursor makes a cursor of a statement that f has started. It closes the result if it fails.
	AddCursor(f *Frame, st *Statement, result *Result, options CursorOptions) (Cursor, error)
	// Cursor finds one by its name.
	Cursor(f *Frame, name string) (Cursor, error)
	// CurrentRow is that of bind.Cursors.
	CurrentRow(cursor string, table *catalog.Table) (int64, error)
	// CatchCancel has the next cancellation call cancel, and spare the client's command, until release is called.
	// That passes on a cancellation that came, unless it has been handled.
	CatchCancel(cancel context.CancelCauseFunc) (release func(handled bool))
	// Await makes a cancellation of the client's command call cancel too, which may be nil.
	// It returns the function that it replaces.
	Await(cancel context.CancelCauseFunc) (previous context.CancelCauseFunc)
	// CursorUses reports whether one of the session's open portals is reading a relation.
	CursorUses(relation catalog.OID) bool
	// Statements lists the session's prepared statements and cursors.
	Statements() []system.Statement
	// ExportSnapshot lets other sessions adopt a snapshot until the transaction ends, and returns its name.
	ExportSnapshot(*storage.Snapshot) string
	// Activities describes all sessions.
	Activities() []guard.Activity
	// Signal cancels a session's statement, or ends that session.
	Signal(pid uint32, terminate bool)
}
