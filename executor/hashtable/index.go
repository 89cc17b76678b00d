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
	return newIndex(keys, nullsMatch, bytesPerRow, true)
}

// NewSet is NewIndex for a caller that only asks whether a key is there. The rows that it finds are arbitrary.
func NewSet(keys []*vector.Vector, nullsMatch []bool, bytesPerRow int) *Index {
	return newIndex(keys, nullsMatch, bytesPerRow, len(keys) > 1)
}

func newIndex(keys []*vector.Vector, nullsMatch []bool, bytesPerRow int, needsRows bool) *Index {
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
		if ordered := ix.buildDense(k, lo, hi); !ordered && needsRows {
			ix.linkRows()
		}
		// The other keys of a compound one are compared along the chain, so it must be short.
		if len(keys) == 1 || ix.next == nil || ix.chainsAreShort() {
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

// buildDense reports whether each row is at its key's rank.
func (ix *Index) buildDense(k int, lo, hi int64) (ordered bool) {
	key, spans := ix.keys[k], int((hi-lo)>>5+1)
	ix.denseKey = k
	ix.least = lo
	ix.spans = memory.Slice[uint64](spans, spans)
	ix.unmatched = slices.Delete(slices.Clone(ix.keys), k, k+1)
	markKeys(ix.spans, key, lo)
	for i, span := range ix.spans {
		ix.spans[i] |= uint64(ix.ranks) << 32
		ix.ranks += bits.OnesCount64(span)
	}
	return key.Nulls == nil && ix.ranks == key.Len() && slices.IsSorted(key.Words)
}

func markKeys(spans []uint64, key *vector.Vector, least int64) {
	nulls := key.Nulls
	for i, w := range key.Words {
		if offset := w - least; nulls == nil || !nulls[i] {
			spans[offset>>5] |= 1 << (offset & 31)
		}
	}
}

// linkRows makes the chain of each rank.
func (ix *Index) linkRows() {
	rows := ix.keys[ix.denseKey].Len()
	ix.heads = memory.Slice[int32](ix.ranks, ix.ranks)
	if ix.ranks == rows {
		parallel.Ranges(rows, ix.link) // no two rows share a head
		return
	}
	ix.next = memory.Slice[int32](rows, rows)
	ix.link(0, rows)
}

func (ix *Index) link(first, end int) {
	key, spans, least := ix.keys[ix.denseKey], ix.spans, ix.least
	heads, next, nulls := ix.heads, ix.next, key.Nulls
	var buffer [overlappedRows]int32
	for from := first; from < end; from += len(buffer) {
		// The ranks come first, so that no store waits for its address.
		ranks := buffer[:min(len(buffer), end-from)]
		for i, w := range key.Words[from:][:len(ranks)] {
			ranks[i] = -1
			if nulls == nil || !nulls[from+i] {
				ranks[i] = rank(spans[(w-least)>>5], uint64(w-least))
			}
		}
		for i, r := range ranks {
			if r < 0 {
				continue
			}
			if next != nil {
				next[from+i] = heads[r]
			}
			heads[r] = int32(from + i + 1)
		}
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
