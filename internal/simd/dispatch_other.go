//go:build !amd64 || plainkernels

package simd

import "unsafe"

const accelerated = false

// Nothing calls these while accelerated is false.
var (
	keepRangeVector     func(mask []uint64, src unsafe.Pointer, words int, width uintptr, lo, span uint64) int
	keepMembersVector   func(mask *uint64, src unsafe.Pointer, words int, width uintptr, bitmap []uint64, offset uint32)
	widenVector         func(dst *int64, src unsafe.Pointer, n int, width uintptr, base int64)
	lessAVX2, equalAVX2 func(mask *uint64, a, b *int64, words int)
	findTripleAVX2      func(a, b, c *byte, blocks int, x, y, z uint64) int
	findEachAVX2        func(block, wanted *byte, n int, found *uint64)
	appendDigitAVX2     func(numbers *int32, words *int64, n int, radix, origin uint64)
	boundsAVX2          func(src *int64, n int, least, greatest *[8]int64)
	sumHalvesAVX2       func(src *int64, n int, sums *[3][4]int64)
	countFourAVX2       func(groups *int32, n int, first uint64, lanes *[4][8]int32)
	sumFourAVX2         func(groups *int32, words *int64, n int, first uint64, lanes *[4][4]int64)
	rowsAVX2            func(dst *int32, mask *uint64, words int, base int32) int

	affineAVX2, linearAVX2, productAVX2 func(dst, a, b *int64, n int, p, q int64, magnitudes *[2][4]int64)
)
