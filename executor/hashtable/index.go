package hashtable

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/sql/vector"
)

// An Index can do with BytesPerRow besides its keys. With up to RoomyBytesPerRow
// it addresses sparser integers directly.
const BytesPerRow, RoomyBytesPerRow = 16, 48

// Of a dense index's bytes, linkBytes of a row go to links, and one to every valuesPerByte of the key's range.
const linkBytes, valuesPerByte = 8, 4

const maxDenseChain = 8

// overlappedRows is how many slots are asked for before the first is changed.
const overlappedRows = 256

// Index finds the rows of a join's inner side by key. It is sized once, to its
// rows, and never changes, so any number of goroutines may probe it.
//
// Links hold a row plus one, so that zero ends a chain.
type Index struct {
	keys       []*vector.Vector
	nullsMatch []bool
	// unmatched has the keys that finding a chain does not prove equal.
	unmatched []*vector.Vector
	// next chains the rows of a bucket. It is nil if no bucket has two.
	next []int32

	// A slot holds a link, below a 32-bit filter of its chain's hashes that
	// rejects most misses without touching a row.
	slots []uint64

	// A dense integer key needs no hash. A span has a bit for each of 32 values from
	// least on, below the count of keys before them, which makes a key's rank.
	spans    []uint64
	denseKey int
	least    int64
	heads    []int32 // by rank; nil if rows are in key order and unique
	ranks    int
}

// NewIndex indexes the rows of keys, which are in key form. A row with a NULL in
// a key is left out unless nullsMatch says otherwise for that key.
func NewIndex(keys []*vector.Vector, nullsMatch []bool, bytesPerRow int) *Index {
	ix := &Index{keys: keys, nullsMatch: nullsMatch}
	rows := keys[0].Len()
	maxRange := (bytesPerRow-linkBytes)*valuesPerByte*rows + 1<<16
	for k, key := range keys {
		if key.Kind == vector.Bytes || weakened || nullsMatch[k] && key.HasNulls() {
			continue
		}
		lo, hi := key.WordRange()
		if uint64(hi-lo) >= uint64(maxRange) || len(keys) > 1 && int(hi-lo) < rows/maxDenseChain {
			continue
		}
		// The other keys of a compound one are compared along the chain, so it must be short.
		if ix.buildDense(k, lo, hi); len(keys) == 1 || ix.next == nil || ix.chainsAreShort() {
			return ix
		}
		*ix = Index{keys: keys, nullsMatch: nullsMatch}
	}
	ix.buildHashed(max(rows, 1))
	return ix
}

func tag(hash uint64) uint64 { return 1<<(32+hash>>8&31) | 1<<(32+hash>>16&31) }

func (ix *Index) buildHashed(buckets int) {
	rows := ix.keys[0].Len()
	ix.unmatched = ix.keys
	ix.slots = memory.Slice[uint64](buckets, buckets)
	ix.next = memory.Slice[int32](rows, rows)
	parallel.Ranges(rows, ix.insert)
}

// insert links the rows in [first, end) into their buckets, beside goroutines that link others.
func (ix *Index) insert(first, end int) {
	var hasher Hasher
	var mask vector.RowMask
	slots := ix.slots
	for from := first; from < end; from += vector.BatchRows {
		to := min(from+vector.BatchRows, end)
		hashes := hasher.Hash(ix.keys, from, to)
		mask.Fill(to - from)
		for k, key := range ix.keys {
			if key.Nulls != nil && !ix.nullsMatch[k] {
				vector.KeepNotNull(mask.Bits, key.Nulls[from:to])
			}
		}
		for rows := range slices.Chunk(mask.Rows(from), overlappedRows) {
			// Each exchange would wait for its own cache miss, where these loads overlap.
			for _, row := range rows {
				atomic.LoadUint64(&slots[Bucket(hashes[int(row)-from], len(slots))])
			}
			for _, row := range rows {
				hash := hashes[int(row)-from]
				slot := &slots[Bucket(hash, len(slots))]
				old := atomic.LoadUint64(slot)
				for !atomic.CompareAndSwapUint64(slot, old, old>>32<<32|tag(hash)|uint64(row+1)) {
					old = atomic.LoadUint64(slot)
				}
				ix.next[row] = int32(old)
			}
		}
	}
}

// chainsAreShort reports whether no row has more than maxDenseChain of its key before it.
func (ix *Index) chainsAreShort() bool {
	lengths := make([]uint8, len(ix.next))
	for row, link := range ix.next {
		if link != 0 {
			if lengths[row] = lengths[link-1] + 1; lengths[row] >= maxDenseChain {
				return false
			}
		}
	}
	return true
}

func (ix *Index) buildDense(k int, lo, hi int64) {
	key, spans := ix.keys[k], int((hi-lo)>>5+1)
	ix.denseKey = k
	ix.least = lo
	ix.spans = memory.Slice[uint64](spans, spans)
	ix.unmatched = slices.Delete(slices.Clone(ix.keys), k, k+1)
	ordered := key.Nulls == nil
	previous := int64(-1)
	for i, w := range key.Words {
		if offset := w - lo; !key.IsNull(i) {
			ix.spans[offset>>5] |= 1 << (offset & 31)
			ordered = ordered && offset > previous
			previous = offset
		}
	}
	for i, span := range ix.spans {
		ix.spans[i] |= uint64(ix.ranks) << 32
		ix.ranks += bits.OnesCount64(span)
	}
	if ordered {
		return
	}
	ix.heads = memory.Slice[int32](ix.ranks, ix.ranks)
	if ix.ranks < key.Len() {
		ix.next = memory.Slice[int32](key.Len(), key.Len())
	}
	for i, w := range key.Words {
		if key.IsNull(i) {
			continue
		}
		head := &ix.heads[rank(ix.spans[(w-lo)>>5], uint64(w-lo))]
		if ix.next != nil {
			ix.next[i] = *head
		}
		*head = int32(i + 1)
	}
}

func rank(span, offset uint64) int32 {
	return int32(span>>32) + int32(bits.OnesCount32(uint32(span)&(1<<(offset&31)-1)))
}

// Buckets returns the number of chains.
func (ix *Index) Buckets() int { return max(len(ix.slots), ix.ranks, 1) }

// Size returns the bytes that the index takes besides its keys.
func (ix *Index) Size() int64 {
	return int64(8*(len(ix.slots)+len(ix.spans)) + 4*(len(ix.next)+len(ix.heads)))
}
