package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// plan decides how each column is written, with a first pass over those where the values matter.
func (e *exporter) plan(ctx context.Context, t table) (columns []*parquet.Output, _ error) {
	description, err := e.conn.Prepare(ctx, "", "SELECT * FROM "+t.String(), nil)
	if err != nil {
		return nil, err
	}
	var surveyed []*parquet.Output
	for _, f := range description.Fields {
		columnType, isBuiltIn := types.ByOID(types.OID(f.DataTypeOID))
		if isBuiltIn {
			columnType.Mod = f.TypeModifier
		} else {
			columnType = types.Text
		}
		column := parquet.NewOutput(f.Name, columnType)
		columns = append(columns, column)
		if column.NeedsSurvey() {
			surveyed = append(surveyed, column)
		}
	}
	if len(surveyed) > 0 {
		err := e.scan(ctx, t, surveyed, func(b *vector.Batch, _ int) error {
			for i, column := range surveyed {
				column.Survey(b.Columns[i])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, column := range columns {
		column.Settle()
		if column.Misfit != "" {
			notice := fmt.Sprintf("%s.%s is written as text, since Parquet's type cannot hold %.50s", t, parse.Quote(column.Name), column.Misfit)
			e.summary.Notices = append(e.summary.Notices, notice)
		}
	}
	return columns, nil
}

// write puts a table's rows in a directory. An empty table gets a file too, for its schema.
func (e *exporter) write(ctx context.Context, t table, columns []*parquet.Output, dir string) error {
	const progressRows = 1 << 14
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	files := &fileSeries{dir: dir, columns: columns}
	if err := files.open(); err != nil {
		return err
	}
	err := e.scan(ctx, t, columns, func(b *vector.Batch, bytes int) error {
		before := e.summary.Rows
		e.summary.Rows += int64(b.Rows)
		if e.summary.Rows/progressRows > before/progressRows {
			e.progress(t.String(), e.summary.Rows)
		}
		return files.add(b, bytes)
	})
	return errors.Join(err, files.close())
}

// fileBytes is the size of a file's rows as they are sent.
const fileBytes = 512 << 20

// fileSeries writes a table's files one after another.
type fileSeries struct {
	dir     string
	columns []*parquet.Output

	file   *os.File // nil between two
	writer *parquet.Writer
	// These count the files begun, and the bytes of the present one.
	files, bytes int
}

func (s *fileSeries) open() error {
	path := filepath.Join(s.dir, fmt.Sprintf("part-%05d.parquet", s.files))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	s.file = file
	s.writer = parquet.NewWriter(file, s.columns, "snappy")
	s.files++
	return nil
}

func (s *fileSeries) close() error {
	if s.file == nil {
		return nil
	}
	err := errors.Join(s.writer.Close(), s.file.Sync(), s.file.Close())
	s.file = nil
	return err
}

func (s *fileSeries) add(b *vector.Batch, bytes int) error {
	if s.file == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	if err := s.writer.Write(b); err != nil {
		return err
	}
	s.bytes += bytes
	if s.bytes < fileBytes {
		return nil
	}
	s.bytes = 0
	return s.close()
}
