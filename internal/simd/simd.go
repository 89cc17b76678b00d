// Package simd holds the loops that vector instructions speed up most.
//
// Each has a plain Go twin. The twin finishes what is left after the last whole
// vector, and does all the work on processors without AVX2 or under the build
// tag plainkernels. A mask has bit i%64 of word i/64 for row i.
//
// This package is part of the engine's inside and has no stable API.
package simd

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Lane is an element of a packed column.
type Lane interface {
	uint8 | uint16 | uint32 | uint64
}

// MaskWords returns the length of a mask of n rows.
func MaskWords(n int) int { return (n + 63) / 64 }

// FillMask sets the first n bits of a mask and clears the rest.
func FillMask(mask []uint64, n int) {
	for i := range mask {
		mask[i] = ^uint64(0)
	}
	if n%64 != 0 {
		mask[n/64] = 1<<(n%64) - 1
	}
}

// KeepRange clears the bits of the rows outside [lo, lo+span].
func KeepRange[T Lane](mask []uint64, src []T, lo, span T) {
	words := 0
	if accelerated && len(src) >= 64 {
		words = keepRangeVector(mask, unsafe.Pointer(&src[0]), len(src)/64, unsafe.Sizeof(lo), uint64(lo), uint64(span))
	}
	keepRangePlain(mask[words:], src[words*64:], lo, span)
}

func keepRangePlain[T Lane](mask []uint64, src []T, lo, span T) {
	for w := range mask {
		var in uint64
		for i, x := range src[w*64 : min(w*64+64, len(src))] {
			in |= bit(x-lo <= span) << (i & 63)
		}
		mask[w] &= in
	}
}

// KeepMembers clears the bits of the rows for which a bitmap, of at most 2^32 bits, lacks bit src[i]+offset. That sum wraps around.
func KeepMembers[T uint8 | uint16 | uint32](mask []uint64, src []T, bitmap []uint64, offset uint32) {
	words := 0
	if accelerated && len(src) >= 64 {
		words = len(src) / 64
		keepMembersVector(&mask[0], unsafe.Pointer(&src[0]), words, unsafe.Sizeof(src[0]), bitmap, offset)
	}
	keepMembersPlain(mask[words:], src[words*64:], bitmap, offset)
}

func keepMembersPlain[T uint8 | uint16 | uint32](mask []uint64, src []T, bitmap []uint64, offset uint32) {
	for w := range mask {
		var in uint64
		for i, x := range src[w*64 : min(w*64+64, len(src))] {
			if at := uint32(x) + offset; int(at/64) < len(bitmap) {
				in |= bitmap[at/64] >> (at & 63) & 1 << (i & 63)
			}
		}
		mask[w] &= in
	}
}

// Less sets mask to the rows where a < b.
func Less(mask []uint64, a, b []int64) {
	words := 0
	if accelerated && len(a) >= 64 {
		words = len(a) / 64
		lessAVX2(&mask[0], &a[0], &b[0], words)
	}
	lessPlain(mask[words:], a[words*64:], b[words*64:])
}

func lessPlain(mask []uint64, a, b []int64) {
	clear(mask)
	for i, x := range a {
		mask[i/64] |= bit(x < b[i]) << (i & 63)
	}
}

// Equal sets mask to the rows where a == b.
func Equal(mask []uint64, a, b []int64) {
	words := 0
	if accelerated && len(a) >= 64 {
		words = len(a) / 64
		equalAVX2(&mask[0], &a[0], &b[0], words)
	}
	equalPlain(mask[words:], a[words*64:], b[words*64:])
}

func equalPlain(mask []uint64, a, b []int64) {
	clear(mask)
	for i, x := range a {
		mask[i/64] |= bit(x == b[i]) << (i & 63)
	}
}

// Count returns the number of set bits.
func Count(mask []uint64) (n int) {
	for _, w := range mask {
		n += bits.OnesCount64(w)
	}
	return n
}

// Rows returns the positions of a mask's set bits, plus base. It reuses buf if
// that has room for all of the mask's bits.
func Rows(buf []int32, mask []uint64, base int32) []int32 {
	if cap(buf) < 64*len(mask) {
		buf = make([]int32, 64*len(mask))
	}
	buf = buf[:64*len(mask)]
	// The vector loop takes the same time however few bits are set.
	if accelerated && Count(mask) > 6*len(mask) {
		return buf[:rowsAVX2(&buf[0], &mask[0], len(mask), base)]
	}
	return rowsPlain(buf, mask, base)
}

func rowsPlain(buf []int32, mask []uint64, base int32) []int32 {
	n := 0
	for _, w := range mask {
		for ; w != 0; w &= w - 1 {
			buf[n] = base + int32(bits.TrailingZeros64(w))
			n++
		}
		base += 64
	}
	return buf[:n]
}

// Widen sets dst[i] to base + src[i].
func Widen[T Lane](dst []int64, src []T, base int64) {
	done := 0
	if accelerated && len(src) >= 16 {
		done = len(src) &^ 15
		widenVector(&dst[:done][0], unsafe.Pointer(&src[0]), done, unsafe.Sizeof(src[0]), base)
	}
	widenPlain(dst[done:], src[done:], base)
}

func widenPlain[T Lane](dst []int64, src []T, base int64) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = base + int64(x)
	}
}

// Bounds returns the least and the greatest of some words; of none, the least is above the greatest.
func Bounds(words []int64) (least, greatest int64) {
	if !accelerated || len(words) < 32 {
		return boundsPlain(words)
	}
	var lows, highs [8]int64
	done := len(words) &^ 7
	boundsAVX2(&words[0], done, &lows, &highs)
	least, greatest = boundsPlain(words[done:])
	return min(least, slices.Min(lows[:])), max(greatest, slices.Max(highs[:]))
}

func boundsPlain(words []int64) (least, greatest int64) {
	least, greatest = math.MaxInt64, math.MinInt64
	for _, word := range words {
		least, greatest = min(least, word), max(greatest, word)
	}
	return least, greatest
}

// Sum returns the sum of fewer than 2^31 words as high<<32 + low, neither of which can overflow.
func Sum(words []int64) (high, low int64) {
	if !accelerated || len(words) < 16 {
		return sumPlain(words)
	}
	var sums [3][4]int64
	done := len(words) &^ 3
	sumHalvesAVX2(&words[0], done, &sums)
	high, low = sumPlain(words[done:])
	for lane := range 4 {
		low, high = low+sums[0][lane], high+sums[1][lane]-sums[2][lane]<<32
	}
	return high, low
}

func sumPlain(words []int64) (high, low int64) {
	for _, word := range words {
		high, low = high+word>>32, low+int64(uint32(word))
	}
	return high, low
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
