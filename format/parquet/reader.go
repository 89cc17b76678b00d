package parquet

import (
	"errors"
	"fmt"
	"io"

	pq "github.com/parquet-go/parquet-go"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Column describes a column of a file that is read.
type Column struct {
	Name string
	Type types.T
	// Nested marks a structure, a map or a list of either, which is read as json.
	Nested bool
}

// readRows is the most in a batch. It is small, since nothing bounds a row's width.
const readRows = min(256, vector.BatchRows)

// Reader reads a file from start to end. It belongs to one goroutine.
//
// Values are as the file has them. Text may not be UTF-8, json may be malformed,
// and a date or a numeric may be out of its type's range: the caller must check them.
type Reader struct {
	source  *pq.GenericReader[any]
	columns []Column
	fields  []*field
	unread  int64

	rows   []pq.Row
	leaves leafValues
	batch  *vector.Batch
}

// NewReader reads a file's footer.
func NewReader(in io.ReaderAt, size int64) (_ *Reader, err error) {
	defer recoverMalformed(&err)
	file, err := pq.OpenFile(in, size)
	if err != nil {
		return nil, err
	}
	var leaves []pf.SchemaElement
	for _, element := range file.Metadata().Schema {
		if element.Type.Valid {
			leaves = append(leaves, element)
		}
	}
	r := &Reader{
		source: pq.NewGenericReader[any](file),
		rows:   make([]pq.Row, readRows),
		leaves: make(leafValues, len(leaves)),
	}
	for _, column := range file.Root().Columns() {
		f := newField(column, leaves)
		r.fields = append(r.fields, f)
		r.columns = append(r.columns, Column{Name: f.name, Type: f.sqlType(), Nested: f.isNested()})
	}
	r.unread = r.Rows()
	r.batch = vector.NewBatch(len(r.columns))
	return r, nil
}

// recoverMalformed reports a panic on a malformed file, which the library is prone to, as an error.
func recoverMalformed(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}

// Columns describes the file's columns.
func (r *Reader) Columns() []Column { return r.columns }

// Rows returns the number of rows that the footer claims.
func (r *Reader) Rows() int64 { return r.source.NumRows() }

// Next returns some rows, which last until the next call, or io.EOF.
func (r *Reader) Next() (_ *vector.Batch, err error) {
	defer recoverMalformed(&err)
	if r.unread == 0 {
		return nil, io.EOF
	}
	n, err := r.source.ReadRows(r.rows[:min(r.unread, readRows)])
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if n == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	r.unread -= int64(n)

	r.batch.Rows = n
	for i, v := range r.batch.Columns {
		kind := vector.KindOf(r.columns[i].Type)
		if kind == vector.Scaled {
			kind = vector.Bytes // which holds any coefficient that the file may have
		}
		v.Reset(kind, n)
	}
	for i, row := range r.rows[:n] {
		r.setRow(i, row)
	}
	return r.batch, nil
}

// setRow converts one row of the batch.
func (r *Reader) setRow(i int, row pq.Row) {
	row.Range(func(leaf int, values []pq.Value) bool {
		r.leaves[leaf] = values
		return true
	})
	rest := r.leaves
	for column, f := range r.fields {
		v := r.batch.Columns[column]
		values := rest[:f.leaves]
		rest = rest[f.leaves:]
		switch {
		case f.isNull(values):
			v.SetNull(i)
		case f.isNested():
			v.SetAppended(i, f.appendJSON(v.Heap(), values))
		case f.shape != scalarShape:
			v.SetBytes(i, f.array(values).Bytes)
		case f.isWordDecimal:
			v.SetAppended(i, decimal.AppendScaled(v.Heap(), integer(values[0][0]), f.scale))
		case v.Kind == vector.Bytes:
			v.SetBytes(i, f.convert(values[0][0]).Bytes)
		default:
			v.Words[i] = f.convert(values[0][0]).Word
		}
	}
}
