// Package indexfile writes and reads the files that hold an index of one data file.
//
// An index is a sorted list of entries, each a key of bytes and a row's position:
//
//	length of the head | head | block | block | ... | filter
//
// The head has the last key of each block, so a search reads one block. The filter
// is a Bloom filter, which spares it even that for most keys that are absent.
//
// Each part ends in a checksum, whose seed stands for the data file and the key. So a
// part of any other index counts as damaged. The same entries always give the same bytes.
//
// This package is part of the engine's inside and has no stable API.
package indexfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"sort"

	"github.com/parquet-go/parquet-go/bloom"
	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

const (
	// MaxKey is the length of the longest key.
	MaxKey = 248

	checksumBytes = 8
	lengthBytes   = 4
	// maxHead is past the length of any head, and bounds what a damaged length can allocate.
	maxHead = 16 << 20
)

var le = binary.LittleEndian

// The numbers of the parts that are no blocks. A part's number is added to the seed.
const headPart, filterPart = -1, -2

func checksum(data []byte, seed uint64, part int) uint64 {
	return xxh3.HashSeed(data, seed+uint64(part))
}

// verify returns a part without its checksum.
func verify(data []byte, seed uint64, part int) ([]byte, error) {
	end := len(data) - checksumBytes
	if end < 0 || checksum(data[:end], seed, part) != le.Uint64(data[end:]) {
		return nil, datafile.ErrDamaged
	}
	return data[:end], nil
}

func readFull(r io.ReaderAt, data []byte, offset int) error {
	return datafile.ReadFull(r, data, int64(offset))
}

// Head says where an index's entries lie. It is stored as:
//
//	entries, blocks, bytes of the filter   uint32 each
//	where each block ends, in the body     uint32 each
//	where each fence ends                  uint32 each
//	the fences: the first key of all, and then the last of each block
type Head struct {
	Entries, Blocks int

	seed              uint64
	body, filterBytes int // body is where the first block starts
	blockEnds         []byte
	fenceEnds, fences []byte
}

// ReadHead reads the head of an index.
func ReadHead(r io.ReaderAt, seed uint64) (*Head, error) {
	length := make([]byte, lengthBytes)
	if err := readFull(r, length, 0); err != nil {
		return nil, err
	}
	if le.Uint32(length) > maxHead {
		return nil, datafile.ErrDamaged
	}
	stored := make([]byte, le.Uint32(length))
	if err := readFull(r, stored, lengthBytes); err != nil {
		return nil, err
	}
	data, err := verify(stored, seed, headPart)
	if err != nil {
		return nil, err
	}
	h := &Head{Entries: uint32At(data, 0), Blocks: uint32At(data, 1), filterBytes: uint32At(data, 2), seed: seed}
	h.body = lengthBytes + len(stored)
	h.blockEnds = data[3*4:]
	h.fenceEnds = h.blockEnds[4*h.Blocks:]
	h.fences = h.fenceEnds[4*(h.Blocks+1):]
	return h, nil
}

func uint32At(data []byte, i int) int { return int(le.Uint32(data[4*i:])) }

// span returns where item i starts and ends, given where each ends.
func span(ends []byte, i int) (from, to int) {
	if i > 0 {
		from = uint32At(ends, i-1)
	}
	return from, uint32At(ends, i)
}

// Matches reports whether two heads are of indexes with the same blocks.
func (h *Head) Matches(other *Head) bool {
	return h == other || bytes.Equal(h.blockEnds, other.blockEnds)
}

// Size returns the bytes of memory that the head takes.
func (h *Head) Size() int64 { return int64(h.body) + 128 }

// FilterSize returns the bytes of memory that the filter takes.
func (h *Head) FilterSize() int64 { return int64(h.filterBytes) }

// FileSize returns the length of the whole index.
func (h *Head) FileSize() int64 { return int64(h.filterOffset() + h.filterBytes + checksumBytes) }

func (h *Head) filterOffset() int {
	if h.Blocks == 0 {
		return h.body
	}
	return h.body + uint32At(h.blockEnds, h.Blocks-1)
}

// Fence returns a key that lies between block i and the one before: none of the earlier
// keys is greater, and none of the later ones is less. Fence(Blocks) is the last key.
func (h *Head) Fence(i int) []byte {
	from, to := span(h.fenceEnds, i)
	return h.fences[from:to]
}

// Seek returns the first block that has the key or a greater one, or Blocks.
func (h *Head) Seek(key []byte) int {
	return sort.Search(h.Blocks, func(i int) bool { return bytes.Compare(h.Fence(i+1), key) >= 0 })
}

// ReadBlock reads block i into a buffer, which it may grow.
func (h *Head) ReadBlock(r io.ReaderAt, i int, buffer *[]byte) (Block, error) {
	from, to := span(h.blockEnds, i)
	*buffer = vector.Resize(*buffer, to-from)
	if err := readFull(r, *buffer, h.body+from); err != nil {
		return Block{}, err
	}
	data, err := verify(*buffer, h.seed, i)
	if err != nil {
		return Block{}, err
	}
	return parseBlock(data), nil
}

// Filter is a Bloom filter of the hashes that an index was given. It lets about one in 800 of all others pass.
type Filter struct{ blocks bloom.SplitBlockFilter }

// Hash returns the hash by which a filter knows a key, or a leading part of one.
func Hash(key []byte) uint64 { return xxh3.Hash(key) }

// MayHave is false only if the index was not given the hash.
func (f *Filter) MayHave(hash uint64) bool { return f.blocks.Check(hash) }

// Touch loads what MayHave will read for a hash. Many such loads in a row wait for memory together.
func (f *Filter) Touch(hash uint64) uint32 { return uint32(f.blocks.Block(hash)[0]) }

// ReadFilter reads an index's filter.
func (h *Head) ReadFilter(r io.ReaderAt) (*Filter, error) {
	f := &Filter{blocks: make(bloom.SplitBlockFilter, h.filterBytes/bloom.BlockSize)}
	sum := make([]byte, checksumBytes)
	if err := readFull(r, f.blocks.Bytes(), h.filterOffset()); err != nil {
		return nil, err
	}
	if err := readFull(r, sum, h.filterOffset()+h.filterBytes); err != nil {
		return nil, err
	}
	if checksum(f.blocks.Bytes(), h.seed, filterPart) != le.Uint64(sum) {
		return nil, datafile.ErrDamaged
	}
	return f, nil
}

// Image is a whole index in memory, whose checksums have been verified.
type Image struct {
	Head *Head
	Data []byte
}

// ReadImage reads all of an index.
func ReadImage(r io.ReaderAt, seed uint64) (*Image, error) {
	h, err := ReadHead(r, seed)
	if err != nil {
		return nil, err
	}
	data := make([]byte, h.FileSize())
	if err := readFull(r, data, 0); err != nil {
		return nil, err
	}
	for i := range h.Blocks {
		from, to := span(h.blockEnds, i)
		if _, err := verify(data[h.body+from:h.body+to], seed, i); err != nil {
			return nil, err
		}
	}
	if _, err := verify(data[h.filterOffset():], seed, filterPart); err != nil {
		return nil, err
	}
	return &Image{Head: h, Data: data}, nil
}

// Size returns the bytes of memory that the image takes.
func (m *Image) Size() int64 { return int64(cap(m.Data)) + m.Head.Size() }

// Block returns block i.
func (m *Image) Block(i int) Block {
	from, to := span(m.Head.blockEnds, i)
	return parseBlock(m.Data[m.Head.body+from : m.Head.body+to-checksumBytes])
}
