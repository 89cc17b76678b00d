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
	columns []weak.Pointer[vector.Packed]
	// examined counts the rows that have been filtered, and yielded those that have been passed on.
	examined, yielded int
	// held lists rows of the current block that have passed the filters, and wait for a later batch.
	held        []int32
	reservation *reservation
}

// readAhead returns how many rows to take at once, after a number of them.
func readAhead(done int) int {
	const (
		maskWord = 64 // rows come in whole words of a bitmap
		share    = 16 // it reads ahead by this fraction of what it has read
	)
	return min((1+done/share/maskWord)*maskWord, vector.BatchRows)
}

// rangeRows returns how many rows the scan should filter at a time.
func (p *pacing) rangeRows() int {
	if p == nil {
		return vector.BatchRows
	}
	return readAhead(p.examined)
}

// batchRows returns how many rows the scan should unpack at a time. Rows that the filters
// have dropped do not raise it, or a cursor that starts far into a block would hold a full batch.
func (p *pacing) batchRows() int { return readAhead(p.yielded) }

func (p *pacing) holdsRows() bool { return p != nil && len(p.held) > 0 }

// takeRows removes a batch's worth of the held rows.
func (p *pacing) takeRows() blockRows {
	count := min(p.batchRows(), len(p.held))
	rows := blockRows{list: p.held[:count]}
	p.held = p.held[count:]
	return rows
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
