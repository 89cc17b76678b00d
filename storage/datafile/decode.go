package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/internal/timeslice"
	"github.com/gpgo/gpgo/sql/vector"
)

// ErrDamaged marks bytes that are not the ones that were written.
var ErrDamaged = errors.New("its contents do not match their checksum")

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// decoder turns pages into a column, and keeps its buffers for the next. It
// reads only bytes that have passed their checksum, so it trusts their lengths.
type decoder struct {
	// These have the pages so far: the words and bytes of their non-NULL values, and where those lie.
	words        []int64
	heap, levels []byte

	raw, page, pageLevels, pageHeap []byte
	codes, rows                     []int32
	offsets                         []uint32
	onePage                         vector.Vector
}

func (d *decoder) read(r io.ReaderAt, extent Extent) error {
	if err := d.readUnverified(r, extent.Offset, extent.Length); err != nil {
		return err
	}
	if xxh3.Hash(d.raw) != extent.Checksum {
		return ErrDamaged
	}
	return nil
}

// Verify checks every byte of a file.
func Verify(r io.ReaderAt, meta *Meta) error {
	extents := []Extent{meta.Header, meta.Footer}
	for i := range meta.Chunks {
		extents = append(extents, meta.Chunks[i].Extent)
		if pages := meta.Chunks[i].Pages; pages != nil {
			extents = append(extents, pages.Extent)
		}
	}
	var d decoder
	for _, extent := range extents {
		if err := d.read(r, extent); err != nil {
			return err
		}
	}
	return nil
}

// Read returns one column of a file.
func Read(r io.ReaderAt, chunk *Chunk) (*vector.Packed, error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	if err := d.read(r, chunk.Extent); err != nil {
		return nil, err
	}
	d.start(chunk.Rows, nil)
	defer func() { d.heap = nil }() // it is the column's
	v := &vector.Vector{Kind: chunk.Kind, Scale: chunk.Scale}
	turn := timeslice.Follower()
	for rest := d.raw; len(rest) > 0; {
		turn.Check()
		header, body, next, err := nextPage(rest)
		if err != nil {
			return nil, err
		}
		rest = next
		if entries, ok := header.DictionaryPageHeader.Get(); ok {
			v.SetDict(decodeDictionary(body, int(entries.NumValues)))
			continue
		}
		page, _ := header.DataPageHeader.Get()
		if page.Encoding == format.DeltaLengthByteArray && d.heap == nil {
			d.heap = make([]byte, 0, chunk.Bytes)
		}
		if err := d.decodePage(chunk, page.Encoding, body, int(page.NumValues)); err != nil {
			return nil, err
		}
	}
	if d.heap != nil {
		v.Borrow(d.heap)
	}
	v.Words = d.words
	v.InternDict()
	d.spread(v, chunk.Rows)
	return vector.Pack(v), nil
}

// start prepares for pages with some rows in all.
func (d *decoder) start(rows int, heap []byte) {
	d.words = slices.Grow(d.words[:0], rows)
	d.levels = d.levels[:0]
	d.heap = heap
}

func nextPage(src []byte) (header format.PageHeader, body, rest []byte, err error) {
	r := bytes.NewReader(src)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(r)).Decode(&header); err != nil {
		return header, nil, nil, err
	}
	src = src[len(src)-r.Len():]
	return header, src[:header.CompressedPageSize], src[header.CompressedPageSize:], nil
}

// decodePage adds a data page to those so far.
func (d *decoder) decodePage(chunk *Chunk, encoding format.Encoding, body []byte, rows int) (err error) {
	if encoding == format.DeltaLengthByteArray { // the only pages that are compressed
		if d.page, err = s2.Decode(d.page[:cap(d.page)], body); err != nil {
			return err
		}
		body = d.page
	}
	present := rows
	if chunk.Nulls > 0 {
		end := 4 + binary.LittleEndian.Uint32(body)
		if d.pageLevels, err = levelEncoding.DecodeLevels(d.pageLevels, body[4:end]); err != nil {
			return err
		}
		d.levels = append(d.levels, d.pageLevels[:rows]...)
		present = bytes.Count(d.pageLevels[:rows], []byte{1})
		body = body[end:]
	}
	if present == 0 {
		return nil
	}
	start := len(d.words)
	d.words = d.words[:start+present]
	return d.decodeValues(d.words[start:], encoding, body)
}

func (d *decoder) decodeValues(words []int64, encoding format.Encoding, body []byte) (err error) {
	switch encoding {
	case format.Plain:
		_, err = binary.Decode(body, binary.LittleEndian, words)
	case format.DeltaBinaryPacked:
		var decoded []int64
		decoded, err = wordEncoding.DecodeInt64(words[:0], body)
		copy(words, decoded)
	case format.RLEDictionary:
		d.codes, err = codeEncoding.DecodeInt32(d.codes, body)
		if err != nil {
			return err
		}
		for i := range words {
			words[i] = int64(d.codes[i])
		}
	case format.DeltaLengthByteArray:
		start := len(d.heap)
		var decoded []byte
		decoded, d.offsets, err = stringEncoding.DecodeByteArray(d.heap[start:], body, d.offsets)
		if err != nil {
			return err
		}
		d.heap = append(d.heap, decoded...) // where they already are, if there was room
		for i := range words {
			words[i] = vector.Ref(start+int(d.offsets[i]), int(d.offsets[i+1]-d.offsets[i]))
		}
	default:
		err = fmt.Errorf("unknown encoding %s", encoding)
	}
	return err
}

func decodeDictionary(body []byte, entries int) *vector.Vector {
	dict := &vector.Vector{Kind: vector.Bytes, Words: make([]int64, entries)}
	dict.Reserve(0, len(body)-4*entries)
	for i := range entries {
		end := 4 + binary.LittleEndian.Uint32(body)
		dict.SetBytes(i, body[4:end])
		body = body[end:]
	}
	return dict
}

// spread moves v's words, which are those of the non-NULL values, to their places among some rows.
func (d *decoder) spread(v *vector.Vector, rows int) {
	present := v.Len()
	if present == rows {
		return
	}
	v.Words = v.Words[:rows]
	for i := rows - 1; i >= 0; i-- {
		if d.levels[i] == 0 {
			v.SetNull(i)
		} else {
			present--
			v.Words[i] = v.Words[present]
		}
	}
}
