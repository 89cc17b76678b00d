package datafile

import (
	"bytes"
	"encoding/binary"
	"math"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

var (
	levelEncoding  = rle.Encoding{BitWidth: 1}
	codeEncoding   rle.DictionaryEncoding
	wordEncoding   delta.BinaryPackedEncoding
	stringEncoding delta.LengthByteArrayEncoding

	encoders = sync.Pool{New: func() any { return new(encoder) }}
)

// maxPage leaves room below Parquet's limit for a page that does not compress.
const maxPage = math.MaxInt32 / 4 * 3

// encoder turns a column into pages, and keeps its buffers for the next.
type encoder struct {
	out       []byte // the chunk
	described format.ColumnMetaData

	dictionary               dictionary
	present, scaled          vector.Vector
	slots, pieces            []slot // of the data pages, and of the dictionary
	encodedLevels            []byte
	rows                     []int32
	offsets                  []uint32
	levels, page, data, heap []byte
}

// encode leaves a column's chunk in e.out, for the given offset in its file.
func (e *encoder) encode(column Column, v *vector.Vector, offset int64) (Chunk, format.ColumnMetaData, error) {
	e.out = e.out[:0]
	e.described = format.ColumnMetaData{NumValues: int64(v.Len()), DataPageOffset: offset}
	e.slots = e.slots[:0]
	e.pieces = e.pieces[:0]
	values := e.narrow(column.Type, e.splitNulls(v))
	chunk := Chunk{Column: column.ID, Kind: values.Kind, Scale: values.Scale}

	coded := values.Kind == vector.Bytes && values.Len() > 0 && e.dictionary.build(values)
	if coded {
		chunk.Summary = e.summarizeCoded(column.Type)
	} else {
		chunk.Summary = Summarize(column.Type, values)
	}
	chunk.Rows = v.Len()
	chunk.Nulls = v.Len() - values.Len()
	if chunk.Nulls > 0 {
		chunk.SortedRun = 0
	}
	if column.ID < 0 {
		// Only a table's own columns are estimated, and a sketch is most of what describes a small file.
		chunk.Sketch = nil
	}

	pages := Pages{Encoding: format.DeltaBinaryPacked, Rows: maxPageRows}
	var err error
	switch {
	case !coded && chunk.Bytes > maxPage:
		err = pgerr.New(pgerr.ProgramLimitExceeded, "values are too large to be written together").
			Hint("Write fewer rows with each statement.")
	case coded:
		pages.Encoding = format.RLEDictionary
		pages.Entries, err = e.addDictionaryPage(offset)
	case values.Kind == vector.Bytes:
		e.described.Codec = format.Snappy
		pages.Encoding = format.DeltaLengthByteArray
		pages.Rows = perPage(chunk.Rows, chunk.Bytes)
	case column.Type.Rep == types.RepFloat:
		pages.Encoding = format.Plain
	}
	if err == nil {
		err = e.addDataPages(values, &chunk, &pages)
	}
	if len(e.slots) > 1 {
		chunk.Pages = &pages
	}
	return chunk, e.described, err
}

// splitNulls returns v's non-NULL rows and, if it has others, leaves in e.levels where they lie.
func (e *encoder) splitNulls(v *vector.Vector) *vector.Vector {
	if !v.HasNulls() {
		return v
	}
	e.levels = vector.Resize(e.levels, v.Len())
	e.rows = e.rows[:0]
	for i, null := range v.Nulls {
		e.levels[i] = byte(vector.Bit(!null))
		if !null {
			e.rows = append(e.rows, int32(i))
		}
	}
	e.present.Gather(v, e.rows)
	return &e.present
}

func appendWithLength(dst, data []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(data)))
	return append(dst, data...)
}

// narrow returns numerics as scaled words if they share a scale and all fit.
func (e *encoder) narrow(t types.T, v *vector.Vector) *vector.Vector {
	if v.Len() == 0 {
		e.scaled.Reset(vector.KindOf(t), 0)
		_, scale, _ := t.Precision()
		e.scaled.Scale = max(scale, 0)
		return &e.scaled
	}
	if t.Rep != types.RepDecimal || v.Kind == vector.Scaled {
		return v
	}
	e.scaled.Reset(vector.Scaled, v.Len())
	for i := range v.Words {
		coef, scale, ok := decimal.Scaled(v.Bytes(i))
		if !ok || i > 0 && scale != e.scaled.Scale {
			return v
		}
		e.scaled.Words[i] = coef
		e.scaled.Scale = scale
	}
	return &e.scaled
}

