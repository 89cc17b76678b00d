package storage

import (
	"context"
	"errors"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/compact"
)

// Checkpoint flushes every table's tail to Parquet files.
func (s *Store) Checkpoint(ctx context.Context) error {
	defer s.removeObsolete()
	for _, def := range catalog.StoredTables(s.Catalog()) {
		if err := s.compact(ctx, def.OID, compact.Flush); err != nil {
			return err
		}
	}
	s.markCommitted()
	return nil
}

// Vacuum compacts a table's committed rows into full files without deleted ones, beside its writers.
func (s *Store) Vacuum(ctx context.Context, def *catalog.Table) error {
	defer s.removeObsolete()
	if err := s.clean(def); err != nil {
		return err
	}
	if err := s.compact(ctx, def.OID, compact.Vacuum); err != nil {
		return err
	}
	return s.dir.RemoveOrphans()
}

// Cluster rewrites all of a keyed table's committed rows in the order of its cluster_by, beside its writers.
func (s *Store) Cluster(ctx context.Context, def *catalog.Table) error {
	defer s.removeObsolete()
	return s.compact(ctx, def.OID, compact.Everything)
}

// stallForFlush holds back a writer that is outrunning the background, by giving it the flush to do.
func (s *Store) stallForFlush(ctx context.Context, oid catalog.OID, tc *tableChange) {
	if len(tc.tailRows) == 0 {
		return
	}
	manifest := s.published.Load().manifests.of(tc.storage)
	if len(manifest.Tail) >= compact.MaxTailLength || manifest.TailBytes() > s.limits.TailBytes {
		s.warnIf("could not flush a tail", s.compact(ctx, oid, compact.Routine))
	}
}

// compact is the one way in which committed rows move: it flushes a table's tail
// and compacts its files. The table's commits wait only while it starts and finishes, and no other table's do.
func (s *Store) compact(ctx context.Context, oid catalog.OID, effort compact.Effort) error {
	def := s.Catalog().Table(oid)
	if def == nil {
		return nil
	}
	shared := s.sharedTable(def.Storage)
	select {
	case shared.compacting <- struct{}{}:
		defer func() { <-shared.compacting }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	c, pinned := s.startCompaction(def, shared, effort)
	defer s.unpin(pinned)
	if c == nil {
		return nil
	}
	committed := false
	defer func() { c.Close(committed) }()
	if err := c.Copy(ctx); err != nil {
		return err
	}

	shared.manifestMu.Lock()
	defer shared.manifestMu.Unlock()
	metrics.Rewrites.Inc()
	if effort == compact.Routine {
		s.Usage().Of(&def.Header).AddCompaction()
	}
	added, err := c.Finish()
	if err != nil {
		return err
	}
	tc := &tableChange{storage: def.Storage, added: added, removed: c.Inputs, folded: c.Folded}
	committed, err = s.commitUnlessDropped(def, tc)
	return err
}

// startCompaction pins a state in which the table has no commit under way. The
// compaction is nil if there is nothing to do.
func (s *Store) startCompaction(def *catalog.Table, shared *sharedTable, effort compact.Effort) (_ *compact.Compaction, pinned uint64) {
	shared.manifestMu.Lock()
	defer shared.manifestMu.Unlock()
	current := s.pin()
	// DDL may have committed since the caller looked.
	def = tableWithStorage(current.catalog, def.OID, def.Storage)
	if def == nil {
		return nil, current.commit
	}
	return compact.Start(s.compactionTarget(current, def), effort), current.commit
}

func (s *Store) compactionTarget(current *state, def *catalog.Table) compact.Target {
	return compact.Target{
		Space:        s.space,
		Table:        def,
		Manifest:     current.manifests.of(def.Storage),
		Commit:       current.commit,
		HistoryFloor: s.historyFloor(def),
		HasKeys:      def.Keyed != nil || len(catalog.IndexesOf(current.catalog, def.OID)) > 0,
		Indexer:      indexWriter(s.space, current.catalog, def),
	}
}

var errTableGone = errors.New("the table was dropped or truncated")

// commitUnlessDropped commits a compaction or a cleaning. Those hold no lock on
// their table, so it may have lost its storage meanwhile, which is no error.
func (s *Store) commitUnlessDropped(def *catalog.Table, tc *tableChange) (committed bool, _ error) {
	validate := func(applied *state) error {
		if !hasStorage(applied.catalog, def) {
			return errTableGone
		}
		return nil
	}
	err := s.commit(&change{tables: []*tableChange{tc}, validate: validate, keepsRows: true})
	if errors.Is(err, errTableGone) {
		return false, nil
	}
	return err == nil, err
}
