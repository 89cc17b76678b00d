package table

import "math/bits"

// Bitmap is a set of positions, with bit i%64 of word i/64 for position i. It
// lacks every position past its end, so nil is the empty set.
type Bitmap []uint64

// NewBitmap returns an empty set with room for some rows.
func NewBitmap(rows int) Bitmap { return make(Bitmap, (rows+63)/64) }

// Has reports whether a position is in the set.
func (b Bitmap) Has(position int32) bool {
	return int(position>>6) < len(b) && b[position>>6]>>(position&63)&1 != 0
}

// Add adds positions for which there is room.
func (b Bitmap) Add(positions []int32) {
	for _, position := range positions {
		b[position>>6] |= 1 << (position & 63)
	}
}

func (b Bitmap) remove(positions []int32) {
	for _, position := range positions {
		if int(position>>6) < len(b) {
			b[position>>6] &^= 1 << (position & 63)
		}
	}
}

// Count returns the number of positions.
func (b Bitmap) Count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// Positions lists the set in rising order.
func (b Bitmap) Positions() []int32 { return b.Without(nil) }

// Without lists, in rising order, the positions that another set lacks.
func (b Bitmap) Without(other Bitmap) (positions []int32) {
	for i, word := range b {
		if i < len(other) {
			word &^= other[i]
		}
		for ; word != 0; word &= word - 1 {
			positions = append(positions, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return positions
}

// Complement lists the positions below rows that the set lacks.
func (b Bitmap) Complement(rows int) (positions []int32) {
	for position := range int32(rows) {
		if !b.Has(position) {
			positions = append(positions, position)
		}
	}
	return positions
}

// PositionRange lists the positions in [from, to).
func PositionRange(from, to int) []int32 {
	positions := make([]int32, to-from)
	for i := range positions {
		positions[i] = int32(from + i)
	}
	return positions
}
