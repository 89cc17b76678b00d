package storage

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/batchrepr"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/disk"
	"github.com/gpgo/gpgo/storage/logdb"
	"github.com/gpgo/gpgo/storage/sequence"
	"github.com/gpgo/gpgo/storage/table"
	"github.com/gpgo/gpgo/storage/viewstate"
)

func (s *Store) logConfig() logdb.Config {
	return logdb.Config{
		FS:         s.FS,
		Path:       s.dir.Join(datadir.Log),
		CacheBytes: s.Memory / 20,
		Logger:     s.Logger,
		Fatal:      s.fatal,
		IsFull:     s.dir.IsFull,
	}
}

// initialize makes an empty directory a data directory.
func (s *Store) initialize() (err error) {
	if err := s.dirLock.Claim(); err != nil {
		return err
	}
	if err := s.dir.BeginInitializing(); err != nil {
		return err
	}
	if s.db, err = logdb.Create(s.logConfig()); err != nil {
		return fmt.Errorf("could not create the commit log: %w", err)
	}
	s.lastOID.Store(int64(catalog.FirstUserOID) - 1)
	s.start(&state{catalog: new(catalog.Catalog)})
	var first change
	for _, o := range catalog.Bootstrap() {
		first.objects = append(first.objects, objectEdit{oid: o.Head().OID, after: o})
	}
	if err := s.commit(&first); err != nil {
		return err
	}
	return s.dir.FinishInitializing()
}

func (s *Store) start(first *state) {
	first.record = new(commitRecord)
	s.applied.Store(first)
	s.published.Store(first)
}

// recover reads the commit log without changing it.
func (s *Store) recover() error {
	if err := s.dir.VerifyBackup(); err != nil {
		return err
	}
	var recovered *state
	err := logdb.Read(s.logConfig(), func(db *pebble.DB) (err error) {
		recovered, err = s.readState(db)
		return err
	})
	if err == nil {
		err = s.verifyLogEnd(recovered.commit)
	}
	if err != nil {
		return s.logError(err)
	}
	s.start(recovered)
	return nil
}

// logError describes a failure to read the commit log.
func (s *Store) logError(err error) error {
	path := s.dir.Join(datadir.Log)
	if disk.IsRefusal(err) {
		return disk.Error("read", path, err)
	}
	return pgerr.New(pgerr.DataCorrupted, "the commit log in %s is damaged or missing: %w", path, err).
		Hint("Nothing was changed. Restore the data directory from a backup.")
}

// verifyLogEnd fails if there is any sign that the log once went on after its last commit.
func (s *Store) verifyLogEnd(last uint64) (err error) {
	if s.background.marked, err = s.dir.CommittedMark(); err != nil {
		return err
	}
	if known := max(s.background.marked, 1); last < known {
		return fmt.Errorf("it ends at commit %d, before commit %d", last, known)
	}
	// Copying the log adds a record without a key, which no commit follows in the copy.
	// In a backup of format 1, nothing else shows that the log is whole.
	endsAsCopy := false
	s.logDoubt, err = logdb.Verify(s.logConfig(), func(batch batchrepr.Reader) {
		for {
			kind, key, _, ok, _ := batch.Next()
			switch {
			case !ok:
				return
			case kind == pebble.InternalKeyKindLogData:
				endsAsCopy = true
			case bytes.Equal(key, []byte{countersPrefix}): // which every commit writes
				endsAsCopy = false
			}
		}
	})
	if err != nil {
		return err
	}
	isBackup, err := s.dir.IsUnopenedBackup()
	if err == nil && isBackup && !endsAsCopy {
		return errors.New("it ends before the point at which the backup was taken")
	}
	return err
}

// reopenLog opens the log for writing, once recover has found it sound.
func (s *Store) reopenLog() (err error) {
	s.warnIf("the commit log is damaged near its end", s.logDoubt)
	s.warnIf("could not free disk space", s.dir.MakeRoomToStart())
	// A server of format 1 must be kept out before the format changes under it.
	if err := s.dirLock.Claim(); err != nil {
		return err
	}
	if err := s.dir.RaiseFormat(); err != nil {
		return err
	}
	if err := s.dir.BeginServing(); err != nil {
		return err
	}
	if s.db, err = logdb.Open(s.logConfig()); err != nil {
		return fmt.Errorf("could not open the commit log: %w", err)
	}
	return nil
}

