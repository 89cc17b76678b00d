package storage

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/internal/warnings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/logdb"
	"github.com/gpgo/gpgo/storage/sequence"
	"github.com/gpgo/gpgo/storage/spill"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// Options configures a Store. Every field has a default.
type Options struct {
	Segments int
	// Memory is the bytes for the cache, the tails, unwritten rows and the commit log.
	Memory int64
	FS     vfs.FS
	Logger *slog.Logger
	// Fatal is called when the commit log fails, so that nobody can tell whether a
	// commit is durable. It must not return. The default exits the process.
	Fatal func(error)

	limits       limits // tests make them small
	manualUpkeep bool
	now          func() time.Time
}

// limits are the sizes at which rows move from one form to another.
type limits struct {
	fileRows int // the most in a file
	bulkRows int // a commit of this many writes files, and a part of the tail is full
	tailRows int // the tail is flushed

	fileBytes, tailBytes, bufferBytes, stateBytes int64
}

func (o *Options) setDefaults() {
	o.Segments = cmp.Or(o.Segments, 1)
	o.Memory = cmp.Or(o.Memory, 1<<30)
	o.FS = cmp.Or(o.FS, vfs.Default)
	o.Logger = cmp.Or(o.Logger, slog.Default())
	if o.Fatal == nil {
		o.Fatal = func(err error) {
			o.Logger.Error("stopping, because the commit log failed", "error", err)
			os.Exit(1)
		}
	}
	if o.now == nil {
		o.now = time.Now
	}
	l := &o.limits
	l.fileRows, l.bulkRows, l.tailRows = cmp.Or(l.fileRows, 1<<17), cmp.Or(l.bulkRows, 1<<12), cmp.Or(l.tailRows, 1<<15)
	l.tailBytes, l.bufferBytes = min(o.Memory/20, 256<<20), min(o.Memory/5, 512<<20)
	l.stateBytes = cmp.Or(l.stateBytes, min(o.Memory/40, 16<<20))
	l.fileBytes = min(max(l.bufferBytes/int64(o.Segments+runtime.GOMAXPROCS(0)), 1<<20), 64<<20)
}

// Store is an open data directory. Any goroutine may use it.
type Store struct {
	Options
	dir        datadir.Dir
	dirLock    *datadir.Lock
	db         *logdb.DB
	viewStates *viewstate.Keeper
	cache      *cache.Cache
	spillDir   *spill.Dir
	locks      lock.Manager
	warnings   warnings.Log
	// logDoubt is damage to the log's end that start-up found, and that may be harmless.
	logDoubt error

	lastOID, lastRowID, lastPart atomic.Int64

	commitMu  sync.Mutex
	applied   atomic.Pointer[state] // the newest commit in the log, perhaps not synced
	published atomic.Pointer[state] // the newest that is durable
	pins      pins
	tables    sync.Map // of *sharedTable, by storage OID
	sequences sequence.Keeper

	buffered atomic.Int64  // bytes of uncommitted rows in memory
	encoders chan struct{} // a token for each file being written

	upkeep upkeep
}

// state is the database after one commit.
type state struct {
	commit  uint64
	catalog *catalog.Catalog
	layouts map[catalog.OID]*layout // by storage OID; an empty table may have none
	record  *commitRecord
}

// Open opens a data directory, first creating it if it is missing or empty.
func Open(path string, options Options) (_ *Store, err error) {
	s := newStore(path, options)
	defer func() {
		if err != nil {
			err = errors.Join(err, s.release())
		}
	}()
	if err := s.load(true); err != nil {
		return nil, err
	}
	s.sequences.Log = s.db
	if s.spillDir, err = spill.OpenDir(s.FS, s.dir.Join(datadir.Spill)); err != nil {
		return nil, err
	}
	if err := s.setOrphansAside(); err != nil {
		return nil, err
	}
	if err := s.recoverViewState(); err != nil {
		return nil, err
	}
	s.startUpkeep()
	return s, nil
}

func newStore(path string, options Options) *Store {
	options.setDefaults()
	s := &Store{Options: options, dir: datadir.Dir{FS: options.FS, Path: path}, encoders: make(chan struct{}, runtime.GOMAXPROCS(0))}
	s.upkeep.opened = time.Now()
	s.warnings.Logger = options.Logger
	return s
}

// load locks the directory and reads its commit log. Unless it is for writing,
// it changes nothing.
func (s *Store) load(writable bool) (err error) {
	if s.dirLock, err = s.dir.Lock(writable); err != nil {
		return err
	}
	if s.cache, err = cache.New(s.Memory/100*90 - s.limits.tailBytes - s.limits.bufferBytes); err != nil {
		return err
	}
	fresh, err := s.dir.Inspect()
	if err != nil {
		return err
	}
	if fresh {
		return s.initialize()
	}
	if err := s.recover(); err != nil || !writable {
		return err
	}
	return s.reopenLog()
}

// Close waits for upkeep and closes the directory. All transactions must have ended.
func (s *Store) Close() error {
	s.stopUpkeep()
	s.sequences.Close(s.Catalog())
	s.removeObsolete()
	s.markCommitted()
	return s.release()
}

func (s *Store) release() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.cache != nil {
		s.cache.Close()
	}
	if s.dirLock != nil {
		err = errors.Join(err, s.dirLock.Close())
	}
	return err
}

// Catalog returns the newest committed catalog.
func (s *Store) Catalog() *catalog.Catalog { return s.published.Load().catalog }

// NewOID returns an OID that no committed object has had.
func (s *Store) NewOID() catalog.OID { return catalog.OID(s.lastOID.Add(1)) }

// Path returns the data directory's path.
func (s *Store) Path() string { return s.dir.Path }

// Locks returns the store's lock manager, for locks that outlive transactions.
func (s *Store) Locks() *lock.Manager { return &s.locks }

// BlockingPIDs returns the sessions that a session is waiting for.
func (s *Store) BlockingPIDs(pid uint32) []uint32 { return s.locks.Blockers(pid) }

// fatal stops everything, since the log's state is unknown.
func (s *Store) fatal(err error) {
	s.Fatal(err)
	panic("storage: Options.Fatal returned")
}

// sharedTable is how the writers of one table meet.
type sharedTable struct {
	// layoutMu is read-locked by a commit, from finding the rows that it deletes
	// until it is published, and locked by upkeep to move rows.
	layoutMu sync.RWMutex
	// keyMu makes looking for a unique key and inserting it one step.
	keyMu sync.Mutex
	// lastChange is the newest commit that changed a row.
	lastChange atomic.Uint64

	timeline timeline
	view     atomic.Pointer[viewstate.Info]

	mu      sync.Mutex
	writers []*writeSet
}

func (s *Store) sharedTable(storage catalog.OID) *sharedTable {
	shared, ok := s.tables.Load(storage)
	if !ok {
		shared, _ = s.tables.LoadOrStore(storage, new(sharedTable))
	}
	return shared.(*sharedTable)
}
