package storage

import (
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/history"
	"github.com/gpgo/gpgo/storage/table"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// state is the database after one commit.
type state struct {
	commit    uint64
	catalog   *catalog.Catalog
	manifests manifests
	positions map[catalog.OID]types.LSN
	record    *commitRecord
}

// manifests are by storage OID, which is a table's own until TRUNCATE or a
// rewrite gives it a new one. An empty table may have none.
type manifests map[catalog.OID]*table.Manifest

var emptyManifest table.Manifest

func (m manifests) of(storage catalog.OID) *table.Manifest {
	if manifest := m[storage]; manifest != nil {
		return manifest
	}
	return &emptyManifest
}

// fileNames lists the data files that the manifests name.
func (m manifests) fileNames() (names []string) {
	for storage, manifest := range m {
		for _, f := range manifest.AllFiles() {
			names = append(names, datadir.FileName(storage, f.ID))
		}
	}
	return names
}

// indexNames lists the index files of those.
func (m manifests) indexNames(fs vfs.FS) (names []string) {
	for _, manifest := range m {
		for _, f := range manifest.Files {
			for _, x := range f.File().Indexes() {
				if x.IsStored() {
					names = append(names, fs.PathBase(x.Path()))
				}
			}
		}
	}
	return names
}

// hasStorage reports whether a catalog still has a table, with the same storage.
func hasStorage(c *catalog.Catalog, def *catalog.Table) bool {
	return tableWithStorage(c, def.OID, def.Storage) != nil
}

// tableWithStorage returns nil if a table is gone, or has other storage.
func tableWithStorage(c *catalog.Catalog, oid, storage catalog.OID) *catalog.Table {
	def := c.Table(oid)
	if def == nil || def.Storage != storage {
		return nil
	}
	return def
}

// sharedTable is what all commits and transactions share of one table's storage.
type sharedTable struct {
	// manifestMu is read-locked by a commit, from finding the rows that it deletes
	// until it is published, and locked by a compaction to move rows.
	manifestMu sync.RWMutex
	// compacting has a token while rows are being moved, so that no two compactions of the table meet.
	compacting chan struct{}
	// keyMu makes looking for a unique key and inserting it one step.
	keyMu sync.Mutex
	// lastChange is the newest commit that changed a row.
	lastChange atomic.Uint64

	timeline history.Timeline               // of a keyed table
	view     atomic.Pointer[viewstate.Info] // of an incremental view

	writersMu sync.Mutex
	writers   []*writeSet
}

func (s *Store) sharedTable(storage catalog.OID) *sharedTable {
	shared, ok := s.tables.Load(storage)
	if !ok {
		shared, _ = s.tables.LoadOrStore(storage, &sharedTable{compacting: make(chan struct{}, 1)})
	}
	return shared.(*sharedTable)
}
