package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/internal/swar"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// cursor decodes a column chunk of scalars, within one page at a time.
type cursor struct {
	*leaf
	pages pages
	// inChunk counts the entries in the pages to come, and inPage those left in this one.
	inChunk int64
	inPage  int
	// valueBytes is about the size of one of the page's values.
	valueBytes int

	definitions, repetitions runs
	// The page's values are either plain, or codes into table.
	plain []byte
	codes runs
	table *dictionary

	dictionary *dictionary
	// defined has the definition levels of the last read. Unless keepLevels is set, it is skipped if all values are there.
	defined    []int32
	keepLevels bool

	numbers          []int32
	dense, converted vector.Vector
}

// dictionary is the values that codes stand for.
type dictionary struct {
	values vector.Vector
	// isStored is set if they are still as the file has them, since some have no value of the type.
	isStored bool
	longest  int
}

var booleans = &dictionary{values: vector.Vector{Words: []int64{0, 1}}}

func (c *cursor) start(in *io.SectionReader, chunk *columnChunk) {
	c.pages.reset(in, chunk)
	c.inChunk = chunk.Meta.Values
	c.inPage = 0
	c.valueBytes = 1
	c.dictionary = nil
}

// available returns how many entries can be read at once, which is zero only at the chunk's end.
// It may move on to the next page, and so ends the life of what was last read.
func (c *cursor) available() int {
	for c.inPage == 0 && c.inChunk > 0 {
		switch header, body := c.pages.next(); header.Type {
		case pf.DictionaryPage:
			c.readDictionary(c.pages.decompress(body, int(header.UncompressedPageSize)), int(header.DictionaryPageHeader.V.NumValues))
		case pf.DataPage:
			c.beginPage(&header.DataPageHeader.V, c.pages.decompress(body, int(header.UncompressedPageSize)))
		case pf.DataPageV2:
			c.beginPageV2(&header.DataPageHeaderV2.V, body, int(header.UncompressedPageSize))
		}
	}
	return c.inPage
}

func (c *cursor) beginPage(header *pf.DataPageHeader, data []byte) {
	levels := func(r *runs, greatest int32, encoding pf.Encoding) {
		var own []byte
		if greatest > 0 && encoding != pf.RLE {
			panic(pgerr.Unsupported("Parquet's encoding %s for levels", encoding))
		}
		if greatest > 0 {
			own, data = cutPrefixed(data)
		}
		r.reset(own, bitsFor(greatest))
	}
	levels(&c.repetitions, c.repetition, header.RepetitionLevelEncoding)
	levels(&c.definitions, c.definition, header.DefinitionLevelEncoding)
	c.beginValues(data, header.Encoding, header.NumValues)
}

// cutPrefixed cuts off some bytes that follow their length.
func cutPrefixed(data []byte) (own, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(data))
	rest = data[end:]
	return data[4:end], rest
}

// beginPageV2 starts on a page whose levels are not compressed.
func (c *cursor) beginPageV2(header *pf.DataPageHeaderV2, body []byte, size int) {
	between := int(header.RepetitionLevelsByteLength)
	end := between + int(header.DefinitionLevelsByteLength)
	data := body[end:]
	c.repetitions.reset(body[:between], bitsFor(c.repetition))
	c.definitions.reset(body[between:end], bitsFor(c.definition))
	if !header.IsCompressed.Valid || header.IsCompressed.V {
		data = c.pages.decompress(data, size-end)
	}
	c.beginValues(data, header.Encoding, header.NumValues)
}

// plainDictionary is PLAIN_DICTIONARY, which the library marks as deprecated and many files have.
const plainDictionary pf.Encoding = 2

func (c *cursor) beginValues(data []byte, encoding pf.Encoding, entries int32) {
	if entries < 0 || int64(entries) > c.inChunk {
		malformed("a page has more values than its column")
	}
	c.inPage = int(entries)
	c.inChunk -= int64(entries)
	c.table = nil
	c.plain = data
	switch isCoded := encoding == pf.RLEDictionary || encoding == plainDictionary; {
	case len(data) == 0: // all are NULL
	case isCoded && c.dictionary == nil:
		malformed("a column lacks its dictionary")
	case isCoded:
		c.table = c.dictionary
		c.codes.reset(data[1:], uint(data[0]))
	case c.physical == pf.Boolean && encoding == pf.RLE:
		c.table = booleans
		own, _ := cutPrefixed(data)
		c.codes.reset(own, 1)
	case c.physical == pf.Boolean && encoding == pf.Plain:
		c.table = booleans
		c.codes = runs{data: data, width: 1, packed: true, left: 8 * len(data)}
	case encoding != pf.Plain:
		c.plain = c.toPlain(data, encoding, c.inPage)
	}
	c.valueBytes = 8 + len(c.plain)/max(c.inPage, 1)
	if c.table != nil {
		c.valueBytes += c.table.longest
	}
}

