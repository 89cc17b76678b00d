package storage

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

var errTableGone = errors.New("the table was dropped or truncated")

// rewrite is the one way in which committed rows move: it flushes the tail and
// compacts files. It copies the live rows of some parts as of one commit, beside
// the table's writers, and then stops them briefly to carry over what they
// deleted meanwhile.
type rewrite struct {
	rewritePlan
	partWriter
	table *catalog.Table
	// asOf is the commit whose rows are copied.
	asOf uint64
	// floor is the commit after which deleted rows go to history files.
	floor uint64
}

func (s *Store) rewrite(ctx context.Context, oid catalog.OID, effort effort) error {
	select {
	case s.upkeep.rewriting <- struct{}{}:
		defer func() { <-s.upkeep.rewriting }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	table := s.Catalog().Table(oid)
	if table == nil {
		return nil
	}
	shared := s.sharedTable(table.Storage)
	r := s.beginRewrite(table, shared, effort)
	defer s.unpin(r.asOf)
	if r.empty() {
		return nil
	}
	committed := false
	defer func() { r.close(committed) }()
	if err := r.copyRows(ctx); err != nil {
		return err
	}
	shared.layoutMu.Lock()
	defer shared.layoutMu.Unlock()
	err := r.install()
	if committed = err == nil; errors.Is(err, errTableGone) {
		return nil
	}
	return err
}

// beginRewrite pins a state in which the table has no commit under way, and
// closes the parts of its tail that are to be flushed.
func (s *Store) beginRewrite(table *catalog.Table, shared *sharedTable, effort effort) *rewrite {
	shared.layoutMu.Lock()
	defer shared.layoutMu.Unlock()
	current := s.pin()
	r := &rewrite{table: current.catalog.Table(table.OID), asOf: current.commit}
	if r.table == nil || r.table.Storage != table.Storage {
		return r
	}
	r.store, r.storage, r.floor = s, table.Storage, s.historyFloor(r.table)
	r.clustered = r.table.Keyed != nil && r.table.Keyed.ClusterBy != nil
	r.rewritePlan = s.planRewrite(r.table, current.layout(table.Storage), effort)
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	for _, p := range r.sources {
		p.sealed = true
	}
	return r
}

func (r *rewrite) copyRows(ctx context.Context) error {
	columns := append(storedColumns(r.table), datafile.Column{ID: commitColumn, Type: types.Int8})
	ids := make([]catalog.ColumnID, len(columns))
	for i, column := range columns {
		ids[i] = column.ID
	}
	write := func(b *vector.Batch) error { return cmp.Or(context.Cause(ctx), r.append(r.table, columns, b, r.asOf)) }
	var sorter *clusterer
	if r.clustered {
		sorter = newClusterer(r.table, len(columns), r.store.limits.bufferBytes/2, write)
		write = sorter.add
	}
	for _, source := range r.readers() {
		if err := r.copyHistory(ctx, &source, columns, ids); err != nil {
			return err
		}
		if source.part.History {
			continue
		}
		if err := source.eachOf(ids, clearBits(nil, source.part.deadBy(r.asOf, source.born), 0, source.born), write); err != nil {
			return err
		}
	}
	if sorter != nil {
		if err := sorter.flush(); err != nil {
			return err
		}
	}
	if err := r.writeAll(); err != nil || len(r.made) == 0 {
		return err
	}
	return r.store.dir.SyncFiles()
}

// readers returns the sources group by group, and within one near their rows' order of arrival.
func (r *rewrite) readers() []reader {
	readers := make([]reader, len(r.sources))
	for i, p := range r.sources {
		readers[i] = r.store.reader(r.table, p, r.asOf)
	}
	slices.SortStableFunc(readers, func(a, b reader) int {
		if a.mem != nil || b.mem != nil {
			return vector.Bit(a.mem != nil) - vector.Bit(b.mem != nil)
		}
		firstA, _ := a.wordRange(catalog.RowID)
		firstB, _ := b.wordRange(catalog.RowID)
		return cmp.Or(cmp.Compare(a.part.Partition, b.part.Partition), cmp.Compare(a.part.Groups.First, b.part.Groups.First), cmp.Compare(firstA, firstB))
	})
	return readers
}

// copyHistory keeps the deleted rows that queries of the past may still ask for.
func (r *rewrite) copyHistory(ctx context.Context, source *reader, columns []datafile.Column, ids []catalog.ColumnID) error {
	positions, commits, err := source.deletedWithin(span{r.floor, r.asOf})
	if err != nil || len(positions) == 0 {
		return err
	}
	columns = append(slices.Clip(columns), datafile.Column{ID: deathColumn, Type: types.Int8})
	return source.eachOf(ids, positions, func(b *vector.Batch) error {
		deaths := &vector.Vector{Words: commits[:b.Rows]}
		commits = commits[b.Rows:]
		r.appendTo(placement{Groups: distribution.AllGroups, History: true}, columns,
			&vector.Batch{Rows: b.Rows, Columns: append(slices.Clip(b.Columns), deaths)}, nil, r.asOf)
		return context.Cause(ctx)
	})
}

// install replaces the sources by the new files, in which it first deletes what has been deleted from them meanwhile.
func (r *rewrite) install() error {
	metrics.Rewrites.Inc()
	var deleted idset.Set
	deletedAt := map[int64]uint64{}
	for _, p := range r.sources {
		source := r.store.reader(r.table, p, r.asOf)
		positions, commits, err := source.deletedWithin(span{r.asOf, future})
		if err != nil {
			return err
		}
		ids, err := source.words(catalog.RowID, positions)
		if err != nil {
			return err
		}
		for i, id := range ids {
			deleted.Add(id)
			deletedAt[id] = uint64(commits[i])
		}
	}
	tc := &tableChange{storage: r.storage, removed: r.sources, folded: r.folded}
	for _, p := range r.made {
		added := newFilePart(p.id, p.placement, p.file.Load(), forgotten)
		if tc.added = append(tc.added, added); p.History {
			continue
		}
		if err := r.deleteAgain(added, &deleted, deletedAt); err != nil {
			return err
		}
	}
	return r.store.commit(upkeepChange(r.table, tc))
}

func (r *rewrite) deleteAgain(p *part, deleted *idset.Set, deletedAt map[int64]uint64) error {
	copied := r.store.reader(r.table, p, future)
	positions, err := copied.findIDs(deleted, future)
	if err != nil {
		return err
	}
	ids, err := copied.words(catalog.RowID, positions)
	byCommit := map[uint64][]int32{}
	for i, id := range ids {
		byCommit[deletedAt[id]] = append(byCommit[deletedAt[id]], positions[i])
	}
	for _, commit := range slices.Sorted(maps.Keys(byCommit)) {
		p.delete(byCommit[commit], commit)
	}
	return err
}

// upkeepChange returns a change that fails with errTableGone if the table has lost its storage.
func upkeepChange(table *catalog.Table, tc *tableChange) *change {
	return &change{tables: []*tableChange{tc}, moves: true, validate: func(applied *state) error {
		if !hasStorage(applied.catalog, table) {
			return errTableGone
		}
		return nil
	}}
}
