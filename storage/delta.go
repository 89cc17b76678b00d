package storage

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// ChangedTables returns the tables that the transaction has written to, created or given new storage.
func (t *Txn) ChangedTables() (oids []catalog.OID) {
	for _, w := range t.writes {
		oids = append(oids, w.table)
	}
	for _, edit := range t.edits.list {
		if table, ok := edit.after.(*catalog.Table); ok && t.Replaced(table) {
			oids = append(oids, edit.oid)
		}
	}
	slices.Sort(oids)
	return slices.Compact(oids)
}

// HasChanged reports whether a table is one of the ChangedTables.
func (t *Txn) HasChanged(table *catalog.Table) bool {
	return t.writeSet(table.Storage) != nil || t.Replaced(table)
}

// Replaced reports whether a table's storage is the transaction's own, so that WrittenRows is not relative to any committed rows.
func (t *Txn) Replaced(table *catalog.Table) bool { return !hasStorage(t.store.Catalog(), table) }

// Predates reports whether the transaction's snapshot is older than a table's storage, which it then sees as empty.
func (t *Txn) Predates(table *catalog.Table) bool {
	return t.first != nil && !hasStorage(t.first.catalog, table)
}

func hasStorage(c *catalog.Catalog, table *catalog.Table) bool {
	known := c.Table(table.OID)
	return known != nil && known.Storage == table.Storage
}

// WrittenRows shows visit the given columns of the committed rows that the
// transaction has deleted, with a weight of -1, and of those that it adds, with 1.
func (t *Txn) WrittenRows(table *catalog.Table, columns []catalog.ColumnID, visit func(rows *vector.Batch, weight int64) error) error {
	w := t.writeSet(table.Storage)
	if w == nil {
		return nil
	}
	latest := t.Latest()
	defer latest.Close()
	for p := range latest.parts(table) {
		r, weight := t.store.reader(table, p.part, p.stamp), int64(1)
		var positions []int32
		var err error
		if !p.committed {
			positions = clearBits(nil, p.deadBy(future, r.born), 0, r.born)
		} else if w.deletesAny() {
			weight = -1
			positions, err = r.findIDs(&w.deleted, p.stamp)
		}
		if err == nil {
			err = r.eachOf(columns, positions, func(b *vector.Batch) error { return visit(b, weight) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