func (e *encoder) summarizeCoded(t types.T) Summary {
	entries := &e.dictionary.entries
	s := Summarize(t, entries)
	s.Bytes = 0
	for _, code := range e.dictionary.codes {
		_, length := vector.Span(entries.Words[code])
		s.Bytes += int64(length)
	}
	return s
}

// addDictionaryPage returns the number of entries in each of its pieces.
func (e *encoder) addDictionaryPage(offset int64) (perPiece int, err error) {
	// Finding an entry walks its piece, so those are shorter than pages.
	const shorter = 4
	entries := &e.dictionary.entries
	perPiece = perPage(entries.Len(), shorter*int64(len(entries.Heap())))
	e.data = e.data[:0]
	for from := 0; from < entries.Len(); from += perPiece {
		start := len(e.data)
		for i := from; i < min(from+perPiece, entries.Len()); i++ {
			e.data = appendWithLength(e.data, entries.Bytes(i))
		}
		e.pieces = append(e.pieces, slot{offset: uint32(start), length: uint32(len(e.data) - start)})
	}
	body, err := e.addPage(format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries.Len()), Encoding: format.Plain}),
	}, e.data)
	for i := range e.pieces {
		e.pieces[i].offset += body.offset
	}
	e.described.Encoding = append(e.described.Encoding, format.Plain)
	e.described.DictionaryPageOffset = offset
	e.described.DataPageOffset = offset + int64(len(e.out))
	return perPiece, err
}

// addDataPages adds a chunk's rows, given those that are not NULL.
func (e *encoder) addDataPages(values *vector.Vector, chunk *Chunk, pages *Pages) (err error) {
	e.described.Encoding = append(e.described.Encoding, format.RLE, pages.Encoding)
	next := 0 // of values
	for from := 0; from < chunk.Rows; from += pages.Rows {
		rows := min(pages.Rows, chunk.Rows-from)
		present := rows
		e.page = e.page[:0]
		if chunk.Nulls > 0 {
			levels := e.levels[from : from+rows]
			present = bytes.Count(levels, []byte{1})
			if e.encodedLevels, err = levelEncoding.EncodeLevels(e.encodedLevels, levels); err != nil {
				return err
			}
			e.page = appendWithLength(e.page, e.encodedLevels)
		}
		if err := e.encodeValues(pages.Encoding, values, next, next+present); err != nil {
			return err
		}
		e.page = append(e.page, e.data...)
		body, err := e.addPage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(rows), Encoding: pages.Encoding,
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: int64(rows - present)},
		})}, e.page)
		if err != nil {
			return err
		}
		if chunk.SortedRun > 0 {
			body.firstWord = values.Words[next]
		}
		e.slots = append(e.slots, body)
		next += present
	}
	return nil
}

// encodeValues leaves the values in [from, to) in e.data.
func (e *encoder) encodeValues(encoding format.Encoding, v *vector.Vector, from, to int) (err error) {
	switch encoding {
	case format.RLEDictionary:
		e.data, err = codeEncoding.EncodeInt32(e.data, e.dictionary.codes[from:to])
	case format.DeltaLengthByteArray:
		e.heap = e.heap[:0]
		e.offsets = append(e.offsets[:0], 0)
		for i := from; i < to; i++ {
			e.heap = append(e.heap, v.Bytes(i)...)
			e.offsets = append(e.offsets, uint32(len(e.heap)))
		}
		e.data, err = stringEncoding.EncodeByteArray(e.data, e.heap, e.offsets)
	case format.Plain:
		e.data, err = binary.Append(e.data[:0], binary.LittleEndian, v.Words[from:to])
	default:
		e.data, err = wordEncoding.EncodeInt64(e.data[:0], v.Words[from:to])
	}
	return err
}

// addPage returns where it put the body.
func (e *encoder) addPage(header format.PageHeader, body []byte) (slot, error) {
	header.UncompressedPageSize = int32(len(body))
	if e.described.Codec == format.Snappy {
		e.heap = s2.EncodeSnappy(e.heap[:cap(e.heap)], body)
		body = e.heap
	}
	header.CompressedPageSize = int32(len(body))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	e.out = append(e.out, encoded...)
	e.out = append(e.out, body...)
	e.described.TotalCompressedSize = int64(len(e.out))
	e.described.TotalUncompressedSize += int64(len(encoded)) + int64(header.UncompressedPageSize)
	return slot{offset: uint32(len(e.out) - len(body)), length: uint32(len(body))}, err
}
