package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/vector"
)

// ErrDamaged marks bytes that are not the ones that were written.
var ErrDamaged = errors.New("its contents do not match their checksum")

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// decoder turns pages into a column, and keeps its buffers for the next. It
// reads only bytes that have passed their checksum, so it trusts their lengths.
type decoder struct {
	raw, page, levels []byte
	codes             []int32
	offsets           []uint32
	words             []int64
}

func (d *decoder) read(r io.ReaderAt, extent Extent) error {
	d.raw = vector.Resize(d.raw, int(extent.Length))
	n, err := r.ReadAt(d.raw, extent.Offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if n < len(d.raw) || xxh3.Hash(d.raw) != extent.Checksum {
		return ErrDamaged
	}
	return nil
}

// Verify checks every byte of a file.
func Verify(r io.ReaderAt, meta *Meta) error {
	extents := []Extent{meta.Header, meta.Footer}
	for i := range meta.Chunks {
		extents = append(extents, meta.Chunks[i].Extent)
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
	d.words = vector.Resize(d.words, chunk.Rows)
	v := &vector.Vector{Kind: chunk.Kind, Scale: chunk.Scale, Words: d.words[:chunk.Rows-chunk.Nulls]}
	if err := d.decode(v, chunk); err != nil {
		return nil, err
	}
	v.InternDict()
	v.Words = d.words
	if chunk.Nulls > 0 {
		d.spread(v, chunk.Rows-chunk.Nulls)
	}
	return vector.Pack(v), nil
}

func nextPage(src []byte) (header format.PageHeader, body, rest []byte, err error) {
	r := bytes.NewReader(src)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(r)).Decode(&header); err != nil {
		return header, nil, nil, err
	}
	src = src[len(src)-r.Len():]
	return header, src[:header.CompressedPageSize], src[header.CompressedPageSize:], nil
}

// decode sets v's words to the non-NULL values, and d.levels to their places.
func (d *decoder) decode(v *vector.Vector, chunk *Chunk) error {
	header, body, rest, err := nextPage(d.raw)
	if entries, ok := header.DictionaryPageHeader.Get(); ok && err == nil {
		v.SetDict(decodeDictionary(body, int(entries.NumValues)))
		header, body, _, err = nextPage(rest)
	}
	if err != nil {
		return err
	}
	page, _ := header.DataPageHeader.Get()
	if page.Encoding == format.DeltaLengthByteArray { // the only pages that are compressed
		if d.page, err = s2.Decode(d.page[:cap(d.page)], body); err != nil {
			return err
		}
		body = d.page
	}
	if chunk.Nulls > 0 {
		end := 4 + binary.LittleEndian.Uint32(body)
		if d.levels, err = levelEncoding.DecodeLevels(d.levels, body[4:end]); err != nil {
			return err
		}
		body = body[end:]
	}
	if v.Len() == 0 {
		return nil
	}
	return d.decodeValues(v, page.Encoding, body, chunk.Bytes)
}

func (d *decoder) decodeValues(v *vector.Vector, encoding format.Encoding, body []byte, heapSize int64) (err error) {
	switch encoding {
	case format.Plain:
		_, err = binary.Decode(body, binary.LittleEndian, v.Words)
	case format.DeltaBinaryPacked:
		var words []int64
		words, err = wordEncoding.DecodeInt64(v.Words[:0], body)
		copy(v.Words, words)
	case format.RLEDictionary:
		d.codes, err = codeEncoding.DecodeInt32(d.codes, body)
		if err != nil {
			return err
		}
		for i := range v.Words {
			v.Words[i] = int64(d.codes[i])
		}
	case format.DeltaLengthByteArray:
		var heap []byte
		heap, d.offsets, err = stringEncoding.DecodeByteArray(make([]byte, 0, heapSize), body, d.offsets)
		if err != nil {
			return err
		}
		v.Borrow(heap)
		for i := range v.Words {
			v.Words[i] = vector.Ref(int(d.offsets[i]), int(d.offsets[i+1]-d.offsets[i]))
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

// spread moves the first words of v, the non-NULL ones, to their rows.
func (d *decoder) spread(v *vector.Vector, present int) {
	for i := v.Len() - 1; i >= 0; i-- {
		if d.levels[i] == 0 {
			v.SetNull(i)
		} else {
			present--
			v.Words[i] = v.Words[present]
		}
	}
}
