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
	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/errlog"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/logdb"
	"github.com/gpgo/gpgo/storage/sequence"
	"github.com/gpgo/gpgo/storage/spill"
	"github.com/gpgo/gpgo/storage/table"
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

	// Archive, if set, is given backups and all commits. Each moment stays in it for Retention, or for ever if that is zero.
	Archive   *archive.Archive
	Retention time.Duration

	// Only tests set these.
	limits         table.Limits
	viewBatchBytes int64 // of a view's state, above which it is written before its commit
	noBackground   bool
	now            func() time.Time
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
	o.viewBatchBytes = cmp.Or(o.viewBatchBytes, min(o.Memory/40, 16<<20))

	l := &o.limits
	l.FileRows = cmp.Or(l.FileRows, 1<<17)
	l.IndexedRows = cmp.Or(l.IndexedRows, 1<<10)
	l.BulkRows = cmp.Or(l.BulkRows, 1<<12)
	l.TailRows = cmp.Or(l.TailRows, 1<<15)
	l.TailBytes = min(o.Memory/20, 256<<20)
	l.BufferBytes = min(o.Memory/5, 512<<20)
	// A load fills a memtable for each segment, while each core writes another.
	memtables := int64(o.Segments + runtime.GOMAXPROCS(0))
	l.FileBytes = min(max(l.BufferBytes/memtables, 1<<20), 64<<20)
}

// cacheBytes is the memory that is left for the cache. The last tenth is for the commit log and views.
func (o *Options) cacheBytes() int64 {
	return o.Memory/100*90 - o.limits.TailBytes - o.limits.BufferBytes
}

// Store is an open data directory. Any goroutine may use it.
type Store struct {
	Options
	dir        datadir.Dir
	dirLock    *datadir.Lock
	db         *logdb.DB
	space      *table.Space
	viewStates *viewstate.Keeper
	sequences  sequence.Keeper
	spillDir   *spill.Dir
	locks      lock.Manager
	warnings   warnings.Log
	// logDoubt is damage to the log's end that start-up found, and that may be harmless.
	logDoubt error

	lastOID, lastRowID atomic.Int64
	// declaringKeys counts the open transactions that have made an index or a constraint.
	declaringKeys atomic.Int64

	// commitMu puts commits in order. It is not held while they wait for the disk.
	commitMu  sync.Mutex
	applied   atomic.Pointer[state] // the newest commit in the log, perhaps not synced
	published atomic.Pointer[state] // the newest that is durable
	pins      pins
	tables    sync.Map // of *sharedTable, by storage OID

	background background
	// archiver is nil without an archive.
	archiver *archiver
	// identityMu is held while the directory may be given its identity.
	identityMu sync.Mutex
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
	s.spillDir, err = spill.OpenDir(s.FS, s.dir.Join(datadir.Spill))
	if err != nil {
		return nil, err
	}
	if err := s.setOrphansAside(); err != nil {
		return nil, err
	}
	if err := s.recoverViewState(); err != nil {
		return nil, err
	}
	if err := s.startArchiver(); err != nil {
		return nil, err
	}
	s.startBackground()
	return s, nil
}

func newStore(path string, options Options) *Store {
	options.setDefaults()
	s := &Store{Options: options, dir: datadir.Dir{FS: options.FS, Path: path}}
	s.background.opened = time.Now()
	s.warnings.Logger = options.Logger
	return s
}

// load locks the directory and reads its commit log. Unless it is for writing,
// it changes nothing.
func (s *Store) load(writable bool) (err error) {
	s.dirLock, err = s.dir.Lock(writable)
	if err != nil {
		return err
	}
	columnCache, err := cache.New(s.cacheBytes())
	if err != nil {
		return err
	}
	s.space = table.NewSpace(table.Config{
		Limits:   s.limits,
		Dir:      s.dir,
		Cache:    columnCache,
		Warnings: &s.warnings,
		Segments: s.Segments,
		Horizon:  s.horizon,
	})
	fresh, err := s.dir.Inspect()
	if err != nil {
		return err
	}
	if fresh {
		return s.initialize()
	}
	s.space.ReadOnly = !writable
	if err := s.recover(); err != nil || !writable {
		return err
	}
	return s.reopenLog()
}

// Close waits for the background work and closes the directory. All transactions must have ended.
func (s *Store) Close() error {
	s.stopBackground()
	s.sequences.Close(s.Catalog())
	s.stopArchiver()
	s.removeObsolete()
	s.markCommitted()
	return s.release()
}

// release frees whatever load has taken, even if that failed.
func (s *Store) release() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.space != nil {
		s.space.Close()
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

// ErrorLogs returns the rows that LOG ERRORS has set aside.
func (s *Store) ErrorLogs() errlog.Dir { return errlog.Dir(s.dir.Join(datadir.ErrorLogs)) }

// Locks returns the store's lock manager, for locks that outlive transactions.
func (s *Store) Locks() *lock.Manager { return &s.locks }

// BlockingPIDs returns the sessions that a session is waiting for.
func (s *Store) BlockingPIDs(pid uint32) []uint32 { return s.locks.Blockers(pid) }

// fatal stops everything, since the log's state is unknown.
func (s *Store) fatal(err error) {
	s.Fatal(err)
	panic("storage: Options.Fatal returned")
}

func (s *Store) warnIf(message string, err error) { s.warnings.Warn(message, err) }
