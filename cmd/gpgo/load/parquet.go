package load

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	pf "github.com/parquet-go/parquet-go/format"
)

// parquetRows reads a Parquet file.
type parquetRows struct {
	reader   *parquet.GenericReader[any]
	fields   []*parquetField
	names    []sourceColumn
	buffer   []parquet.Row
	batch    []parquet.Row
	leaves   leafValues
	record   record
	progress func(done, total int64)
}

func openParquet(in *input, progress func(done, total int64)) (_ *parquetRows, err error) {
	defer survive(&err)
	file, err := parquet.OpenFile(in.file, in.size)
	if err != nil {
		return nil, errDamaged(err)
	}
	leaves := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e pf.SchemaElement) bool { return !e.Type.Valid })
	p := &parquetRows{reader: parquet.NewGenericReader[any](file), buffer: make([]parquet.Row, 256), leaves: make(leafValues, len(leaves)), progress: progress}
	for _, column := range file.Root().Columns() {
		f := newParquetField(column, leaves)
		p.fields, p.names = append(p.fields, f), append(p.names, sourceColumn{column.Name(), f.sqlType()})
	}
	p.record.fields = make([]field, len(p.fields))
	return p, nil
}

// survive reports the library's panic on a malformed file as an error.
func survive(err *error) {
	if r := recover(); r != nil {
		*err = errDamaged(fmt.Errorf("%v", r))
	}
}

func (p *parquetRows) columns() []sourceColumn { return p.names }

func (p *parquetRows) next() (_ *record, err error) {
	defer survive(&err)
	if int64(p.record.line) == p.reader.NumRows() {
		return nil, io.EOF
	}
	if len(p.batch) == 0 {
		n, err := p.reader.ReadRows(p.buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, errDamaged(err)
		} else if n == 0 {
			return nil, errDamaged(io.ErrUnexpectedEOF)
		}
		p.batch = p.buffer[:n]
		p.progress(int64(p.record.line), p.reader.NumRows())
	}
	p.batch[0].Range(func(i int, values []parquet.Value) bool {
		p.leaves[i] = values
		return true
	})
	rest := p.leaves
	for i, f := range p.fields {
		p.record.fields[i], rest = f.read(p.record.fields[i].text[:0], rest[:f.leaves]), rest[f.leaves:]
	}
	p.batch = p.batch[1:]
	p.record.line++
	return &p.record, nil
}
