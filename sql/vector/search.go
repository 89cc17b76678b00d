package vector

import (
	"slices"

	"github.com/gpgo/gpgo/internal/simd"
)

// Search returns the rows [from, to) that hold a word, in a column whose words never fall.
func (p *Packed) Search(word int64) (from, to int) {
	switch {
	case word < p.min || word > p.max:
		return 0, 0
	case p.width == 0:
		return 0, p.rows
	case p.width == 1:
		return searchLanes(lanes[uint8](p), uint8(word-p.min))
	case p.width == 2:
		return searchLanes(lanes[uint16](p), uint16(word-p.min))
	case p.width == 4:
		return searchLanes(lanes[uint32](p), uint32(word-p.min))
	}
	return searchLanes(lanes[uint64](p), uint64(word-p.min))
}

func searchLanes[T simd.Lane](sorted []T, x T) (from, to int) {
	from, _ = slices.BinarySearch(sorted, x)
	for to = from; to < len(sorted) && sorted[to] == x; {
		to++
	}
	return from, to
}
