package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// chunkWriter encodes one column of each row group.
type chunkWriter struct {
	*Output
	codec pf.CompressionCodec

	// These are the result of encode. The offset of the first data page counts from the start of pages.
	pages []byte
	meta  pf.ColumnMetaData
	err   error

	// defined and repeated are the levels that schema.go explains. Both are empty if every row has one value.
	defined, repeated []int32
	present           []int32
	dense, stored     vector.Vector
	dictionary        dictionaryBuilder
	page, compressed  []byte
}

// encode writes a column chunk. It may change v.
func (c *chunkWriter) encode(v *vector.Vector) {
	c.err = nil
	defer pgerr.Catch(&c.err)
	entries := v.Len()
	c.defined, c.repeated = c.defined[:0], c.repeated[:0]
	path := []string{c.Name}
	if c.Type.IsArray() {
		v = c.elementsOf(v)
		entries = len(c.defined)
		path = append(path, "list", "element")
	} else if v.HasNulls() {
		v = c.withoutNulls(v)
	}
	v = c.store(v)

	c.pages = c.pages[:0]
	c.meta = pf.ColumnMetaData{Type: c.encoding.element.Type.V, PathInSchema: path, Codec: c.codec, NumValues: int64(entries)}
	c.meta.Encoding = []pf.Encoding{pf.Plain, pf.RLE}
	c.meta.Statistics.NullCount = int64(entries - v.Len())
	var codes []int32
	distinct := v
	if c.meta.Type != pf.Boolean && c.dictionary.build(v) {
		codes, distinct = c.dictionary.codes, &c.dictionary.distinct
		header := pf.DictionaryPageHeader{NumValues: int32(distinct.Len()), Encoding: pf.Plain}
		c.addPage(pf.PageHeader{Type: pf.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, c.appendPlain(c.page[:0], distinct, 0, distinct.Len()))
		c.meta.DataPageOffset = int64(len(c.pages))
		c.meta.Encoding = append(c.meta.Encoding, pf.RLEDictionary)
		c.meta.Statistics.DistinctCount = int64(distinct.Len())
	}
	c.setBounds(distinct)
	c.addDataPages(v, codes, entries)
	c.meta.TotalCompressedSize = int64(len(c.pages))
}

func (c *chunkWriter) withoutNulls(v *vector.Vector) *vector.Vector {
	c.present = c.present[:0]
	for row, null := range v.Nulls {
		c.defined = append(c.defined, int32(vector.Bit(!null)))
		if !null {
			c.present = append(c.present, int32(row))
		}
	}
	c.dense.Gather(v, c.present)
	return &c.dense
}

// The definition levels in a list.
const nullList, emptyList, nullElement, presentElement = 0, 1, 2, 3

// elementsOf returns the elements of some arrays that are not NULL.
func (c *chunkWriter) elementsOf(v *vector.Vector) *vector.Vector {
	add := func(definition int32, position int) {
		c.defined = append(c.defined, definition)
		c.repeated = append(c.repeated, int32(min(position, 1)))
	}
	c.dense.Reset(vector.KindOf(c.Scalar()), 0)
	for row := range v.Len() {
		if v.IsNull(row) {
			add(nullList, 0)
			continue
		}
		array := types.DecodeArray(v.Bytes(row), c.Type.Elem)
		if !isList(array) {
			panic(c.errMisfit(c.Type, v.Value(row, nil)))
		}
		if len(array.Elems) == 0 {
			add(emptyList, 0)
		}
		for i, element := range array.Elems {
			if element.Null {
				add(nullElement, i)
			} else {
				add(presentElement, i)
				c.dense.AppendValue(element)
			}
		}
	}
	return &c.dense
}

// store returns some values as they are stored.
func (c *chunkWriter) store(v *vector.Vector) *vector.Vector {
	e := &c.encoding
	if e.store == nil || e.quick != nil && e.quick(v) {
		return v
	}
	c.stored.Reset(vector.Word, v.Len())
	if e.element.Type.V == pf.FixedLenByteArray {
		c.stored.Kind = vector.Bytes
	}
	var in, out [32]byte
	for row := range v.Len() {
		value := v.Value(row, in[:])
		switch stored, ok := e.store(out[:0], value); {
		case !ok:
			panic(c.errMisfit(c.Scalar(), value))
		case c.stored.Kind == vector.Bytes:
			c.stored.SetBytes(row, stored.Bytes)
		default:
			c.stored.Words[row] = stored.Word
		}
	}
	return &c.stored
}

// setBounds gives bounds to integers, and to text unless they would be long.
func (c *chunkWriter) setBounds(v *vector.Vector) {
	stats := &c.meta.Statistics
	switch physical := c.meta.Type; {
	case v.Len() == 0:
	case physical == pf.Int32 || physical == pf.Int64:
		least, greatest := v.WordRange()
		stats.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(least))[:plainWidths[physical]]
		stats.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(greatest))[:plainWidths[physical]]
	case physical == pf.ByteArray && c.Scalar().Category == types.CategoryString:
		least, greatest := v.Text(0), v.Text(0)
		for row := range v.Len() {
			// The first byte settles most comparisons.
			if text := v.Text(row); text == "" || least == "" || text[0] <= least[0] || text[0] >= greatest[0] {
				least, greatest = min(least, text), max(greatest, text)
			}
		}
		const longest = 256
		if least != "" && len(least) <= longest && len(greatest) <= longest {
			stats.MinValue, stats.MaxValue = []byte(least), []byte(greatest)
		}
	}
}

