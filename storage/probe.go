package storage

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/hashindex"
)

// Probe is some values of a key, ready to be looked up. It lasts as long as they
// do, and belongs to one goroutine.
type Probe struct {
	key    *Key
	values keyRows
	rows   []int32 // those that can match
	hashed []uint32

	// lo and hi enclose the first value, if that is a column that files have bounds for.
	bounded bool
	lo, hi  types.Value
}

// NewProbe prepares the given rows of values, or all if rows is nil.
func NewProbe(key *Key, values []*vector.Vector, rows []int32) *Probe {
	if rows == nil {
		rows = vector.Sequence(nil, values[0].Len())
	}
	p := &Probe{key: key, values: key.normalize(values), rows: rows}
	for _, v := range values[key.NullsEqual:] {
		if v.HasNulls() {
			p.rows = slices.DeleteFunc(slices.Clone(p.rows), func(i int32) bool { return v.Nulls[i] })
		}
	}
	first := values[0]
	p.bounded = len(p.rows) > 0 && (key.Compute == nil || key.FirstIsRead) && vector.IsOwnKey(key.Types[0].Underlying()) &&
		(key.NullsEqual == 0 || !first.HasNulls())
	if p.bounded {
		p.lo, p.hi = extremesOf(first, p.rows)
	}
	return p
}

func extremesOf(v *vector.Vector, rows []int32) (lo, hi types.Value) {
	lo, hi = v.Value(int(rows[0]), nil), v.Value(int(rows[0]), nil)
	for _, i := range rows {
		if v.Kind == vector.Word {
			lo.Word, hi.Word = min(lo.Word, v.Words[i]), max(hi.Word, v.Words[i])
		} else if b := v.Bytes(int(i)); bytes.Compare(b, lo.Bytes) < 0 {
			lo.Bytes = b
		} else if bytes.Compare(b, hi.Bytes) > 0 {
			hi.Bytes = b
		}
	}
	return lo, hi
}

func idProbe(ids []int64) *Probe { return NewProbe(rowIDKey, []*vector.Vector{{Words: ids}}, nil) }

func (p *Probe) hashes() []uint32 {
	if p.hashed == nil {
		p.hashed = p.values.hashes()
	}
	return p.hashed
}

// Repeats returns, for each row of the probe's values, the nearest earlier row
// with the same key, or -1. It is nil if no key repeats.
func (p *Probe) Repeats() (earlier []int32) {
	if len(p.rows) < 2 {
		return nil
	}
	hashes := make([]uint32, len(p.rows))
	for i, row := range p.rows {
		hashes[i] = p.hashes()[row]
	}
	index := hashindex.New(len(hashes))
	index.Add(hashes)
	for i, row := range p.rows {
		for at := range index.Before(i) {
			if other := p.rows[at]; p.values.equal(int(row), p.values, int(other)) {
				if earlier == nil {
					earlier = slices.Repeat([]int32{-1}, p.values[0].Len())
				}
				earlier[row] = other
				break
			}
		}
	}
	return earlier
}

// hit pairs a row of a part with a row of a probe.
type hit struct{ position, probe int32 }

func positionsOf(hits []hit) []int32 {
	positions := make([]int32, len(hits))
	for i, h := range hits {
		positions[i] = h.position
	}
	return positions
}

// misses reports, cheaply, that a file has none of the probe's keys.
func (p *Probe) misses(f *file) bool {
	if f == nil || !p.bounded {
		return false
	}
	chunk, t := f.Chunk(p.key.Reads[0]), p.key.Types[0].Underlying()
	return chunk != nil && chunk.Bounded && (chunk.Min.Null || t.Compare(p.hi, chunk.Min) < 0 || t.Compare(p.lo, chunk.Max) > 0)
}

// wordRange encloses the words of an integer column's non-NULL rows.
func (r *reader) wordRange(id catalog.ColumnID) (lo, hi int64) {
	if r.mem != nil && r.mem.vector(id) != nil {
		return r.mem.wordRange(id)
	}
	if bounds, ok := r.Bounds(id); ok {
		return bounds.Min.Word, bounds.Max.Word
	}
	return math.MinInt64, math.MaxInt64
}

