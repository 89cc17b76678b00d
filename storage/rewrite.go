package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/disk"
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
	r.init(s, table.Storage)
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
	// Going by each part's first row keeps a table's rows near their order of arrival.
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
		return cmp.Compare(firstA, firstB)
	})
	for _, source := range readers {
		live := clearBits(nil, source.part.deadBy(r.asOf, source.born), 0, source.born)
		err := source.eachOf(ids, live, func(b *vector.Batch) error {
			return cmp.Or(interrupted(ctx), r.append(r.table, columns, b, r.asOf))
		})
		if err != nil {
			return err
		}
	}
	if err := r.writeAll(); err != nil || len(r.made) == 0 {
		return err
	}
	return disk.SyncDir(r.store.FS, r.store.dir.join(dataDir))
}

func (r *rewrite) install() error {
	deleted := roaring64.New()
	for _, p := range r.sources {
		var positions []int32
		for _, d := range p.deathsAfter(r.asOf) {
			positions = append(positions, d.positions...)
		}
		source := r.store.reader(r.table, p, r.asOf)
		err := source.eachOf(rowIDKey.Reads, positions, func(b *vector.Batch) error {
			for _, id := range b.Columns[0].Words {
				deleted.Add(uint64(id))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	tc := &tableChange{storage: r.storage, removed: r.sources, folded: r.folded}
	for _, p := range r.made {
		copied := r.store.reader(r.table, p, future)
		positions, err := copied.findIDs(deleted, future)
		if err != nil {
			return err
		}
		added := newFilePart(p.id, p.groups, p.file.Load(), forgotten)
		added.delete(positions, forgotten)
		tc.added = append(tc.added, added)
	}
	return r.store.commit(&change{tables: []*tableChange{tc}, moves: true, validate: func(applied *state) error {
		if now := applied.catalog.Table(r.table.OID); now == nil || now.Storage != r.storage {
			return errTableGone
		}
		return nil
	}})
}
