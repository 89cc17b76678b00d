package storage

// The commit protocol.
//
// A commit is one batch in the commit log, for all segments and the catalog at
// once, so there is no second phase. It takes five steps:
//
//  1. Prepare. Many new rows are written as files and synced; few are kept for
//     the batch. No record names the files yet, so a crash leaves only orphans.
//  2. Locate. Holding each table's manifestMu, which keeps compactions from moving
//     rows, find the fragments and positions of the deleted row ids.
//  3. Apply. Holding commitMu, take the next number, validate, change the
//     fragments in memory and hand the batch to the log. Store.applied moves on.
//  4. Sync. Wait for the disk without commitMu, so that many commits share one fsync.
//  5. Publish. Store.published moves on, and new snapshots see the commit.
//
// Readers share the fragments that step 3 changes, but each change bears the new
// number, which is past every snapshot until step 5. For example:
//
//	                          applied  published
//	A applies commit 8        8        7          a new snapshot is at 7
//	B applies commit 9        9        7
//	one fsync covers both     9        7
//	B publishes               9        9          which shows A's rows too
//	A finds nothing to do     9        9
//
// An error up to the validation rolls back. After that there is no way back, and
// a failure of the log stops the server. A compaction commits by steps 3 to 5 too.

import (
	"context"
	"maps"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/compact"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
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
	t.copyOnWrite(ctx)
	return nil
}

// Warning returns what went wrong after a commit had succeeded, or nil.
func (t *Txn) Warning() *pgerr.Error { return t.warning }

func (t *Txn) commit(ctx context.Context) error {
	defer t.Rollback() // after a commit, it only lets go of what the transaction holds
	if err := t.RunDeferred(ctx); err != nil {
		return err
	}
	c := change{objects: t.edits.list, views: t.views, position: t.position}
	written, err := t.prepare(&c)
	if err != nil {
		return err
	}
	if len(c.objects) == 0 && len(c.views) == 0 && len(c.tables) == 0 && c.position == nil {
		return t.syncSequences()
	}
	for i, w := range written {
		t.store.stallForFlush(ctx, w.table, c.tables[i])
	}

	for i, w := range written {
		w.shared.manifestMu.RLock()
		defer w.shared.manifestMu.RUnlock()
		c.tables[i].deleted, err = t.locateDeleted(w)
		if err != nil {
			return err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}

	if t.reads != nil {
		c.validate = t.validateReads
	}
	// With DDL the views stay locked, since the next writer would not see it before it is published.
	if len(c.objects) == 0 {
		c.beforeSync = t.unlockViews
	}
	if err := t.store.commit(&c); err != nil {
		return err
	}
	for _, w := range written {
		w.committed = true
	}
	return nil
}

// prepare adds the new rows of each table to c, durably if they are files. It
// returns the write set for each of c.tables, in the order in which all commits lock them.
func (t *Txn) prepare(c *change) (written []*writeSet, _ error) {
	if len(t.writes) == 0 {
		return nil, nil
	}
	current := t.Catalog()
	var sets []*writeSet
	var writers []*table.Writer
	for _, storage := range slices.Sorted(maps.Keys(t.writes)) {
		// The transaction may have gone on to drop or truncate it.
		if w := t.writes[storage]; tableWithStorage(current, w.table, storage) != nil {
			sets = append(sets, w)
			writers = append(writers, &w.inserted)
		}
	}
	if err := table.StartFiles(writers); err != nil {
		return nil, err
	}
	var hasFiles, hasTailRows bool
	for _, w := range sets {
		tc, err := w.prepare(tableWithStorage(current, w.table, w.inserted.Storage))
		if err != nil {
			return nil, err
		}
		if len(tc.tailRows) == 0 && len(tc.added) == 0 && w.deleted.empty() {
			continue
		}
		written = append(written, w)
		c.tables = append(c.tables, tc)
		hasFiles = hasFiles || len(tc.added) > 0
		hasTailRows = hasTailRows || len(tc.tailRows) > 0
	}
	// Rows that the log could not keep are refused now, while that is only an error.
	if hasTailRows {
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

func (w *writeSet) prepare(def *catalog.Table) (_ *tableChange, err error) {
	tc := &tableChange{storage: def.Storage}
	tc.added, tc.tailRows, err = w.inserted.Finish()
	if err == nil && def.Keyed != nil {
		tc.counts, err = w.countRows(def)
	}
	return tc, err
}

// locateDeleted finds where the deleted rows are now. Their locks keep other
// transactions from moving them, and manifestMu keeps compactions from it.
func (t *Txn) locateDeleted(w *writeSet) (deleted []fragmentRows, _ error) {
	if w.deleted.empty() {
		return nil, nil
	}
	def := t.Catalog().Table(w.table)
	current := t.store.applied.Load()
	manifest := current.manifests.of(w.inserted.Storage)
	unfound := w.deleted.count()
	for f := range t.likeliestFirst(manifest) {
		r := t.store.space.Reader(def, f, current.commit)
		positions, err := index.FindIDs(&r, &w.deleted.all, current.commit)
		if err != nil {
			return nil, err
		}
		if len(positions) > 0 {
			deleted = append(deleted, fragmentRows{fragment: f, positions: positions})
		}
		unfound -= len(positions)
		if unfound == 0 {
			break
		}
	}
	return deleted, nil
}

// commit applies a change, waits until it is durable, and publishes it.
func (s *Store) commit(c *change) error {
	sequenceWrites := s.sequences.Written()
	a, err := s.apply(c)
	if err != nil {
		return err
	}
	if c.beforeSync != nil {
		c.beforeSync()
	}
	if err := a.log.SyncWait(); err != nil {
		s.fatal(err)
	}
	s.warnIf("could not free a batch", a.log.Close())
	s.sequences.NoteSynced(sequenceWrites)
	s.publish(a.next)
	s.afterCommit(a)
	return nil
}

// publish shows a durable state to new snapshots, unless they see a later one
// already. The log is synced in order, so all earlier commits are durable too.
func (s *Store) publish(next *state) {
	for {
		old := s.published.Load()
		if old.commit >= next.commit || s.published.CompareAndSwap(old, next) {
			return
		}
	}
}

// copyOnWrite leaves each copy-on-write table that the transaction changed without a tail or a deleted row.
func (t *Txn) copyOnWrite(ctx context.Context) {
	for _, w := range t.writes {
		def := t.store.Catalog().Table(w.table)
		if !w.committed || def == nil || def.Keyed == nil || !def.Keyed.CopyOnWrite {
			continue
		}
		if err := t.store.compact(ctx, w.table, compact.CopyOnWrite); err != nil {
			t.warning = pgerr.New(pgerr.Warning, `committed, but could not rewrite the files of table "%s": %w`, def.Name, err)
		}
	}
}
