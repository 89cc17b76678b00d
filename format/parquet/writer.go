package parquet

import (
	"io"
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"github.com/gpgo/gpgo/sql/vector"
)

// Writer writes one file. It belongs to one goroutine.
type Writer struct {
	sink    *pq.GenericWriter[any]
	columns []*Output
	rows    []pq.Row
	buffer  [32]byte // for a scaled numeric
}

// NewWriter starts a file of at least one column. All must be settled.
func NewWriter(out io.Writer, columns []*Output) *Writer {
	sink := pq.NewGenericWriter[any](out, schemaOf(columns), pq.Compression(&pq.Snappy), pq.DataPageVersion(1))
	return &Writer{sink: sink, columns: columns}
}

// Write adds rows to the present row group, which stays in memory until it ends.
func (w *Writer) Write(b *vector.Batch) error {
	w.rows = slices.Grow(w.rows[:0], b.Rows)[:b.Rows]
	for i := range w.rows {
		row := w.rows[i][:0]
		for index, column := range w.columns {
			row = column.appendValue(row, index, b.Columns[index].Value(i, w.buffer[:]))
		}
		w.rows[i] = row
	}
	_, err := w.sink.WriteRows(w.rows)
	return err
}

// EndRowGroup writes the rows so far as a row group.
func (w *Writer) EndRowGroup() error { return w.sink.Flush() }

// Close writes the last row group and the footer. It does not close the output.
func (w *Writer) Close() error { return w.sink.Close() }

// orderedGroup keeps the columns' order, where a Group sorts them by name.
type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }

func schemaOf(columns []*Output) *pq.Schema {
	root := orderedGroup{Group: pq.Group{}}
	for _, column := range columns {
		node := column.node()
		root.Group[column.Name] = node
		root.fields = append(root.fields, pq.Group{column.Name: node}.Fields()...)
	}
	return pq.NewSchema("row", root)
}
