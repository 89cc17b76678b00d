package table

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

type summaryKey struct {
	column catalog.ColumnID
	typ    types.OID
}

// FilesSummary describes a column of all of Files, without reading one.
func (m *Manifest) FilesSummary(column *catalog.Column) *datafile.Summary {
	key := summaryKey{column: column.ID, typ: column.Type.OID}
	// The key does not tell apart the missing values of two versions of a column.
	if known, ok := m.summaries.Load(key); ok && column.Missing == nil {
		return known.(*datafile.Summary)
	}
	all := new(datafile.Summary)
	for _, f := range m.Files {
		all.Merge(column.Type, f.Summary(column))
	}
	m.summaries.Store(key, all)
	return all
}

// Summary describes a column, deleted rows included, without reading a file.
func (f *Fragment) Summary(column *catalog.Column) *datafile.Summary {
	if mem := f.mem.Load(); mem != nil {
		if mem.vector(column.ID) != nil {
			return mem.summary(column.ID, column.Type)
		}
	} else if chunk := f.File().Chunk(column.ID); chunk != nil {
		return &chunk.Summary
	}
	return missingSummary(column, f.Rows())
}

// missingSummary describes a column in rows that are older than it.
func missingSummary(column *catalog.Column, rows int) *datafile.Summary {
	var one vector.Vector
	one.Fill(column.Type, missingValue(column), 1)
	summary := datafile.Summarize(column.Type, &one)
	summary.Rows = rows
	summary.Nulls *= rows
	summary.Bytes *= int64(rows)
	return &summary
}
