package table

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// RowIDColumn asks a reader for the row ids alone.
var RowIDColumn = []catalog.ColumnID{catalog.RowID}

// StoredColumns returns the columns of a table's new fragments: the row id, the
// table's own, and the stored meta fields.
func StoredColumns(def *catalog.Table) []datafile.Column {
	columns := make([]datafile.Column, 0, len(def.Columns)+2)
	columns = append(columns, datafile.Column{ID: catalog.RowID, Type: types.Int8})
	for i := range def.Columns {
		columns = append(columns, datafile.Column{ID: def.Columns[i].ID, Type: def.Columns[i].Type})
	}
	if storesMetaFields(def) {
		columns = append(columns,
			datafile.Column{ID: catalog.RecordKey, Type: types.Text},
			datafile.Column{ID: catalog.PartitionPath, Type: types.Text})
	}
	return columns
}

func storesMetaFields(def *catalog.Table) bool { return def.Keyed != nil && !def.Keyed.VirtualKeys }

func partitionPaths(def *catalog.Table, stored *vector.Batch) *vector.Vector {
	return keyed.PartitionPaths(def, Project(def, stored, def.Keyed.PartitionColumns()), stored.Rows)
}

// Project picks the row id or some of a table's own columns from a batch of its StoredColumns.
func Project(def *catalog.Table, stored *vector.Batch, ids []catalog.ColumnID) []*vector.Vector {
	columns := make([]*vector.Vector, len(ids))
	for i, id := range ids {
		columns[i] = stored.Columns[def.Position(id)+1] // the row id's Position is -1
	}
	return columns
}

// ColumnTypes returns the types of some of a table's own columns, or of the row id.
func ColumnTypes(def *catalog.Table, ids []catalog.ColumnID) []types.T {
	list := make([]types.T, len(ids))
	for i, id := range ids {
		list[i] = types.Int8
		if column := def.Column(id); column != nil {
			list[i] = column.Type
		}
	}
	return list
}
