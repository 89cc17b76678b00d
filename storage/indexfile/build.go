package indexfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/bloom"
)

const filterBitsPerHash = 16

// Builder collects the entries of an index.
type Builder struct {
	keys           []byte
	entries, spare []entry
	hashes         []uint64
	body           []byte
}

type entry struct {
	// rank has the first bytes of the key that not all keys share, so that most comparisons need no more.
	rank     uint64
	offset   uint32
	position int32
	length   uint8
	// leading is the length of a part of the key that the filter is to know too.
	leading uint8
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewBuilder returns a builder with room for some entries.
func NewBuilder(entries int) *Builder {
	b := builders.Get().(*Builder)
	b.keys = b.keys[:0]
	b.entries = slices.Grow(b.entries[:0], entries)
	return b
}

// Add adds an entry, whose position is greater than those so far. The filter gets the hash of the key,
// and that of its leading bytes.
func (b *Builder) Add(key []byte, leading int, position int32) {
	b.entries = append(b.entries, entry{offset: uint32(len(b.keys)), position: position, length: uint8(len(key)), leading: uint8(leading)})
	b.keys = append(b.keys, key...)
}

func (b *Builder) key(e entry) []byte { return b.keys[e.offset : e.offset+uint32(e.length)] }

// Finish returns the index. The builder is of no use afterwards.
func (b *Builder) Finish(seed uint64) (*Image, error) {
	defer builders.Put(b)
	b.sort()
	var blockEnds, fences []byte
	if len(b.entries) > 0 {
		fences = append(fences, b.key(b.entries[0])...)
	}
	fenceEnds := le.AppendUint32(nil, uint32(len(fences)))
	b.body = b.body[:0]
	blocks := 0
	for rest := b.entries; len(rest) > 0; blocks++ {
		block := rest[:blockLength(rest)]
		rest = rest[len(block):]
		start := len(b.body)
		b.body = b.appendBlock(b.body, block)
		b.body = le.AppendUint64(b.body, checksum(b.body[start:], seed, blocks))
		blockEnds = le.AppendUint32(blockEnds, uint32(len(b.body)))
		fences = append(fences, b.key(block[len(block)-1])...)
		fenceEnds = le.AppendUint32(fenceEnds, uint32(len(fences)))
	}
	filter := b.filter()

	var head []byte
	for _, n := range []int{len(b.entries), blocks, len(filter)} {
		head = le.AppendUint32(head, uint32(n))
	}
	head = slices.Concat(head, blockEnds, fenceEnds, fences)
	head = le.AppendUint64(head, checksum(head, seed, headPart))
	headLength := le.AppendUint32(nil, uint32(len(head)))
	filterSum := le.AppendUint64(nil, checksum(filter, seed, filterPart))
	data := slices.Concat(headLength, head, b.body, filter, filterSum)
	parsed, err := ReadHead(bytes.NewReader(data), seed)
	return &Image{Head: parsed, Data: data}, err
}

// blockLength returns how many of some entries go in the next block.
func blockLength(entries []entry) (n int) {
	keyBytes := 0
	for n < min(len(entries), maxBlockEntries) && keyBytes < maxBlockBytes {
		keyBytes += int(entries[n].length)
		n++
	}
	return n
}

func (b *Builder) appendBlock(dst []byte, entries []entry) []byte {
	first := b.key(entries[0])
	shared := sharedLength(first, b.key(entries[len(entries)-1]))
	width := len(first) - shared
	if slices.ContainsFunc(entries, func(e entry) bool { return int(e.length) != len(first) }) {
		width = varying
	}
	dst = append(dst, byte(len(entries)), byte(shared), byte(width))
	dst = append(dst, first[:shared]...)
	for _, e := range entries {
		dst = append(dst, byte(e.position), byte(e.position>>8), byte(e.position>>16))
	}
	if width == varying {
		end := 0
		for _, e := range entries {
			end += int(e.length) - shared
			dst = le.AppendUint16(dst, uint16(end))
		}
	}
	for _, e := range entries {
		dst = append(dst, b.key(e)[shared:]...)
	}
	return dst
}

func sharedLength(a, b []byte) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// filter returns the Bloom filter of the sorted entries.
func (b *Builder) filter() []byte {
	b.hashes = b.hashes[:0]
	// Equal keys are neighbours, and only the first takes room.
	var lastWhole, lastLeading uint64
	add := func(key []byte, last *uint64) {
		hash := Hash(key)
		if hash != *last || hash == 0 {
			b.hashes = append(b.hashes, hash)
		}
		*last = hash
	}
	for _, e := range b.entries {
		key := b.key(e)
		add(key, &lastWhole)
		if e.leading < e.length {
			add(key[:e.leading], &lastLeading)
		}
	}
	filter := make(bloom.SplitBlockFilter, bloom.NumSplitBlocksOf(int64(len(b.hashes)+1), filterBitsPerHash))
	if len(b.hashes) > 0 {
		filter.InsertBulk(b.hashes)
	}
	return filter.Bytes()
}

// sort orders the entries by key, and equal keys by position.
func (b *Builder) sort() {
	compare := func(x, y entry) int {
		if x.rank != y.rank {
			return cmp.Compare(x.rank, y.rank)
		}
		return cmp.Or(bytes.Compare(b.key(x), b.key(y)), cmp.Compare(x.position, y.position))
	}
	if slices.IsSortedFunc(b.entries, compare) {
		return
	}
	least, greatest := b.rank()

	// A counting sort spreads them over about as many buckets as there are entries, which leaves little to compare.
	bucketBits := min(bits.Len(uint(len(b.entries))), 16)
	shift := max(bits.Len64(greatest-least)-bucketBits, 0)
	next := make([]int32, 1<<bucketBits+1)
	for _, e := range b.entries {
		next[(e.rank-least)>>shift+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	sorted := slices.Grow(b.spare[:0], len(b.entries))[:len(b.entries)]
	for _, e := range b.entries {
		at := &next[(e.rank-least)>>shift]
		sorted[*at] = e
		*at++
	}
	var start int32
	for _, end := range next {
		if end-start > 1 {
			slices.SortFunc(sorted[start:end], compare)
		}
		start = end
	}
	b.spare = b.entries
	b.entries = sorted
}

// rank sets the entries' ranks, and returns their extremes.
func (b *Builder) rank() (least, greatest uint64) {
	shared := b.key(b.entries[0])
	for _, e := range b.entries {
		shared = shared[:sharedLength(shared, b.key(e))]
	}
	least = math.MaxUint64
	for i, e := range b.entries {
		var next [8]byte
		copy(next[:], b.key(e)[len(shared):])
		rank := binary.BigEndian.Uint64(next[:])
		b.entries[i].rank = rank
		least = min(least, rank)
		greatest = max(greatest, rank)
	}
	return least, greatest
}