func (c *cursor) readDictionary(data []byte, count int) {
	if count < 0 || count > len(data) {
		malformed("a dictionary has fewer values than it says")
	}
	d := new(dictionary)
	c.dictionary = d
	c.plain = data
	if c.physical == pf.ByteArray || c.physical == pf.FixedLenByteArray || c.physical == pf.Int96 {
		c.plain = slices.Clone(data) // the rows that use a dictionary may be kept
	}
	stored := new(vector.Vector)
	c.readPlain(stored, count)
	values := stored
	if c.quick == nil || !c.quick(stored) {
		values = new(vector.Vector)
		c.convertEach(values, stored, func(int, error) { d.isStored = true })
	}
	if d.isStored || values.HasNulls() {
		d.isStored = true
		values = stored
	}
	if values.Kind != vector.Bytes || count == 0 {
		d.values = *values
		return
	}
	for i := range count {
		d.longest = max(d.longest, len(values.Bytes(i)))
	}
	// Work on a coded string is done once for each entry, which pays if entries repeat.
	if d.isStored || int64(count) > c.inChunk/4 {
		d.values = *values
		return
	}
	d.values.GatherCoded(values, vector.Sequence(nil, count))
	d.values.InternDict()
}

// readPlain makes v the next plain values, as they are stored.
func (c *cursor) readPlain(v *vector.Vector, n int) {
	if c.physical == pf.ByteArray {
		c.readByteArrays(v, n)
		return
	}
	if c.width == 0 || n*c.width > len(c.plain) {
		malformed("a page has fewer values than it says")
	}
	data := c.plain[:n*c.width]
	c.plain = c.plain[len(data):]
	v.Reset(vector.Word, n)
	words := v.Words
	switch c.physical {
	case pf.Int32:
		for i := range words {
			words[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case pf.Int64, pf.Double:
		for i := range words {
			words[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		}
	case pf.Float:
		for i := range words {
			words[i] = int64(math.Float64bits(float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))))
		}
	default:
		v.Kind = vector.Bytes
		v.Borrow(data)
		for i := range words {
			words[i] = vector.Ref(i*c.width, c.width)
		}
	}
}

// readByteArrays leaves the values where they are, and puts spaces in place of their lengths.
func (c *cursor) readByteArrays(v *vector.Vector, n int) {
	v.Reset(vector.Bytes, n)
	data, at := c.plain, 0
	for i := range v.Words {
		length := int(binary.LittleEndian.Uint32(data[at:]))
		binary.LittleEndian.PutUint32(data[at:], ' '*swar.Ones&math.MaxUint32)
		v.Words[i] = vector.Ref(at+4, length)
		at += 4 + length
	}
	c.plain = data[at:]
	v.Borrow(data[:at])
}

// convertEach makes dst the values of some stored ones.
func (c *cursor) convertEach(dst, stored *vector.Vector, reject func(row int, err error)) {
	kind := vector.KindOf(c.t)
	if kind == vector.Scaled {
		kind = vector.Bytes // which holds any coefficient that the file may have
	}
	dst.Reset(kind, stored.Len())
	buffer := make([]byte, 0, 64)
	for row := range dst.Words {
		switch value, err := c.convert(buffer, stored.Value(row, nil)); {
		case err != nil:
			dst.SetNull(row)
			reject(row, err)
		case value.Null:
			dst.SetNull(row)
		case kind == vector.Bytes:
			dst.SetBytes(row, value.Bytes)
		default:
			dst.Words[row] = value.Word
		}
	}
}

// readValues makes v the next values that are there.
func (c *cursor) readValues(v *vector.Vector, n int, reject func(row int, err error)) {
	if c.table == nil {
		c.readPlain(v, n)
		if c.quick != nil && c.quick(v) {
			return
		}
	} else {
		c.numbers = vector.Resize(c.numbers, n)
		c.codes.read(c.numbers)
		v.Gather(&c.table.values, c.numbers)
		if !c.table.isStored {
			return
		}
	}
	c.convertEach(&c.converted, v, reject)
	v.Slice(&c.converted, 0, n)
}

// read makes v the next n entries, which must be available. It lasts until the next call of available.
func (c *cursor) read(v *vector.Vector, n int, reject func(row int, err error)) {
	c.inPage -= n
	if !c.keepLevels && c.definitions.skipAll(n, c.definition) {
		c.readValues(v, n, reject)
		return
	}
	c.defined = vector.Resize(c.defined, n)
	c.definitions.read(c.defined)
	present := 0
	for _, level := range c.defined {
		present += vector.Bit(level == c.definition)
	}
	switch present {
	case n:
		c.readValues(v, n, reject)
	case 0:
		v.Fill(c.t, types.Null, n)
	default:
		c.readAmongNulls(v, present, reject)
	}
}

func (c *cursor) readAmongNulls(v *vector.Vector, present int, reject func(row int, err error)) {
	var rejected map[int32]error
	c.readValues(&c.dense, present, func(value int, err error) {
		if rejected == nil {
			rejected = map[int32]error{}
		}
		rejected[int32(value)] = err
	})
	// A NULL takes the word of a value beside it, which is safe to read.
	c.numbers = vector.Resize(c.numbers, len(c.defined))
	next := 0
	for row, level := range c.defined {
		c.numbers[row] = int32(min(next, present-1))
		next += vector.Bit(level == c.definition)
	}
	v.Gather(&c.dense, c.numbers)
	nulls := v.NullMask()
	for row, level := range c.defined {
		nulls[row] = nulls[row] || level != c.definition
		if rejected != nil && level == c.definition && rejected[c.numbers[row]] != nil {
			reject(row, rejected[c.numbers[row]])
		}
	}
}
