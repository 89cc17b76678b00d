package table

import (
	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// layout is what a Writer derives from a table's definition, with buffers that
// save a write of one row from allocating. It belongs to one goroutine.
type layout struct {
	def     *catalog.Table
	columns []datafile.Column
	placer  *distribution.Placer
	keys    []catalog.ColumnID

	ids       vector.Vector
	stored    vector.Batch
	keyValues []*vector.Vector
}

func newLayout(def *catalog.Table) *layout {
	l := &layout{def: def, columns: StoredColumns(def)}
	l.placer, l.keys = newPlacer(def)
	return l
}

// storedBatch makes a batch of StoredColumns from one of the table's own columns.
func (l *layout) storedBatch(rows *vector.Batch, ids []int64) *vector.Batch {
	def, stored := l.def, &l.stored
	l.ids.Words = ids
	stored.Rows = rows.Rows
	stored.Columns = append(stored.Columns[:0], &l.ids)
	stored.Columns = append(stored.Columns, rows.Columns...)
	if storesMetaFields(def) {
		recordKeys := keyed.RecordKeys(def, Project(def, stored, def.Keyed.RecordKey))
		stored.Columns = append(stored.Columns, recordKeys, partitionPaths(def, stored))
	}
	return stored
}

// groupsOf returns the key group of each row of a batch of StoredColumns.
func (l *layout) groupsOf(stored *vector.Batch) []distribution.Group {
	l.keyValues = l.keyValues[:0]
	for _, id := range l.keys {
		l.keyValues = append(l.keyValues, stored.Columns[l.def.Position(id)+1])
	}
	return l.placer.Groups(l.keyValues)
}

// forgetRows lets go of the caller's vectors.
func (l *layout) forgetRows() {
	l.ids.Words = nil
	clear(l.stored.Columns)
	clear(l.keyValues)
}
