package storage

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
)

// ChangedTables returns the tables that the transaction has written to, created or given new storage,
// and the partitioned ones whose partitions it has done so to, or attached or taken away.
func (t *Txn) ChangedTables() (oids []catalog.OID) {
	if len(t.writes) == 0 && len(t.edits.list) == 0 {
		return nil
	}
	current, committed := t.Catalog(), t.store.Catalog()
	addAncestors := func(c *catalog.Catalog, oid catalog.OID) {
		if def := c.Table(oid); def != nil {
			for _, ancestor := range catalog.Ancestors(c, def) {
				oids = append(oids, ancestor.OID)
			}
		}
	}
	for _, w := range t.writes {
		oids = append(oids, w.table)
		addAncestors(current, w.table)
	}
	for _, edit := range t.edits.list {
		if def, ok := edit.after.(*catalog.Table); ok && t.Replaced(def) {
			oids = append(oids, edit.oid)
		}
		addAncestors(current, edit.oid)
		addAncestors(committed, edit.oid)
	}
	slices.Sort(oids)
	return slices.Compact(oids)
}

// HasChanged reports whether a table is one of the ChangedTables.
func (t *Txn) HasChanged(def *catalog.Table) bool {
	if def.IsPartitioned() {
		return slices.Contains(t.ChangedTables(), def.OID)
	}
	return t.writeSet(def.Storage) != nil || t.Replaced(def)
}

// Replaced reports whether a table's storage is the transaction's own, so that WrittenRows is not relative to any committed rows.
func (t *Txn) Replaced(def *catalog.Table) bool { return !hasStorage(t.store.Catalog(), def) }

// Predates reports whether the transaction's snapshot is older than a table's storage, which it then sees as empty.
func (t *Txn) Predates(def *catalog.Table) bool {
	return t.first != nil && !hasStorage(t.first.catalog, def)
}

// WrittenRows shows visit the given columns of the committed rows that the
// transaction has deleted, with a weight of -1, and of those that it adds, with 1.
func (t *Txn) WrittenRows(def *catalog.Table, columns []catalog.ColumnID, visit func(rows *vector.Batch, weight int64) error) error {
	if def.IsPartitioned() {
		return t.writtenToPartitions(def, columns, visit)
	}
	w := t.writeSet(def.Storage)
	if w == nil {
		return nil
	}
	latest := t.Latest()
	defer latest.Close()
	for f, seq := range latest.fragments(def) {
		r := latest.reader(def, f, seq)
		var positions []int32
		var weight int64
		var err error
		switch {
		case f.Uncommitted():
			weight = 1
			positions = r.Live(seq)
		case !w.deleted.empty():
			weight = -1
			positions, err = index.FindIDs(&r, &w.deleted.all, seq)
		}
		if err != nil {
			return err
		}
		err = r.Each(columns, positions, func(b *vector.Batch) error { return visit(b, weight) })
		if err != nil {
			return err
		}
	}
	return nil
}
