package sketch

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// MaxBuckets is the size of a Histogram, and so the most different values that it keeps exactly.
const MaxBuckets = 2048

const bucketBytes = 24

// Histogram finds percentiles of floats. Values share a bucket if they differ only in some last bits, which are as few
// as MaxBuckets allows. So it is finest where values lie close together. The zero value has seen none.
type Histogram struct {
	ignoredBits byte
	buckets     []bucket // in order
}

// bucket has its bounds in the form that ordered gives.
type bucket struct{ least, greatest, count uint64 }

// ordered returns a word that orders as PostgreSQL orders floats: -0 equals 0, and NaN is last.
func ordered(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return math.MaxUint64
	case x < 0:
		return ^math.Float64bits(x)
	}
	return math.Float64bits(x) | 1<<63
}

func floatOf(word uint64) float64 {
	if word>>63 == 0 {
		return math.Float64frombits(^word)
	}
	return math.Float64frombits(word &^ (1 << 63))
}

// Add counts a value.
func (h *Histogram) Add(x float64) { h.add(bucket{ordered(x), ordered(x), 1}) }

func (h *Histogram) key(b bucket) uint64 { return b.least >> h.ignoredBits }

func (b *bucket) absorb(other bucket) {
	*b = bucket{min(b.least, other.least), max(b.greatest, other.greatest), b.count + other.count}
}

func (h *Histogram) add(b bucket) {
	i := sort.Search(len(h.buckets), func(i int) bool { return h.key(h.buckets[i]) >= h.key(b) })
	if i < len(h.buckets) && h.key(h.buckets[i]) == h.key(b) {
		h.buckets[i].absorb(b)
		return
	}
	h.buckets = slices.Insert(h.buckets, i, b)
	for len(h.buckets) > MaxBuckets {
		h.coarsen()
	}
}

// coarsen ignores one more bit.
func (h *Histogram) coarsen() {
	h.ignoredBits++
	merged := h.buckets[:0]
	for _, b := range h.buckets {
		if last := len(merged) - 1; last >= 0 && h.key(merged[last]) == h.key(b) {
			merged[last].absorb(b)
		} else {
			merged = append(merged, b)
		}
	}
	h.buckets = merged
}

// Size returns the bytes that h points to.
func (h *Histogram) Size() int { return bucketBytes * cap(h.buckets) }

// IsEmpty reports whether h has seen no value.
func (h *Histogram) IsEmpty() bool { return len(h.buckets) == 0 }

// Append appends the form that Merge takes.
func (h *Histogram) Append(dst []byte) []byte {
	dst = append(dst, h.ignoredBits)
	for _, b := range h.buckets {
		for _, word := range [...]uint64{b.least, b.greatest, b.count} {
			dst = binary.LittleEndian.AppendUint64(dst, word)
		}
	}
	return dst
}

// Merge adds all that another histogram had seen.
func (h *Histogram) Merge(saved []byte) {
	for h.ignoredBits < saved[0] {
		h.coarsen()
	}
	word := binary.LittleEndian.Uint64
	for b := range slices.Chunk(saved[1:], bucketBytes) {
		h.add(bucket{word(b), word(b[8:]), word(b[16:])})
	}
}

// Percentile is percentile_cont of a histogram that is not empty, as if each bucket's values were evenly spread.
func (h *Histogram) Percentile(fraction float64) float64 {
	var count uint64
	for _, b := range h.buckets {
		count += b.count
	}
	rank, share := math.Modf(fraction * float64(count-1))
	if share == 0 {
		return h.valueAt(uint64(rank))
	}
	return between(h.valueAt(uint64(rank)), h.valueAt(uint64(rank)+1), share)
}

func (h *Histogram) valueAt(rank uint64) float64 {
	i := 0
	for ; rank >= h.buckets[i].count; i++ {
		rank -= h.buckets[i].count
	}
	b := h.buckets[i]
	switch rank {
	case 0:
		return floatOf(b.least)
	case b.count - 1:
		return floatOf(b.greatest)
	}
	return between(floatOf(b.least), floatOf(b.greatest), float64(rank)/float64(b.count-1))
}

func between(low, high, share float64) float64 {
	if low == high {
		return low
	}
	return low + share*(high-low)
}
