package load

import (
	"errors"
	"io"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/vector"
)

// parquetRows prints a Parquet file's rows, so that they are checked and sent like any other file's.
type parquetRows struct {
	reader   *parquet.Reader
	names    []sourceColumn
	progress func(done, total int64)

	batch  *vector.Batch
	row    int // the next of the batch
	record record
}

func openParquet(in *input, progress func(done, total int64)) (*parquetRows, error) {
	reader, err := parquet.NewReader(in.file, in.size)
	if err != nil {
		return nil, errDamaged(err)
	}
	p := &parquetRows{reader: reader, progress: progress, batch: new(vector.Batch)}
	for _, column := range reader.Columns() {
		sqlType := column.Type.String()
		if column.Nested {
			sqlType = "jsonb"
		}
		p.names = append(p.names, sourceColumn{name: column.Name, sqlType: sqlType})
	}
	p.record.fields = make([]field, len(p.names))
	return p, nil
}

func (p *parquetRows) columns() []sourceColumn { return p.names }

func (p *parquetRows) next() (*record, error) {
	if p.row == p.batch.Rows {
		if err := p.nextBatch(); err != nil {
			return nil, err
		}
	}
	columns := p.reader.Columns()
	for i, v := range p.batch.Columns {
		f := &p.record.fields[i]
		if v.IsNull(p.row) {
			*f = field{text: f.text[:0], kind: absent}
			continue
		}
		value := v.Value(p.row, nil)
		*f = field{text: columns[i].Type.Print(f.text[:0], value, format), kind: exact}
	}
	p.row++
	p.record.line++
	return &p.record, nil
}

func (p *parquetRows) nextBatch() error {
	batch, err := p.reader.Next()
	if errors.Is(err, io.EOF) {
		return err
	}
	if err != nil {
		return errDamaged(err)
	}
	p.batch = batch
	p.row = 0
	p.progress(int64(p.record.line), p.reader.Rows())
	return nil
}
