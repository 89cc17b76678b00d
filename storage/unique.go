package storage

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/lock"
)

// rival is another transaction that is writing to the same table.
type rival struct {
	*writeSet
	epoch lock.Epoch
}

// ClaimKeys is how unique keys are written. It waits until no other transaction
// has written or deleted a row with one of the probes' keys, and then gives
// write the rows that do have them, for each probe. Nobody else claims a key of
// the table until write returns, so what it inserts stays unique. It must not
// wait for a lock.
//
// No key is locked: a claim looks into the other transactions' own parts, which
// costs a load of any size no memory.
func (t *Txn) ClaimKeys(ctx context.Context, table *catalog.Table, probes []*Probe, write func(existing []*Matches) error) error {
	own, err := t.beginWriting(ctx, table)
	for err == nil {
		var inTheWay *rival
		if inTheWay, err = t.tryClaim(own, table, probes, write); inTheWay == nil {
			break
		}
		err = t.locks.WaitFor(ctx, inTheWay.locks, inTheWay.epoch)
	}
	return err
}

func (t *Txn) tryClaim(own *writeSet, table *catalog.Table, probes []*Probe, write func([]*Matches) error) (*rival, error) {
	own.shared.keyMu.Lock()
	defer own.shared.keyMu.Unlock()
	// Rivals are listed before the snapshot is taken, so that a row which is
	// committed in between is found in one or the other.
	rivals := own.rivals()
	latest := t.Latest()
	defer latest.Close()
	existing := make([]*Matches, len(probes))
	for i, probe := range probes {
		var err error
		if existing[i], err = latest.Lookup(table, probe); err != nil {
			return nil, err
		}
		for _, r := range rivals {
			touched, err := r.touches(table, probe, existing[i])
			// A rival that has ended may have removed its files.
			if touched || err != nil && r.locks.Epoch() != r.epoch {
				return &r, nil
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return nil, write(existing)
}

func (w *writeSet) rivals() (rivals []rival) {
	w.shared.mu.Lock()
	defer w.shared.mu.Unlock()
	for _, other := range w.shared.writers {
		if other != w {
			rivals = append(rivals, rival{other, other.locks.Epoch()})
		}
	}
	return rivals
}

// touches reports whether the rival has written one of the keys, or deleted one of the rows.
func (r rival) touches(table *catalog.Table, probe *Probe, existing *Matches) (touched bool, _ error) {
	for _, p := range r.parts() {
		rows := r.store.reader(table, p, future)
		// A row that it has deleted again counts, since a savepoint may bring it back.
		if hits, err := rows.find(probe, forgotten); err != nil || len(hits) > 0 {
			return len(hits) > 0, err
		}
	}
	if len(existing.Probes) == 0 || !r.deletesAny() {
		return false, nil
	}
	err := existing.Each(rowIDKey.Reads, func(b *vector.Batch) error {
		touched = touched || slices.ContainsFunc(b.Columns[0].Words, func(id int64) bool { return r.hasDeleted(id, future) })
		return nil
	})
	return touched, err
}