// addDataPages writes the values, or their codes, in pages of about a megabyte at most. No row spans two.
func (c *chunkWriter) addDataPages(v *vector.Vector, codes []int32, entries int) {
	const pageEntries, pageBytes = 1 << 15, 1 << 20
	step := pageEntries
	if codes == nil && v.Kind == vector.Bytes {
		size := 0
		for row := range v.Len() {
			size += len(v.Bytes(row))
		}
		step = min(step, pageBytes/(size/entries+1)+1)
	}
	greatest := int32(1)
	if c.Type.IsArray() {
		greatest = presentElement
	}
	for from, first := 0, 0; from < entries; {
		to := min(from+step, entries)
		for to < len(c.repeated) && c.repeated[to] > 0 {
			to++
		}
		page, count := c.page[:0], to-from
		if len(c.repeated) > 0 {
			page = appendPrefixed(page, func(dst []byte) []byte { return appendRuns(dst, c.repeated[from:to], 1) })
		}
		page = appendPrefixed(page, func(dst []byte) []byte {
			if len(c.defined) == 0 {
				return appendRepeated(dst, count, 1, 1)
			}
			for _, level := range c.defined[from:to] {
				count -= vector.Bit(level != greatest)
			}
			return appendRuns(dst, c.defined[from:to], bitsFor(greatest))
		})
		header := pf.DataPageHeader{NumValues: int32(to - from), DefinitionLevelEncoding: pf.RLE, RepetitionLevelEncoding: pf.RLE}
		header.Statistics.NullCount = int64(to - from - count)
		if codes == nil {
			page = c.appendPlain(page, v, first, first+count)
		} else {
			header.Encoding = pf.RLEDictionary
			width := max(bitsFor(int32(c.dictionary.distinct.Len()-1)), 1)
			page = appendRuns(append(page, byte(width)), codes[first:first+count], width)
		}
		c.addPage(pf.PageHeader{Type: pf.DataPage, DataPageHeader: thrift.New(header)}, page)
		from, first = to, first+count
	}
}

// appendPrefixed appends what add does, behind its length.
func appendPrefixed(dst []byte, add func([]byte) []byte) []byte {
	start := len(dst)
	dst = add(append(dst, 0, 0, 0, 0))
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func (c *chunkWriter) appendPlain(dst []byte, v *vector.Vector, from, to int) []byte {
	words := v.Words[from:to]
	dst = slices.Grow(dst, 8*len(words))
	switch c.meta.Type {
	case pf.Boolean:
		c.present = c.present[:0]
		for _, word := range words {
			c.present = append(c.present, int32(word))
		}
		return appendPacked(dst, c.present, 1, (len(words)+7)/8)
	case pf.Int32:
		for _, word := range words {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(word))
		}
	case pf.Float:
		for _, f := range v.Floats()[from:to] {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f)))
		}
	case pf.Int64, pf.Double:
		for _, word := range words {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(word))
		}
	default:
		for row := from; row < to; row++ {
			value := v.Bytes(row)
			if c.meta.Type == pf.ByteArray {
				dst = binary.LittleEndian.AppendUint32(dst, uint32(len(value)))
			}
			dst = append(dst, value...)
		}
	}
	return dst
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil) // which has no options to refuse
	return e
})

func (c *chunkWriter) addPage(header pf.PageHeader, page []byte) {
	checkPageSize(len(page))
	c.page = page
	stored := c.compressed[:0]
	switch c.codec {
	case pf.Snappy:
		stored = s2.EncodeSnappy(stored[:cap(stored)], page)
	case pf.Zstd:
		stored = zstdEncoder().EncodeAll(page, stored)
	case pf.Gzip:
		buffer := bytes.NewBuffer(stored)
		w := gzip.NewWriter(buffer)
		_, _ = w.Write(page) // a buffer takes everything
		_ = w.Close()
		stored = buffer.Bytes()
	default:
		stored = append(stored, page...)
	}
	c.compressed = stored
	header.UncompressedPageSize = int32(len(page))
	header.CompressedPageSize = int32(len(stored))
	encoded := pgerr.Must(thrift.Marshal(protocol, &header))
	c.pages = append(append(c.pages, encoded...), stored...)
	c.meta.TotalUncompressedSize += int64(len(encoded) + len(page))
}
