package datafile

import (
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
	rows                     []int32
	offsets                  []uint32
	levels, page, data, heap []byte
}

// encode leaves a column's chunk in e.out, for the given offset in its file.
func (e *encoder) encode(column Column, v *vector.Vector, offset int64) (Chunk, format.ColumnMetaData, error) {
	e.out = e.out[:0]
	e.described = format.ColumnMetaData{NumValues: int64(v.Len()), DataPageOffset: offset}
	values, err := e.splitNulls(v)
	if err != nil {
		return Chunk{}, e.described, err
	}
	values = e.narrow(column.Type, values)
	chunk := Chunk{Column: column.ID, Kind: values.Kind, Scale: values.Scale}

	var encoding format.Encoding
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

	switch {
	case !coded && chunk.Bytes > maxPage:
		err = pgerr.New(pgerr.ProgramLimitExceeded, "values are too large to be written together").
			Hint("Write fewer rows with each statement.")
	case coded:
		encoding = format.RLEDictionary
		err = e.encodeCodes(offset)
	case values.Kind == vector.Bytes:
		e.described.Codec = format.Snappy
		encoding = format.DeltaLengthByteArray
		err = e.encodeStrings(values)
	case column.Type.Rep == types.RepFloat:
		encoding = format.Plain
		e.data, err = binary.Append(e.data[:0], binary.LittleEndian, values.Words)
	default:
		encoding = format.DeltaBinaryPacked
		e.data, err = wordEncoding.EncodeInt64(e.data[:0], values.Words)
	}
	if err == nil {
		err = e.addDataPage(encoding, &chunk)
	}
	return chunk, e.described, err
}

// splitNulls returns v's non-NULL rows, and starts e.page with the definition
// levels that say where they lie.
func (e *encoder) splitNulls(v *vector.Vector) (_ *vector.Vector, err error) {
	e.page = e.page[:0]
	if !v.HasNulls() {
		return v, nil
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
	e.data, err = levelEncoding.EncodeLevels(e.data, e.levels)
	e.page = appendWithLength(e.page, e.data)
	return &e.present, err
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

// encodeCodes adds the dictionary page, and leaves the rows' codes in e.data.
func (e *encoder) encodeCodes(offset int64) (err error) {
	entries := &e.dictionary.entries
	e.data = e.data[:0]
	for i := range entries.Words {
		e.data = appendWithLength(e.data, entries.Bytes(i))
	}
	err = e.addPage(format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries.Len()), Encoding: format.Plain}),
	}, e.data)
	if err != nil {
		return err
	}
	e.described.Encoding = append(e.described.Encoding, format.Plain)
	e.described.DictionaryPageOffset = offset
	e.described.DataPageOffset = offset + int64(len(e.out))
	e.data, err = codeEncoding.EncodeInt32(e.data, e.dictionary.codes)
	return err
}

func (e *encoder) encodeStrings(v *vector.Vector) (err error) {
	e.heap = e.heap[:0]
	e.offsets = append(e.offsets[:0], 0)
	for i := range v.Words {
		e.heap = append(e.heap, v.Bytes(i)...)
		e.offsets = append(e.offsets, uint32(len(e.heap)))
	}
	e.data, err = stringEncoding.EncodeByteArray(e.data, e.heap, e.offsets)
	return err
}

// addDataPage adds the levels in e.page and the values in e.data.
func (e *encoder) addDataPage(encoding format.Encoding, chunk *Chunk) error {
	body := e.data
	if len(e.page) > 0 {
		e.page = append(e.page, e.data...)
		body = e.page
	}
	e.described.Encoding = append(e.described.Encoding, format.RLE, encoding)
	return e.addPage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(chunk.Rows), Encoding: encoding,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(chunk.Nulls)},
	})}, body)
}

func (e *encoder) addPage(header format.PageHeader, body []byte) error {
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
	return err
}
