package storage

import "math/bits"

// A bitmap has bit i%64 of word i/64 for row i. It lacks every row past its end.

func newBitmap(rows int) []uint64 { return make([]uint64, (rows+63)/64) }

func hasBit(bitmap []uint64, i int32) bool {
	return int(i>>6) < len(bitmap) && bitmap[i>>6]>>(i&63)&1 != 0
}

func setBit(bitmap []uint64, i int32) { bitmap[i>>6] |= 1 << (i & 63) }

func clearBit(bitmap []uint64, i int32) {
	if int(i>>6) < len(bitmap) {
		bitmap[i>>6] &^= 1 << (i & 63)
	}
}

func countBits(bitmap []uint64) (n int) {
	for _, word := range bitmap {
		n += bits.OnesCount64(word)
	}
	return n
}

func setBits(bitmap []uint64) (positions []int32) {
	for i, word := range bitmap {
		for ; word != 0; word &= word - 1 {
			positions = append(positions, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return positions
}

// clearBits appends the positions in [from, to) that a bitmap lacks.
func clearBits(dst []int32, bitmap []uint64, from, to int) []int32 {
	for position := int32(from); position < int32(to); position++ {
		if !hasBit(bitmap, position) {
			dst = append(dst, position)
		}
	}
	return dst
}

func positionRange(from, to int) []int32 { return clearBits(make([]int32, 0, to-from), nil, from, to) }
