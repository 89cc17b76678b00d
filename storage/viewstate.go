package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/disk"
	"github.com/gpgo/gpgo/storage/lock"
)

// ViewInfo describes the committed state of an incremental view.
type ViewInfo struct {
	// Generation prefixes the state's keys. A rebuild makes a new one, which its commit switches to.
	Generation uint64 `json:"generation"`
	// Fingerprint identifies the operators that wrote it.
	Fingerprint uint64 `json:"fingerprint"`
	// Bytes counts its keys and values.
	Bytes int64 `json:"bytes"`
	// Builds counts the commits that have made it from all its sources' rows.
	Builds int64 `json:"builds"`
	// Commits and Upkeep count the commits that have maintained it, and the time that took.
	Commits int64         `json:"commits"`
	Upkeep  time.Duration `json:"upkeep"`
}

// ViewInfo returns the zero ViewInfo for a view that has not been built.
func (s *Store) ViewInfo(view *catalog.Table) ViewInfo {
	if info := s.sharedTable(view.Storage).view.Load(); info != nil {
		return *info
	}
	return ViewInfo{}
}

// TakeTurns waits until the transaction may maintain some views, which come in the
// order of their OIDs. It must commit next.
//
// The commits before it may not be on disk yet, and Latest sees them from now on. That is
// safe because the log is synced in order: none of them can be lost while this one is kept.
func (t *Txn) TakeTurns(ctx context.Context, views []*catalog.Table) error {
	// A deferred check may wait for a row, whose holder may be waiting for a turn.
	if err := t.SetConstraints(ctx, nil, false); err != nil {
		return err
	}
	for _, view := range views {
		turn := lock.Resource{Object: view.OID, Turn: true}
		if err := t.LockTable(ctx, view.OID, RowExclusive, Wait); err != nil {
			return err
		}
		if err := t.locks.Lock(ctx, turn, Exclusive, Wait); err != nil {
			return err
		}
		t.turns = append(t.turns, turn)
	}
	return nil
}

// passTurns lets the next commits begin, so that they can share this one's sync.
func (t *Txn) passTurns() {
	for _, turn := range t.turns {
		t.locks.Unlock(turn, Exclusive)
	}
}

// ViewState is an incremental view's state, as ordered keys and values in the
// commit log, being changed by the transaction whose turn it is.
//
// Changes gather in memory and join the transaction's commit. If they outgrow
// memory they go to the log early, with records that undo them unless it commits.
type ViewState struct {
	ViewInfo
	store   *Store
	storage catalog.OID
	// replaced is the generation that a fresh one takes the place of, if any.
	fresh    bool
	replaced uint64

	pending *pebble.Batch
	undo    *pebble.Batch
	undos   uint64
	spilled bool
	cursors []*StateCursor
}

// OpenViewState opens a view's state until the transaction ends. It is a fresh
// one if rebuild is set, or if other operators wrote the present one.
func (t *Txn) OpenViewState(view *catalog.Table, fingerprint uint64, rebuild bool) *ViewState {
	s := t.store
	v := &ViewState{ViewInfo: s.ViewInfo(view), store: s, storage: view.Storage, pending: s.db.NewIndexedBatch(), undo: s.db.NewBatch()}
	if v.fresh = rebuild || v.Generation == 0 || v.Fingerprint != fingerprint; v.fresh {
		v.replaced, v.Generation, v.Fingerprint, v.Bytes = v.Generation, uint64(s.lastPart.Add(1)), fingerprint, 0
		v.Builds++
	}
	t.views = append(t.views, v)
	return v
}

// Fresh reports whether the state started empty, so the view must be built from all its sources' rows.
func (v *ViewState) Fresh() bool { return v.fresh }

func generationKey(prefix byte, generation uint64) []byte {
	return be.AppendUint64([]byte{prefix}, generation)
}

const generationKeyLen = 9

func (v *ViewState) replace(stored, old, value []byte) error {
	if !v.fresh {
		v.undos++
		record := append(append(binary.AppendUvarint(nil, uint64(len(stored))), stored...), old...)
		logBatch{v.undo}.set(be.AppendUint64(generationKey(undoPrefix, v.Generation), v.undos), record)
	}
	if len(old) > 0 {
		v.Bytes -= int64(len(stored) - generationKeyLen + len(old))
	}
	if len(value) > 0 {
		v.Bytes += int64(len(stored) - generationKeyLen + len(value))
	}
	logBatch{v.pending}.setOrDelete(stored, value)
	if int64(v.pending.Len()+v.undo.Len()) < v.store.limits.stateBytes {
		return nil
	}
	return v.spill()
}

func (v *ViewState) spill() error {
	s := v.store
	if err := disk.CheckSpace(s.FS, s.dir.path, 4*int64(v.pending.Len())); err != nil {
		return err
	}
	if err := errors.Join(v.closeIterators(), v.undo.Apply(v.pending, nil)); err != nil {
		return err
	}
	v.spilled = true
	s.writeEarly(v.undo)
	v.pending.Reset()
	v.undo = s.db.NewBatch()
	return nil
}

