package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/table"
)

// otherWriter is another transaction that is writing to the same table.
type otherWriter struct {
	*writeSet
	def *catalog.Table
	// epoch was its owner's when it was listed. That moves on when it ends or rolls back to a savepoint.
	epoch lock.Epoch
}

// ClaimKeys is how unique keys are written. It waits until no other transaction
// has written or deleted a row with one of the probes' keys, and then gives
// write the rows that do have them, for each probe. Nobody else claims a key of
// the table until write returns, so what it inserts stays unique. It must not
// wait for a lock.
//
// No key is locked: a claim looks into the other transactions' own fragments,
// which costs a load of any size no memory.
func (t *Txn) ClaimKeys(ctx context.Context, def *catalog.Table, probes []*index.Probe, write func(existing []*index.Matches) error) error {
	own, err := t.beginWriting(ctx, def)
	if err != nil {
		return err
	}
	for {
		blocker, err := t.tryClaim(own, def, probes, write)
		if blocker == nil {
			return err
		}
		if err := t.locks.WaitFor(ctx, blocker.owner, blocker.epoch); err != nil {
			return err
		}
	}
}

// tryClaim calls write, or else returns a writer to wait for.
func (t *Txn) tryClaim(own *writeSet, def *catalog.Table, probes []*index.Probe, write func([]*index.Matches) error) (*otherWriter, error) {
	if slices.ContainsFunc(probes, func(p *index.Probe) bool { return p.Key().Across != nil }) {
		tree := t.store.sharedTable(t.rootOf(def))
		tree.keyMu.Lock()
		defer tree.keyMu.Unlock()
	}
	own.shared.keyMu.Lock()
	defer own.shared.keyMu.Unlock()
	// The others are listed before the snapshot is taken, so that a row which is
	// committed in between is found in one or the other.
	others := make([][]otherWriter, len(probes))
	for i, probe := range probes {
		others[i] = t.otherWriters(cmp.Or(probe.Key().Across, def))
	}
	latest := t.Latest()
	defer latest.Close()
	existing := make([]*index.Matches, len(probes))
	for i, probe := range probes {
		matches, err := latest.Lookup(cmp.Or(probe.Key().Across, def), probe)
		if err != nil {
			return nil, err
		}
		existing[i] = matches
		for j := range others[i] {
			other := &others[i][j]
			touched, err := other.touches(other.def, t.probeFor(other.def, probe), matches)
			// One that has ended may have removed its files. The wait for it is over at once.
			failedByEnding := err != nil && other.owner.Epoch() != other.epoch
			if touched || failedByEnding {
				return other, nil
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return nil, write(existing)
}

func (t *Txn) otherWriters(def *catalog.Table) (others []otherWriter) {
	for stored := range (&Snapshot{txn: t}).storedTables(def) {
		shared := t.store.sharedTable(stored.Storage)
		shared.writersMu.Lock()
		for _, other := range shared.writers {
			if other.owner != t.locks {
				others = append(others, otherWriter{writeSet: other, def: stored, epoch: other.owner.Epoch()})
			}
		}
		shared.writersMu.Unlock()
	}
	return others
}

// touches reports whether w has inserted one of the keys, or deleted one of the existing rows.
func (w *writeSet) touches(def *catalog.Table, probe *index.Probe, existing *index.Matches) (touched bool, _ error) {
	for _, f := range w.inserted.Fragments() {
		r := w.reader(def, f)
		// A row that it has deleted again counts, since a savepoint may bring it back.
		hits, err := index.Find(&r, probe, table.Past)
		if err != nil || len(hits) > 0 {
			return len(hits) > 0, err
		}
	}
	if len(existing.Probes) == 0 || w.deleted.empty() {
		return false, nil
	}
	isDeleted := func(id int64) bool { return w.deleted.has(id, table.Future) }
	err := existing.Each(table.RowIDColumn, func(b *vector.Batch) error {
		touched = touched || slices.ContainsFunc(b.Columns[0].Words, isDeleted)
		return nil
	})
	return touched, err
}
