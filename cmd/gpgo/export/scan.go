package export

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

var format = types.DefaultFormat()

// batchBytes ends a batch, so that wide rows take little memory.
const batchBytes = 32 << 10

// visitor takes a batch, which lasts for the call, and its size as it was sent.
type visitor func(b *vector.Batch, bytes int) error

// scan fetches some columns of a table, each in its Type.
func (e *exporter) scan(ctx context.Context, t table, columns []*parquet.Output, visit visitor) error {
	names := make([]string, len(columns))
	formats := make([]int16, len(columns))
	for i, c := range columns {
		names[i] = parse.Quote(c.Name)
		// The text format makes the server print whatever is written as text.
		if !c.Type.Is(types.Text) {
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	query := fmt.Sprintf("SELECT %s FROM %s", strings.Join(names, ", "), t)
	result := e.conn.ExecParams(ctx, query, nil, nil, nil, formats)
	if err := readBatches(result, columns, visit); err != nil {
		cancel()
		_, _ = result.Close() // which only reports the cancel
		return err
	}
	_, err := result.Close()
	return err
}

func readBatches(result *pgconn.ResultReader, columns []*parquet.Output, visit visitor) error {
	b := vector.NewBatch(len(columns))
	buffer := make([]byte, 0, 32)
	for {
		b.Rows = 0
		for i, v := range b.Columns {
			v.Reset(vector.KindOf(columns[i].Type), 0)
		}
		bytes := 0
		for bytes < batchBytes && b.Rows < vector.BatchRows && result.NextRow() {
			for i, raw := range result.Values() {
				bytes += len(raw) + 1
				if raw == nil {
					b.Columns[i].AppendValue(types.Null)
					continue
				}
				value, err := columns[i].Type.Decode(buffer, raw, format)
				if err != nil {
					return err
				}
				b.Columns[i].AppendValue(value)
			}
			b.Rows++
		}
		if b.Rows == 0 {
			return nil
		}
		if err := visit(b, bytes); err != nil {
			return err
		}
	}
}
