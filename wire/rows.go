package wire

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/jackc/pgx/v5/pgproto3"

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

// Rows implements session.Client. It writes DataRow messages straight from the vectors:
//
//	'D' | length | columns | for each column: length, or -1 for NULL | value
//
// A length is filled in once what it measures has been written.
func (c *conn) Rows(ctx context.Context, description session.RowDescription, batch *vector.Batch, from, to int, format *types.Format) (err error) {
	defer pgerr.Catch(&err)
	encoders := make([]valueEncoder, len(description.Fields))
	for i, f := range description.Fields {
		switch {
		case description.IsBinary(i):
			encoders[i] = f.Type.Encode
		case format.ClientEncoding != nil:
			encoders[i] = printEncoded(f.Type)
		default:
			encoders[i] = f.Type.Print
		}
	}
	scratch := make([]byte, 0, 32)
	for row := from; row < to; row++ {
		start := len(c.out)
		out := append(c.out, 'D', 0, 0, 0, 0)
		out = binary.BigEndian.AppendUint16(out, uint16(len(encoders)))
		for i, encode := range encoders {
			out = binary.BigEndian.AppendUint32(out, nullLength)
			column := batch.Columns[i]
			if column.IsNull(row) {
				continue
			}
			valueStart := len(out)
			out = encode(out, column.Value(row, scratch), format)
			binary.BigEndian.PutUint32(out[valueStart-4:], uint32(len(out)-valueStart))
		}
		if len(out)-start > vector.MaxBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, "row is too large to send")
		}
		binary.BigEndian.PutUint32(out[start+1:], uint32(len(out)-start-1))
		c.out = out
		if err := c.flushResults(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Complete implements session.Client.
func (c *conn) Complete(tag string) {
	if tag == "" {
		c.send(&pgproto3.EmptyQueryResponse{})
	} else {
		c.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
}
