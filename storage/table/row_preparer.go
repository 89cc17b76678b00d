package table

import (
	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// rowPreparer turns a table's rows into those that a Writer stores, and finds their key groups. Its buffers
// save a write of one row from allocating. It belongs to one goroutine.
type rowPreparer struct {
	def     *catalog.Table
	columns []datafile.Column
	placer  *distribution.Placer
	keys    []catalog.ColumnID

	ids       vector.Vector
	stored    vector.Batch
	keyValues []*vector.Vector
}

func newRowPreparer(def *catalog.Table) *rowPreparer {
	p := &rowPreparer{def: def, columns: StoredColumns(def)}
	p.placer, p.keys = newPlacer(def)
	return p
}

// storedBatch makes a batch of StoredColumns from one of the table's own columns.
func (p *rowPreparer) storedBatch(rows *vector.Batch, ids []int64) *vector.Batch {
	def, stored := p.def, &p.stored
	p.ids.Words = ids
	stored.Rows = rows.Rows
	stored.Columns = append(stored.Columns[:0], &p.ids)
	stored.Columns = append(stored.Columns, rows.Columns...)
	if storesMetaFields(def) {
		recordKeys := keyed.RecordKeys(def, Project(def, stored, def.Keyed.RecordKey))
		stored.Columns = append(stored.Columns, recordKeys, partitionPaths(def, stored))
	}
	return stored
}

// groupsOf returns the key group of each row of a batch of StoredColumns.
func (p *rowPreparer) groupsOf(stored *vector.Batch) []distribution.Group {
	p.keyValues = p.keyValues[:0]
	for _, id := range p.keys {
		p.keyValues = append(p.keyValues, stored.Columns[p.def.Position(id)+1])
	}
	return p.placer.Groups(p.keyValues)
}

// forgetRows lets go of the caller's vectors.
func (p *rowPreparer) forgetRows() {
	p.ids.Words = nil
	clear(p.stored.Columns)
	clear(p.keyValues)
}
