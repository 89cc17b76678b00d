package table

import (
	"strconv"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// A keyed table has Hudi's five meta fields. The record key and the partition
// path are stored, and the others are made here as they are read.

// isNullMetaField reports whether a column is a meta field of a table with virtual keys, where all read as NULL.
func (r *Reader) isNullMetaField(id catalog.ColumnID) bool {
	return catalog.FileName <= id && id <= catalog.CommitTime && r.Table.Keyed.VirtualKeys
}

func isCommitText(id catalog.ColumnID) bool {
	return id == catalog.CommitTime || id == catalog.CommitSeqno
}

func (r *Reader) commitTextColumn(id catalog.ColumnID) (*vector.Packed, error) {
	v := new(vector.Vector)
	err := r.gatherCommitText(v, id, PositionRange(0, r.Rows()))
	return vector.Pack(v), err
}

// gatherCommitText prints the rows' CommitTime or CommitSeqno, which are NULL until they are committed.
func (r *Reader) gatherCommitText(dst *vector.Vector, id catalog.ColumnID, positions []int32) error {
	dst.Reset(vector.Bytes, len(positions))
	if r.Fragment.uncommitted {
		dst.Fill(types.Text, types.Null, len(positions))
		return nil
	}
	row := 0
	instants := map[int64]string{}
	return r.Each([]catalog.ColumnID{InsertSeq, catalog.RowID}, positions, func(b *vector.Batch) error {
		commits, rowIDs := b.Columns[0].Words, b.Columns[1].Words
		for i, commit := range commits {
			instant, known := instants[commit]
			if !known {
				instant = InstantOf(uint64(commit)).String()
				instants[commit] = instant
			}
			heap := append(dst.Heap(), instant...)
			if id == catalog.CommitSeqno {
				heap = append(heap, "_0_"...)
				heap = strconv.AppendInt(heap, rowIDs[i], 10)
			}
			dst.SetAppended(row, heap)
			row++
		}
		return nil
	})
}
