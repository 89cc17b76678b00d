package storage

import (
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datadir"
)

// virtual reports whether a column is a meta field that reads as NULL.
func (r *reader) virtual(id catalog.ColumnID) bool {
	return catalog.FileName <= id && id <= catalog.CommitTime && r.table.Keyed.VirtualKeys
}

// metaField makes a whole column of a meta field that is not stored.
func (r *reader) metaField(id catalog.ColumnID) (*vector.Packed, error) {
	if id == catalog.FileName {
		return repeated(types.Text, types.TextValue(r.part.name(r.table)), r.Rows()), nil
	}
	v := new(vector.Vector)
	err := r.gatherCommitText(v, id, positionRange(0, r.Rows()))
	return vector.Pack(v), err
}

// name returns the part's file name, or one for the piece of the commit log that holds it.
func (p *part) name(table *catalog.Table) string {
	name := datadir.FileName(table.Storage, p.id)
	if p.mem.Load() != nil {
		return strings.TrimSuffix(name, datadir.FileSuffix) + ".log"
	}
	return name
}

// gatherCommitText prints the rows' instants or sequence numbers, which are NULL until they are committed.
func (r *reader) gatherCommitText(dst *vector.Vector, id catalog.ColumnID, positions []int32) error {
	dst.Reset(vector.Bytes, len(positions))
	if r.part.uncommitted {
		dst.Fill(types.Text, types.Null, len(positions))
		return nil
	}
	row, instants := 0, map[int64]string{}
	return r.eachOf([]catalog.ColumnID{commitColumn, catalog.RowID}, positions, func(b *vector.Batch) error {
		for i, commit := range b.Columns[0].Words {
			instant, known := instants[commit]
			if !known {
				instant = remember(&instants, commit, instantOf(uint64(commit)).String())
			}
			text := append(dst.Heap(), instant...)
			if id == catalog.CommitSeqno {
				text = strconv.AppendInt(append(text, "_0_"...), b.Columns[1].Words[i], 10)
			}
			dst.SetAppended(row, text)
			row++
		}
		return nil
	})
}
