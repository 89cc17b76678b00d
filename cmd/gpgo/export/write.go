package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/parquet-go/parquet-go"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

var format = types.DefaultFormat()

// scan visits each row of some columns. The values last for the call.
func (e *exporter) scan(ctx context.Context, t table, columns []*column, visit func(values []types.Value, size int) error) (err error) {
	names, formats := make([]string, len(columns)), make([]int16, len(columns))
	for i, c := range columns {
		if names[i] = parse.Quote(c.name); !c.t.Is(types.Text) {
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader := e.conn.ExecParams(ctx, fmt.Sprintf("SELECT %s FROM %s", strings.Join(names, ", "), t), nil, nil, nil, formats)
	values, buffers := make([]types.Value, len(columns)), make([][32]byte, len(columns))
	for err == nil && reader.NextRow() {
		size := 0
		for i, raw := range reader.Values() {
			if values[i], size = types.Null, size+len(raw)+1; raw != nil && err == nil {
				values[i], err = columns[i].t.Decode(buffers[i][:0], raw, format)
			}
		}
		if err == nil {
			err = visit(values, size)
		}
	}
	if err != nil {
		cancel()
		_, _ = reader.Close() // which only reports the cancel
		return err
	}
	_, err = reader.Close()
	return err
}

// plan decides how each column is written.
func (e *exporter) plan(ctx context.Context, t table) (columns []*column, err error) {
	description, err := e.conn.Prepare(ctx, "", "SELECT * FROM "+t.String(), nil)
	if err != nil {
		return nil, err
	}
	for _, f := range description.Fields {
		columns = append(columns, newColumn(f.Name, types.OID(f.DataTypeOID), f.TypeModifier))
	}
	if doubtful := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return !c.mayMisfit() }); len(doubtful) > 0 {
		err = e.scan(ctx, t, doubtful, func(values []types.Value, _ int) error {
			for i, v := range values {
				if !v.Null {
					doubtful[i].inspect(v)
				}
			}
			return nil
		})
	}
	for _, c := range columns {
		if c.settle(); c.misfit != "" {
			e.summary.Notices = append(e.summary.Notices, fmt.Sprintf("%s.%s is written as text, since Parquet's type cannot hold %.50s", t, parse.Quote(c.name), c.misfit))
		}
	}
	return columns, err
}

// orderedGroup keeps the columns' order, where a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func schemaOf(columns []*column) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		root.Group[c.name] = c.parquetNode()
		root.fields = append(root.fields, parquet.Group{c.name: c.parquetNode()}.Fields()...)
	}
	return parquet.NewSchema("row", root)
}

// The sizes of a row group, before compression, and of a file.
const (
	groupBytes    = 32 << 20
	groupsPerFile = 16
)

// parts writes a table's files one after another.
type parts struct {
	dir                 string
	schema              *parquet.Schema
	file                *os.File
	writer              *parquet.GenericWriter[any]
	count, groups, size int
}

func (p *parts) open() (err error) {
	if p.file, err = os.OpenFile(filepath.Join(p.dir, fmt.Sprintf("part-%05d.parquet", p.count)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		p.writer, p.count = parquet.NewGenericWriter[any](p.file, p.schema, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1)), p.count+1
	}
	return err
}

func (p *parts) close() error {
	if p.file == nil {
		return nil
	}
	err := errors.Join(p.writer.Close(), p.file.Sync(), p.file.Close())
	p.file = nil
	return err
}

func (p *parts) add(rows []parquet.Row, size int) error {
	if p.file == nil {
		if err := p.open(); err != nil {
			return err
		}
	}
	_, err := p.writer.WriteRows(rows)
	if p.size += size; err != nil || p.size < groupBytes {
		return err
	}
	if p.size, p.groups = 0, p.groups+1; p.groups%groupsPerFile == 0 {
		return p.close()
	}
	return p.writer.Flush()
}

func (e *exporter) write(ctx context.Context, t table, columns []*column, dir string) error {
	p := &parts{dir: dir, schema: schemaOf(columns)}
	if err := errors.Join(os.MkdirAll(dir, 0o755), p.open()); err != nil {
		return err
	}
	rows := make([]parquet.Row, 1)
	err := e.scan(ctx, t, columns, func(values []types.Value, size int) error {
		rows[0] = rows[0][:0]
		for i, v := range values {
			rows[0] = columns[i].appendValue(rows[0], i, v)
		}
		if e.summary.Rows++; e.summary.Rows%(1<<14) == 0 {
			e.progress(t.String(), e.summary.Rows)
		}
		return p.add(rows, size)
	})
	return errors.Join(err, p.close())
}
