package executor

import (
	"weak"

	"github.com/gpgo/gpgo/sql/vector"
)

// pacing keeps a scan small while its cursor rests, which may be for ever. Between
// batches it refers to no block, since the cache could then not free that. And it
// starts with few rows, since the first may be all that is fetched.
type pacing struct {
	// columns are those of the current block, for as long as something else keeps them.
	columns     []weak.Pointer[vector.Packed]
	examined    int
	reservation *reservation
}

// rangeRows returns how many rows the scan should filter at a time.
func (p *pacing) rangeRows() int {
	const (
		maskWord = 64 // rows come in whole words of a bitmap
		share    = 16 // it reads ahead by this fraction of what it has read
	)
	if p == nil {
		return vector.BatchRows
	}
	return min((1+p.examined/share/maskWord)*maskWord, vector.BatchRows)
}

// detach makes the scan's batch independent of its block, and lets go of that.
func (s *scan) detach() error {
	for _, v := range s.out.Columns {
		if v.Kind == vector.Bytes {
			v.Flatten()
		}
	}
	for _, f := range s.filters {
		f.batch = vector.NewBatch(len(f.slots))
	}
	for slot, packed := range s.packed {
		if packed != nil {
			s.pacing.columns[slot] = weak.Make(packed)
			s.packed[slot] = nil
		}
	}
	return s.pacing.reservation.require(s.out.Size(), "a cursor's next rows")
}