// readState reads every record but the state of views, which stays in the log.
func (s *Store) readState(db *pebble.DB) (*state, error) {
	records, err := db.NewIter(&pebble.IterOptions{UpperBound: []byte{viewstate.FirstPrefix}})
	if err != nil {
		return nil, err
	}
	r := recovery{store: s, state: state{manifests: manifests{}}}
	for records.First(); records.Valid() && err == nil; records.Next() {
		err = r.add(records.Key(), records.Value())
	}
	if err = errors.Join(err, records.Close()); err != nil {
		return nil, err
	}
	r.catalog, err = catalog.Decode(r.objects)
	return &r.state, err
}

// recovery builds a state from the log's records, in key order.
type recovery struct {
	state
	store   *Store
	objects [][]byte
	last    *table.Fragment // of the last record
}

func (r *recovery) add(key, value []byte) error {
	switch key[0] {
	case countersPrefix:
		r.commit = r.store.restoreCounters(value)
	case objectPrefix:
		r.objects = append(r.objects, bytes.Clone(value))
	case sequence.Prefix:
		// The sequence may never have been committed, and a new one must not inherit its position.
		storage := r.store.sequences.Restore(key, value)
		r.store.lastOID.Store(max(r.store.lastOID.Load(), int64(storage)))
	case viewPrefix:
		info := new(viewstate.Info)
		r.store.sharedTable(oidOfKey(key)).view.Store(info)
		return stored.Unmarshal(value, info)
	case positionPrefix:
		lazymap.Set(&r.positions, oidOfKey(key), types.LSN(be.Uint64(value)))
	case timelinePrefix:
		restoreTimeline(&r.store.sharedTable(oidOfKey(key)).timeline, key, value)
	case fragmentPrefix:
		return r.addToFragment(key, value)
	default:
		return fmt.Errorf("unknown record %x", key)
	}
	return nil
}

func (r *recovery) addToFragment(key, value []byte) error {
	storage, id, kind, number := decodeFragmentKey(key)
	isKnown := r.last != nil && r.last.ID == id
	switch {
	case kind == fileKind:
		var record fileRecord
		if err := stored.Unmarshal(value, &record); err != nil {
			return err
		}
		file := r.store.space.File(storage, id, record.Meta)
		r.addFragment(storage, table.NewFileFragment(id, record.Placement, file, record.Commit))
	case kind == rowsKind:
		commit, rows, err := decodeRows(value)
		if err != nil {
			return err
		}
		if !isKnown {
			r.addFragment(storage, table.NewTailFragment(id, rows.Columns))
		}
		if have := r.last.Rows(); uint64(have) != number {
			return fmt.Errorf("fragment %d has %d rows before row %d", id, have, number)
		}
		r.last.Append(rows.Batch, nil, commit)
	case kind == deletesKind && isKnown:
		positions, err := decodeDeletes(value)
		if err != nil {
			return err
		}
		r.last.Delete(positions, number)
		r.last.DeleteRecords.Add(1)
	default:
		return fmt.Errorf("unexpected record %c of fragment %d", kind, id)
	}
	return nil
}

func (r *recovery) addFragment(storage catalog.OID, f *table.Fragment) {
	if r.manifests[storage] == nil {
		r.manifests[storage] = new(table.Manifest)
	}
	r.manifests[storage].Add(f)
	r.last = f
}

func (s *Store) setOrphansAside() error {
	named := map[string]bool{}
	for _, name := range s.published.Load().manifests.fileNames() {
		named[name] = true
	}
	if err := s.dir.SetOrphansAside(named); err != nil {
		return err
	}
	stray, err := s.adoptIndexes()
	for _, path := range stray {
		s.warnIf("could not remove an index file", s.FS.Remove(path))
	}
	return err
}
