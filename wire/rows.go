package wire

import (
	"context"
	"encoding/binary"
	"math"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Describe implements session.Client.
func (c *conn) Describe(description session.RowDescription) {
	fields := make([]pgproto3.FieldDescription, len(description.Fields))
	for i, f := range description.Fields {
		t := f.Type.Underlying() // clients are told a domain's base type
		fields[i] = pgproto3.FieldDescription{
			Name:                 []byte(c.encoded(f.Name)),
			TableOID:             uint32(f.Table),
			TableAttributeNumber: uint16(f.Column),
			DataTypeOID:          uint32(t.OID),
			DataTypeSize:         t.Len,
			TypeModifier:         t.Mod,
		}
		if description.IsBinary(i) {
			fields[i].Format = pgproto3.BinaryFormat
		}
	}
	c.send(&pgproto3.RowDescription{Fields: fields})
}

// nullLength is -1, the length of a NULL.
const nullLength = math.MaxUint32

// Rows implements session.Client.
func (c *conn) Rows(ctx context.Context, description session.RowDescription, batch *vector.Batch, from, to int, format *types.Format) error {
	fields := len(description.Fields)
	if parallel.Pays(to-from, fields) && batch.StringBytes() <= vector.BatchBytes {
		return c.manyRows(ctx, &dataRows{description, batch, format}, from, to)
	}
	rows := dataRows{description, batch, format}
	for row := from; row < to; row++ {
		out, err := rows.append(c.out, row)
		if err != nil {
			return err
		}
		c.out = out
		if err := c.flushResults(ctx); err != nil {
			return err
		}
	}
	return nil
}

// recordBuffers are shared, so that an idle connection keeps none.
var recordBuffers = sync.Pool{New: func() any { return new(parallel.Records) }}

func (c *conn) manyRows(ctx context.Context, rows *dataRows, from, to int) error {
	records := recordBuffers.Get().(*parallel.Records)
	defer recordBuffers.Put(records)
	return records.Format(from, to, len(rows.description.Fields), rows.append, func(message []byte) error {
		c.out = append(c.out, message...)
		return c.flushResults(ctx)
	})
}

// dataRows writes DataRow messages straight from the vectors:
//
//	'D' | length | columns | for each column: length, or -1 for NULL | value
//
// A length is filled in once what it measures has been written.
type dataRows struct {
	description session.RowDescription
	batch       *vector.Batch
	format      *types.Format
}

func (r *dataRows) append(out []byte, row int) (_ []byte, err error) {
	defer pgerr.Catch(&err)
	start, fields := len(out), r.description.Fields
	out = binary.BigEndian.AppendUint16(append(out, 'D', 0, 0, 0, 0), uint16(len(fields)))
	for i := range fields {
		out = binary.BigEndian.AppendUint32(out, nullLength)
		column, valueStart := r.batch.Columns[i], len(out)
		switch {
		case column.IsNull(row):
			continue
		case r.description.IsBinary(i):
			out = column.AppendBinary(out, row, fields[i].Type, r.format)
		default:
			out = column.AppendText(out, row, fields[i].Type, r.format)
			if encoding := r.format.ClientEncoding; encoding != nil {
				out = pgerr.Must(encoding.EncodeTail(out, valueStart))
			}
		}
		binary.BigEndian.PutUint32(out[valueStart-4:], uint32(len(out)-valueStart))
	}
	if len(out)-start > vector.MaxBytes {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "row is too large to send")
	}
	binary.BigEndian.PutUint32(out[start+1:], uint32(len(out)-start-1))
	return out, nil
}

// Complete implements session.Client.
func (c *conn) Complete(tag string) {
	if tag == "" {
		c.send(&pgproto3.EmptyQueryResponse{})
	} else {
		c.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
}