// writeEarly adds a batch to the log without waiting for the disk: any later commit syncs it.
func (s *Store) writeEarly(b *pebble.Batch) {
	if err := errors.Join(b.Commit(pebble.NoSync), b.Close()); err != nil {
		s.fatal(err)
	}
}

func (v *ViewState) closeIterators() (err error) {
	for _, c := range v.cursors {
		if c.iterator != nil {
			err, c.iterator = errors.Join(err, c.iterator.Close()), nil
		}
	}
	return err
}

func (b logBatch) dropGeneration(prefix byte, generation uint64) {
	b.deleteRange(generationKey(prefix, generation), generationKey(prefix, generation+1))
}

func (a *application) commitViewState(v *ViewState) {
	if err := a.log.Apply(v.pending, nil); err != nil {
		panic(err)
	}
	a.log.set(oidKey(viewPrefix, v.storage), marshal(v.ViewInfo))
	if v.replaced != 0 {
		a.dropGeneration(v.replaced)
	}
	if v.spilled {
		a.log.dropGeneration(undoPrefix, v.Generation)
	}
	v.spilled = false
	a.s.sharedTable(v.storage).view.Store(new(v.ViewInfo))
}

func (a *application) dropViewState(view *catalog.Table) {
	if generation := a.s.ViewInfo(view).Generation; generation != 0 {
		a.log.delete(oidKey(viewPrefix, view.Storage))
		a.dropGeneration(generation)
	}
}

func (a *application) dropGeneration(generation uint64) {
	a.log.dropGeneration(statePrefix, generation)
	a.dropped = append(a.dropped, generation)
}

// abandon drops a generation that no commit has named.
func (s *Store) abandon(generation uint64) {
	b := logBatch{s.db.NewBatch()}
	b.dropGeneration(statePrefix, generation)
	s.writeEarly(b.Batch)
	s.upkeep.mu.Lock()
	defer s.upkeep.mu.Unlock()
	s.upkeep.dropped = append(s.upkeep.dropped, generation)
}

// freeDroppedState cuts dropped generations out of the log's files. Pebble would
// keep their disk space until other writes happened to make it compact them.
func (s *Store) freeDroppedState(ctx context.Context) (err error) {
	s.upkeep.mu.Lock()
	dropped := s.upkeep.dropped
	s.upkeep.dropped = nil
	s.upkeep.mu.Unlock()
	for _, generation := range dropped {
		keys := pebble.KeyRange{Start: generationKey(statePrefix, generation), End: generationKey(statePrefix, generation+1)}
		if bytes, _ := s.db.EstimateDiskUsage(keys.Start, keys.End); int64(bytes) > s.limits.stateBytes/16 {
			err = errors.Join(err, s.db.Excise(ctx, keys))
		}
	}
	return err
}

// close takes back whatever went to the log early and was not committed, in which case it is still its turn.
func (v *ViewState) close() {
	s := v.store
	s.warnIf("could not close a view's state", errors.Join(v.closeIterators(), v.pending.Close(), v.undo.Close()))
	switch {
	case !v.spilled:
	case v.fresh:
		s.abandon(v.Generation)
	default:
		if err := s.undoState(generationKey(undoPrefix, v.Generation), generationKey(undoPrefix, v.Generation+1)); err != nil {
			s.fatal(err)
		}
	}
}

// undoState carries out the undo records between two keys, newest first.
func (s *Store) undoState(from, to []byte) error {
	records, err := s.db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
	if err != nil {
		return err
	}
	b := logBatch{s.db.NewBatch()}
	for valid := records.Last(); valid; valid = records.Prev() {
		length, n := binary.Uvarint(records.Value())
		record := records.Value()[n:]
		b.setOrDelete(record[:length], record[length:])
		if b.delete(records.Key()); int64(b.Len()) >= s.limits.stateBytes {
			s.writeEarly(b.Batch)
			b = logBatch{s.db.NewBatch()}
		}
	}
	s.writeEarly(b.Batch)
	return records.Close()
}

// recoverViewState takes back what transactions that never committed wrote early.
func (s *Store) recoverViewState() error {
	if err := s.undoState([]byte{undoPrefix}, []byte{undoPrefix + 1}); err != nil {
		return err
	}
	named := map[uint64]bool{}
	for _, view := range catalog.All[*catalog.Table](s.Catalog()) {
		named[s.ViewInfo(view).Generation] = true
	}
	keys, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte{statePrefix}, UpperBound: generationKey(statePrefix, math.MaxUint64)})
	if err != nil {
		return err
	}
	for valid := keys.First(); valid; {
		generation := be.Uint64(keys.Key()[1:generationKeyLen])
		if !named[generation] {
			// No commit has counted it, and upkeep must not cut out a new one of that number.
			s.lastPart.Store(max(s.lastPart.Load(), int64(generation)))
			s.abandon(generation)
		}
		valid = keys.SeekGE(generationKey(statePrefix, generation+1))
	}
	return keys.Close()
}