// find returns the rows that have one of the probe's keys and were not deleted up to a stamp.
func (r *reader) find(p *Probe, stamp uint64) (hits []hit, err error) {
	if r.born == 0 || p.misses(r.file) {
		return nil, nil
	}
	rows := p.rows
	if first := p.values[0]; p.bounded && first.Kind == vector.Word {
		lo, hi := r.wordRange(p.key.Reads[0])
		if p.hi.Word < lo || p.lo.Word > hi {
			return nil, nil
		}
		if p.lo.Word < lo || p.hi.Word > hi {
			rows = nil
			for _, i := range p.rows {
				if w := first.Words[i]; lo <= w && w <= hi {
					rows = append(rows, i)
				}
			}
		}
	}
	if len(rows) == 0 {
		return nil, nil
	}
	if r.sortedBy(p) {
		if hits, err = r.search(p, rows); len(p.values) == 1 {
			return r.part.dropDead(hits, stamp), err
		}
	} else {
		hits, err = r.candidates(p, rows, stamp)
	}
	if err != nil {
		return nil, err
	}
	return r.confirm(p, r.part.dropDead(hits, stamp))
}

// sortedBy reports whether the file's own order serves as the index.
func (r *reader) sortedBy(p *Probe) bool {
	// Rows that match only in the first value must be few, since each is compared.
	const shortRun = 16
	if r.file == nil || !p.bounded {
		return false
	}
	chunk := r.file.Chunk(p.key.Reads[0])
	return chunk != nil && chunk.SortedRun > 0 && (len(p.values) == 1 || chunk.SortedRun <= shortRun)
}

func (r *reader) search(p *Probe, rows []int32) (hits []hit, _ error) {
	column, err := r.Column(p.key.Reads[0])
	if err != nil {
		return nil, err
	}
	for _, i := range rows {
		from, to := column.Search(p.values[0].Words[i])
		for position := from; position < min(to, r.born); position++ {
			hits = append(hits, hit{int32(position), i})
		}
	}
	return hits, nil
}

// confirm keeps the hits whose keys are equal, since a hash only locates a key.
func (r *reader) confirm(p *Probe, hits []hit) ([]hit, error) {
	confirmed, rest := hits[:0], hits
	err := r.eachOf(p.key.Reads, positionsOf(hits), func(reads *vector.Batch) error {
		values, err := p.key.values(reads)
		if err != nil {
			return err
		}
		stored := p.key.normalize(values)
		for i, h := range rest[:reads.Rows] {
			if stored.equal(i, p.values, int(h.probe)) {
				confirmed = append(confirmed, h)
			}
		}
		rest = rest[reads.Rows:]
		return nil
	})
	return confirmed, err
}

// findIDs returns, in rising order, the rows that have one of the ids and were
// not deleted up to a stamp.
func (r *reader) findIDs(ids *idset.Set, stamp uint64) ([]int32, error) {
	if r.born == 0 {
		return nil, nil
	}
	lo, hi := r.wordRange(catalog.RowID)
	many := 16 + r.born/8
	within := ids.Between(lo, hi, many)
	if len(within) == many {
		return r.scanIDs(ids, stamp)
	}
	if len(within) == 0 {
		return nil, nil
	}
	hits, err := r.find(idProbe(within), stamp)
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Compare(a.position, b.position) })
	return positionsOf(hits), err
}

// scanIDs is findIDs for so many ids that reading all rows is quicker.
func (r *reader) scanIDs(ids *idset.Set, stamp uint64) (found []int32, _ error) {
	dead, position := r.part.deadBy(stamp, r.born), int32(0)
	err := r.each(rowIDKey.Reads, 0, r.born, func(b *vector.Batch) error {
		for _, id := range b.Columns[0].Words {
			if !hasBit(dead, position) && ids.Has(id) {
				found = append(found, position)
			}
			position++
		}
		return nil
	})
	return found, err
}
