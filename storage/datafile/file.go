// Package datafile writes and reads the Parquet files that hold a table's rows.
//
// A file is one row group, and a column is short data pages, after a dictionary
// page if it has few distinct values. A directory after each column lets one row
// be read without the others. The pages are built from whole vectors
// with parquet-go's encodings, since its row writer boxes every value.
//
// Reading needs the Meta that writing returned, which the commit log keeps. It
// has a checksum for every byte of the file, so the footer is only for other tools.
//
// This package is part of the engine's inside and has no stable API.
package datafile

import (
	"encoding/binary"
	"io"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

const magic = "PAR1"

// Meta describes a file. It is stored as JSON.
type Meta struct {
	Rows   int     `json:"rows"`
	Chunks []Chunk `json:"chunks"`
	Header Extent  `json:"header"`
	Footer Extent  `json:"footer"`
}

// Extent is some bytes of a file.
type Extent struct {
	Offset   int64  `json:"offset"`
	Length   int64  `json:"length"`
	Checksum uint64 `json:"checksum"` // XXH3
}

// Chunk is one column of a file.
type Chunk struct {
	Column catalog.ColumnID `json:"column"`
	Extent
	Kind  vector.Kind `json:"kind"`
	Scale int         `json:"scale,omitempty"`
	// Pages is nil if the chunk has just one.
	Pages *Pages `json:"pages,omitempty"`
	Summary
}

// Size returns the length of the file.
func (m *Meta) Size() int64 { return m.Footer.Offset + m.Footer.Length }

// Chunk returns a column's chunk, or nil if the file is older than the column.
func (m *Meta) Chunk(id catalog.ColumnID) *Chunk {
	// The row id comes first, so a column stands at its id unless an earlier one was dropped.
	if at := int(id); 0 < at && at < len(m.Chunks) && m.Chunks[at].Column == id {
		return &m.Chunks[at]
	}
	for i := range m.Chunks {
		if m.Chunks[i].Column == id {
			return &m.Chunks[i]
		}
	}
	return nil
}

// Column says what a vector holds.
type Column struct {
	ID   catalog.ColumnID
	Type types.T
}

// output writes a file piece by piece.
type output struct {
	w      io.Writer
	offset int64
}

func (o *output) write(data []byte) (Extent, error) {
	extent := Extent{Offset: o.offset, Length: int64(len(data)), Checksum: xxh3.Hash(data)}
	o.offset += extent.Length
	_, err := o.w.Write(data)
	return extent, err
}

// Write writes at least one row as a file.
func Write(w io.Writer, columns []Column, rows *vector.Batch) (_ *Meta, err error) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	out := output{w: w}
	meta := &Meta{Rows: rows.Rows}
	if meta.Header, err = out.write([]byte(magic)); err != nil {
		return nil, err
	}
	schema := []format.SchemaElement{{Name: "rows", NumChildren: thrift.New(int32(len(columns)))}}
	group := format.RowGroup{NumRows: int64(rows.Rows)}
	for i, column := range columns {
		chunk, described, err := e.encode(column, rows.Columns[i], out.offset)
		if err != nil {
			return nil, err
		}
		if chunk.Extent, err = out.write(e.out); err != nil {
			return nil, err
		}
		if chunk.Pages != nil {
			e.data = appendDirectory(e.data[:0], &chunk, e.out, append(e.slots, e.pieces...))
			if chunk.Pages.Extent, err = out.write(e.data); err != nil {
				return nil, err
			}
		}
		element := schemaElement(column, &chunk)
		described.Type, _ = element.Type.Get()
		described.PathInSchema = []string{element.Name}
		meta.Chunks = append(meta.Chunks, chunk)
		schema = append(schema, element)
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: described})
		group.TotalByteSize += described.TotalUncompressedSize
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Version: 1, Schema: schema, NumRows: group.NumRows, RowGroups: []format.RowGroup{group}, CreatedBy: "gpgo",
	})
	if err != nil {
		return nil, err
	}
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	meta.Footer, err = out.write(append(footer, magic...))
	return meta, err
}

// schemaElement describes a column for other tools.
func schemaElement(column Column, chunk *Chunk) format.SchemaElement {
	element := format.SchemaElement{
		Name:           "c" + strconv.Itoa(int(column.ID)),
		Type:           thrift.New(format.Int64),
		RepetitionType: thrift.New(format.Required),
	}
	if column.ID < 0 {
		element.Name = "sys" + strconv.Itoa(int(-column.ID))
	}
	if chunk.Nulls > 0 {
		element.RepetitionType.Set(format.Optional)
	}
	precision, _, _ := column.Type.Precision()
	fitsDecimal := 0 < precision && precision <= decimal.MaxWordDigits && chunk.Scale <= precision
	switch {
	case column.Type.Rep == types.RepFloat:
		element.Type.Set(format.Double)
	case chunk.Kind == vector.Bytes:
		element.Type.Set(format.ByteArray)
		if column.Type.Category == types.CategoryString {
			element.ConvertedType.Set(deprecated.UTF8)
		}
	case chunk.Kind == vector.Scaled && fitsDecimal:
		element.ConvertedType.Set(deprecated.Decimal)
		element.Precision.Set(int32(precision))
		element.Scale.Set(int32(chunk.Scale))
	}
	return element
}
