package wire

import (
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
		t := f.Type.Underlying()
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(f.Name), TableOID: uint32(f.Table), TableAttributeNumber: uint16(f.Column),
			DataTypeOID: uint32(t.OID), DataTypeSize: t.Len, TypeModifier: t.Mod,
		}
		if description.IsBinary(i) {
			fields[i].Format = pgproto3.BinaryFormat
		}
	}
	c.send(&pgproto3.RowDescription{Fields: fields})
}

// Rows implements session.Client. It writes DataRow messages straight from the vectors.
func (c *conn) Rows(description session.RowDescription, batch *vector.Batch, from, to int, format *types.Format) error {
	encoders := make([]func([]byte, types.Value, *types.Format) []byte, len(description.Fields))
	for i, f := range description.Fields {
		encoders[i] = f.Type.Print
		if description.IsBinary(i) {
			encoders[i] = f.Type.Encode
		}
	}
	scratch := make([]byte, 0, 32)
	for row := from; row < to; row++ {
		start := len(c.out)
		out := binary.BigEndian.AppendUint16(append(c.out, 'D', 0, 0, 0, 0), uint16(len(encoders)))
		for i, encode := range encoders {
			out = binary.BigEndian.AppendUint32(out, math.MaxUint32)
			if column, at := batch.Columns[i], len(out); !column.IsNull(row) {
				out = encode(out, column.Value(row, scratch), format)
				binary.BigEndian.PutUint32(out[at-4:], uint32(len(out)-at))
			}
		}
		if len(out)-start > vector.MaxBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, "row is too large to send")
		}
		binary.BigEndian.PutUint32(out[start+1:], uint32(len(out)-start-1))
		c.out = out
		if c.flushIfFull() != nil {
			return errClientLost()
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
