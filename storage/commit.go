package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// Commit ends the transaction. An error means that it was rolled back; once the
// commit is in the log, ctx no longer matters.
func (t *Txn) Commit(ctx context.Context) error {
	if t.ended {
		return nil
	}
	if err := t.commit(ctx); err != nil {
		return err
	}
	for _, w := range t.writes {
		if table := t.store.Catalog().Table(w.table); w.committed && table != nil && table.Keyed != nil && table.Keyed.CopyOnWrite {
			if err := t.store.rewrite(ctx, w.table, copying); err != nil {
				t.warning = pgerr.New(pgerr.Warning, `committed, but could not rewrite the files of table "%s": %w`, table.Name, err)
			}
		}
	}
	return nil
}

// Warning returns what went wrong after a commit had succeeded, or nil.
func (t *Txn) Warning() *pgerr.Error { return t.warning }

func (t *Txn) commit(ctx context.Context) error {
	defer t.Rollback()
	if err := t.SetConstraints(ctx, nil, false); err != nil {
		return err
	}
	c := change{objects: t.edits.list, views: t.views}
	written, err := t.settleWrites(&c)
	if err != nil {
		return err
	}
	if len(c.objects) == 0 && len(c.views) == 0 && len(c.tables) == 0 {
		return t.syncSequences()
	}
	for i, w := range written {
		t.store.relieveTail(ctx, w.table, c.tables[i])
	}
	for i, w := range written {
		w.shared.layoutMu.RLock()
		defer w.shared.layoutMu.RUnlock()
		if c.tables[i].deleted, err = w.locateDeleted(t.Catalog().Table(w.table)); err != nil {
			return err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if t.reads != nil {
		c.validate = t.validateReads
	}
	// Those who follow would not see its DDL before it is published.
	if len(c.objects) == 0 {
		c.logged = t.passTurns
	}
	if err := t.store.commit(&c); err != nil {
		return err
	}
	for _, w := range written {
		w.committed = true
	}
	return nil
}

// settleWrites adds the new rows of each table to c, durably if they are files,
// and returns their write sets, in the order in which all commits lock them.
func (t *Txn) settleWrites(c *change) (written []*writeSet, _ error) {
	if len(t.writes) == 0 {
		return nil, nil
	}
	current, hasFiles, hasRows := t.Catalog(), false, false
	for _, storage := range slices.Sorted(maps.Keys(t.writes)) {
		w := t.writes[storage]
		if table := current.Table(w.table); table == nil || table.Storage != storage {
			continue
		}
		tc, err := w.settle()
		if table := current.Table(w.table); err == nil && table.Keyed != nil {
			tc.counts, err = w.countRows(table)
		}
		if err != nil {
			return nil, err
		}
		if len(tc.rows) > 0 || len(tc.added) > 0 || w.deletesAny() {
			written, c.tables = append(written, w), append(c.tables, tc)
			hasFiles, hasRows = hasFiles || len(tc.added) > 0, hasRows || len(tc.rows) > 0
		}
	}
	if hasRows {
		if err := t.store.dir.CheckSpace(0); err != nil {
			return nil, err
		}
		if err := t.store.db.CheckFlushes(); err != nil {
			return nil, err
		}
	}
	if hasFiles {
		return written, t.store.dir.SyncFiles()
	}
	return written, nil
}

// settle sends the rows that are still in memory to files if they are many, and else to the tail.
func (w *writeSet) settle() (*tableChange, error) {
	const bulkBytes = 1 << 20
	if err := w.wait(); err != nil {
		return nil, err
	}
	rows, bytes := 0, int64(0)
	for _, p := range w.made {
		if live := p.live(); live > 0 {
			rows, bytes = rows+live, bytes+p.bytes()*int64(live)/int64(p.size())
		}
	}
	if rows >= w.store.limits.bulkRows || bytes >= bulkBytes {
		if err := w.writeAll(); err != nil {
			return nil, err
		}
	}
	tc := &tableChange{storage: w.storage}
	for _, p := range w.made {
		if p.live() == 0 {
			continue
		}
		mem, dead := p.mem.Load(), p.deadBy(future, p.size())
		switch {
		case mem == nil:
			// Open portals and rivals may still read p by its statements' stamps.
			committed := newFilePart(p.id, p.placement, p.file.Load(), forgotten)
			committed.delete(setBits(dead), forgotten)
			tc.added = append(tc.added, committed)
		case dead == nil:
			tc.rows = append(tc.rows, tailRows{mem.columns, mem.batch})
		default:
			live := vector.NewBatch(len(mem.columns))
			live.Gather(mem.batch, clearBits(nil, dead, 0, p.size()))
			tc.rows = append(tc.rows, tailRows{mem.columns, live})
		}
	}
	return tc, nil
}

// locateDeleted finds where the deleted rows are now. Their locks keep other
// transactions from moving them, and layoutMu keeps upkeep from it.
func (w *writeSet) locateDeleted(table *catalog.Table) (deleted []partRows, _ error) {
	current := w.store.applied.Load()
	l := current.layouts[w.storage]
	if l == nil || !w.deletesAny() {
		return nil, nil
	}
	for _, parts := range [][]*part{l.files, l.tail} {
		for _, p := range parts {
			r := w.store.reader(table, p, current.commit)
			positions, err := r.findIDs(&w.deleted, current.commit)
			if err != nil {
				return nil, err
			}
			if len(positions) > 0 {
				deleted = append(deleted, partRows{p, positions})
			}
		}
	}
	return deleted, nil
}
