package opentable

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/deletion"
	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// vectorFormat is that of the files that hold deletion vectors.
const vectorFormat = "PUFFIN"

// deleteFile is read when the first data file that it may apply to is.
type deleteFile struct {
	*iceberg.Entry

	mu     sync.Mutex
	isRead bool
	// It has positions, or else the keys of equality deletes.
	positions iceberg.Positions
	keys      map[string]bool
}

// appliesTo reports whether deletes of a data file's partition can be for that file.
func (d *deleteFile) appliesTo(data *iceberg.Entry) bool {
	if d.Content == iceberg.EqualityDeletes {
		return data.Sequence < d.Sequence
	}
	return data.Sequence <= d.Sequence && d.MayDeleteFrom(data.Path)
}

// deletedFrom returns the deleted rows of a data file.
func (t *icebergTable) deletedFrom(ctx context.Context, data *iceberg.Entry, file dataset.OpenFile) (*roaring.Bitmap, error) {
	deleted := roaring.New()
	// byColumns has the equality deletes that compare the same columns together.
	byColumns := map[string][]*deleteFile{}
	for _, d := range slices.Concat(t.deletes[""], t.deletes[data.PartitionKey()]) {
		if !d.appliesTo(data) {
			continue
		}
		if err := t.load(ctx, d, file.Reserve); err != nil {
			return nil, err
		}
		if rows := d.positions[data.Path]; rows != nil {
			deleted.Or(rows)
		} else if d.Content == iceberg.EqualityDeletes {
			columns := fmt.Sprint(d.EqualityIDs)
			byColumns[columns] = append(byColumns[columns], d)
		}
	}
	for _, group := range byColumns {
		row := int64(0)
		err := t.eachKey(file.Footer, file.Section, group[0].EqualityIDs, t.identities(data), func(key []byte) error {
			if row > math.MaxUint32 {
				return deletion.ErrFarRow()
			}
			if slices.ContainsFunc(group, func(d *deleteFile) bool { return d.keys[string(key)] }) {
				deleted.Add(uint32(row))
			}
			row++
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return deleted, nil
}

func (t *icebergTable) load(ctx context.Context, d *deleteFile, reserve func(bytes int) error) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.isRead {
		return nil
	}
	hold := func(bytes int) error { return reserve(int(t.held.Add(int64(bytes)))) }
	switch location := t.locate(d.Path); {
	case d.Format == vectorFormat:
		d.positions = iceberg.Positions{}
		d.positions[d.Referenced], err = t.deletionVector(ctx, location, d.Offset, d.Length, d.Rows)
	case d.Content == iceberg.PositionDeletes:
		err = t.withSection(ctx, location, func(in *io.SectionReader) (err error) {
			d.positions, err = iceberg.ReadPositions(in)
			return err
		})
	default:
		err = t.withSection(ctx, location, func(in *io.SectionReader) error { return t.loadKeys(d, in, hold) })
	}
	for _, rows := range d.positions {
		if err == nil {
			err = hold(int(rows.GetSizeInBytes()))
		}
	}
	d.isRead = err == nil
	return err
}

func (t *icebergTable) loadKeys(d *deleteFile, in *io.SectionReader, hold func(bytes int) error) error {
	const bytesPerKey, step = 24, 64 << 10
	footer, err := parquet.Open(in)
	if err != nil {
		return err
	}
	d.keys = map[string]bool{}
	unreserved := 0
	return t.eachKey(footer, in, d.EqualityIDs, t.identities(d.Entry), func(key []byte) (err error) {
		d.keys[string(key)] = true
		unreserved += bytesPerKey + len(key)
		if unreserved >= step {
			err = hold(unreserved)
			unreserved = 0
		}
		return err
	})
}

// keyPart is a column that equality deletes compare, as one file has it.
type keyPart struct {
	t types.T
	// stored is its place among the columns that are read, or -1 if every row has the value fixed.
	stored int
	fixed  types.Value
}

// keyParts finds the columns with some ids in a file, and returns also those of them that must be read from it.
func (t *icebergTable) keyParts(footer *parquet.File, ids []int32, identities map[int32]types.Value) (parts []keyPart, columns []parquet.Column, _ error) {
	if len(ids) == 0 {
		return nil, nil, codec.Damaged(errors.New("equality deletes name no column"))
	}
	for _, id := range ids {
		field := t.metadata.AnyField(id)
		if field == nil || field.Type.Fields != nil {
			return nil, nil, pgerr.Unsupported("an equality delete by a field of a nested column")
		}
		declared, err := field.Declare(t.mapping)
		if err != nil {
			return nil, nil, err
		}
		column, isStored, err := footer.Find(&declared)
		if err != nil {
			return nil, nil, err
		}
		part := keyPart{t: declared.Type(), stored: -1, fixed: types.Null}
		value, isFixed := identities[id]
		switch {
		case isStored:
			part = keyPart{t: column.Type, stored: len(columns)}
			columns = append(columns, column)
		case isFixed:
			part.fixed = value
		case field.HasDefault():
			if part.fixed, err = field.Default(); err != nil {
				return nil, nil, err
			}
		}
		parts = append(parts, part)
	}
	return parts, columns, nil
}

// eachKey shows visit, for each row of a file, bytes that stand for its values of some columns.
// Those are their texts, which stay the same when a type is widened.
func (t *icebergTable) eachKey(footer *parquet.File, in *io.SectionReader, ids []int32, identities map[int32]types.Value, visit func([]byte) error) error {
	parts, columns, err := t.keyParts(footer, ids, identities)
	if err != nil {
		return err
	}
	format := types.DefaultFormat()
	var key []byte
	var buffer [32]byte
	return footer.Each(in, columns, func(b *vector.Batch) error {
		for row := range b.Rows {
			key = key[:0]
			for _, part := range parts {
				value := part.fixed
				if part.stored >= 0 {
					value = b.Columns[part.stored].Value(row, buffer[:])
				}
				if !value.Null {
					key = part.t.Print(append(key, '='), value, format)
				}
				key = append(key, 0) // which no text has
			}
			if err := visit(key); err != nil {
				return err
			}
		}
		return nil
	})
}
