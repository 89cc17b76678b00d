package iceberg

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/deletion"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The ids of the columns of a file of position deletes.
const (
	deletedPathID     = 2147483546
	deletedPositionID = 2147483545
)

// Positions has some rows of each of some files, by their paths.
type Positions map[string]*roaring.Bitmap

// Add adds all of some others, which it does not keep.
func (p Positions) Add(path string, rows *roaring.Bitmap) {
	if p[path] == nil {
		p[path] = roaring.New()
	}
	p[path].Or(rows)
}

// Count returns the number of rows.
func (p Positions) Count() (rows int64) {
	for _, each := range p {
		rows += int64(each.GetCardinality())
	}
	return rows
}

// MayDeleteFrom reports whether an entry of position deletes may name a data file.
func (e *Entry) MayDeleteFrom(path string) bool {
	if e.Referenced != "" {
		return e.Referenced == path
	}
	m := e.Metrics[deletedPathID]
	return (m.Lower == nil || string(m.Lower) <= path) && (m.Upper == nil || path <= string(m.Upper))
}

// WritePositions writes a file of position deletes, and returns the metrics for its entry.
func WritePositions(out io.Writer, deleted Positions) (map[int32]Metrics, error) {
	columns := []*parquet.Output{parquet.NewOutput("file_path", types.Text), parquet.NewOutput("pos", types.Int8)}
	columns[0].ID, columns[1].ID = deletedPathID, deletedPositionID
	w := parquet.NewWriter(out, columns, "zstd")
	defer w.Abandon()
	paths := slices.Sorted(maps.Keys(deleted))
	b := vector.NewBatch(len(columns))
	for _, path := range paths {
		for rows := range slices.Chunk(deleted[path].ToArray(), vector.BatchRows) {
			b.Rows = len(rows)
			b.Columns[0].Fill(types.Text, types.TextValue(path), len(rows))
			b.Columns[1].Words = sliceutil.Map(rows, func(row uint32) int64 { return int64(row) })
			if err := w.Write(b); err != nil {
				return nil, err
			}
		}
	}
	bounds := Metrics{Values: deleted.Count(), NaNs: Unknown, Lower: []byte(paths[0]), Upper: []byte(paths[len(paths)-1])}
	return map[int32]Metrics{deletedPathID: bounds}, w.Close()
}

// ReadPositions reads a file of position deletes.
func ReadPositions(in *io.SectionReader) (Positions, error) {
	file, err := parquet.Open(in)
	if err != nil {
		return nil, err
	}
	path, hasPath, pathErr := file.Find(&parquet.Declared{ID: deletedPathID, StoredNames: []string{"file_path"}, Scalar: types.Text})
	position, hasPosition, positionErr := file.Find(&parquet.Declared{ID: deletedPositionID, StoredNames: []string{"pos"}, Scalar: types.Int8})
	if !hasPath || !hasPosition || !path.Type.Is(types.Text) || !position.Type.Is(types.Int8) {
		return nil, cmp.Or(pathErr, positionErr, damaged(errors.New("it holds no position deletes")))
	}
	deleted := Positions{}
	err = file.Each(in, []parquet.Column{path, position}, func(b *vector.Batch) error {
		paths, positions := b.Columns[0], b.Columns[1]
		if paths.HasNulls() || positions.HasNulls() {
			return damaged(errors.New("a position delete is null"))
		}
		var rows *roaring.Bitmap
		for i, position := range positions.Words {
			if i == 0 || paths.Words[i] != paths.Words[i-1] {
				if rows = deleted[paths.Text(i)]; rows == nil {
					rows = roaring.New()
					deleted[string(paths.Bytes(i))] = rows
				}
			}
			if position < 0 || position > math.MaxUint32 {
				return deletion.ErrFarRow()
			}
			rows.Add(uint32(position))
		}
		return nil
	})
	return deleted, err
}
