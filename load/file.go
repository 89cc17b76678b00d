package load

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/vector"
)

// fileLoad is the loading of one file.
type fileLoad struct {
	*copier
	layout  *dataset.Layout
	file    *dataset.File
	reading *dataset.Reading
	// positions has the place in the table of each column that is copied. The others get their defaults.
	positions []int
}

func (l *loader) loadFile(t *table, layout *dataset.Layout, file *dataset.File, in dataset.Input) error {
	f := &fileLoad{copier: &copier{loader: l, table: t, file: in.Name}, layout: layout, file: file}
	for at, c := range t.columns {
		if file.Has(at) {
			f.positions = append(f.positions, at)
			f.columns = append(f.columns, c)
		}
	}
	if file.Format == "" || len(f.columns) == 0 {
		return nil
	}
	var err error
	if f.reading, err = layout.Read(l.ctx, file, in, nil); err != nil {
		return err
	}
	defer f.reading.Close()
	if file.Format == tabular.Parquet {
		return dataset.InFile(in.Name, f.run(f.sendParquet))
	}
	return dataset.InFile(in.Name, f.run(func() error { return f.reading.Text().Visit(l.ctx, f.newVisitor) }))
}

// newVisitor checks and writes a chunk's rows while others do theirs, and sends them in its turn.
func (f *fileLoad) newVisitor() tabular.Visitor {
	e := newEncoder(f.columns, f.table.exists)
	normalizers := make([]*infer.Normalizer, len(f.positions))
	for i, at := range f.positions {
		normalizers[i] = f.layout.NewNormalizer(f.layout.Columns[at])
	}
	return func(c *tabular.Chunk, await func() bool) error {
		e.reset()
		rows, err := c.Next(vector.BatchRows)
		for ; rows != nil; rows, err = c.Next(vector.BatchRows) {
			if err = f.encodeText(e, rows, normalizers); err != nil {
				break
			}
		}
		if !await() {
			return nil
		}
		return cmp.Or(f.send(e), err)
	}
}

func (f *fileLoad) encodeText(e *encoder, rows *field.Rows, normalizers []*infer.Normalizer) error {
	positions, err := f.layout.Positions(f.file, rows.Names)
	if err != nil {
		return err
	}
	for _, broken := range rows.Broken {
		e.addBad(broken.Line, rows.Data, broken.Refs, broken.Err)
	}
	for i, at := range f.positions {
		if own := slices.Index(positions, at); own >= 0 {
			e.refs[i] = normalizers[i].Normalize(rows, own, func(row int, err error) { e.reject(row, i, err) })
			continue
		}
		ref := int64(field.Null)
		if value, inFolder := f.file.Partition[at]; inFolder && !value.Null {
			ref = rows.Data.Added(f.columns[i].t.Print(rows.Data, value, format))
		}
		e.refs[i] = slices.Repeat([]int64{ref}, rows.Len())
	}
	e.encode(rows)
	return nil
}

// readAhead spares a remote file a request for each page.
const readAhead = 16 << 20

// sendParquet prints a Parquet file's rows, so that they are checked and sent like any other file's.
func (f *fileLoad) sendParquet() error {
	e := newEncoder(f.columns, f.table.exists)
	cursor := f.reading.NewCursor(f.positions, format, readAhead)
	defer cursor.Close()
	cursor.Reject = e.reject
	rows := &field.Rows{Columns: make([]field.Column, len(f.columns))}
	for {
		e.reset()
		b, err := cursor.Next()
		if b == nil {
			return err
		}
		rows.Data = rows.Data[:0]
		rows.Lines = rows.Lines[:0]
		for row := range b.Rows {
			rows.Lines = append(rows.Lines, cursor.LineOf(row))
		}
		for i, v := range b.Columns {
			e.refs[i] = dataset.AppendPrinted(e.refs[i][:0], &rows.Data, v, f.columns[i].t, format)
			rows.Columns[i].Refs = e.refs[i]
		}
		e.encode(rows)
		if err := f.send(e); err != nil {
			return err
		}
	}
}
