package hashtable

import (
	"slices"

	"github.com/gpgo/gpgo/sql/vector"
)

// Probe looks batches of keys up in an Index. Each step works on a whole batch,
// so that its cache misses overlap. A Probe belongs to one goroutine.
type Probe struct {
	index           *Index
	keys, unmatched []*vector.Vector
	// The rows whose chains go on, and their next candidates.
	rows, candidates   []int32
	outRows, outInners []int32
	hasher             Hasher
	comparer           comparer
}

// Start begins to look up keys, which are in key form.
func (p *Probe) Start(ix *Index, keys []*vector.Vector) {
	n := keys[0].Len()
	p.index, p.keys = ix, keys
	p.rows = vector.Resize(p.rows, n+1)
	p.candidates = vector.Resize(p.candidates, n+1)
	if p.unmatched = append(p.unmatched[:0], keys...); ix.slots == nil {
		p.unmatched = slices.Delete(p.unmatched, ix.denseKey, ix.denseKey+1)
		n = p.startDense(keys[ix.denseKey])
	} else {
		n = p.startHashed(p.hasher.Hash(keys, 0, n))
	}
	p.rows = p.rows[:n]
	p.candidates = p.candidates[:n]
}

// The loops that load from a large table store only at their own index, and another
// compacts what they found. Where a processor will not let a load pass a store whose
// address is still unknown, doing both at once would take the misses one by one.

// keepFound lists the rows whose candidate is not negative, and returns how many.
func (p *Probe) keepFound(count int) (n int) {
	rows := p.rows
	candidates := p.candidates[:len(p.rows)]
	for i, candidate := range candidates[:count] {
		rows[n], candidates[n] = int32(i), candidate
		n += vector.Bit(candidate >= 0)
	}
	return n
}

func (p *Probe) startHashed(hashes []uint64) int {
	slots := p.index.slots
	candidates := p.candidates[:len(hashes)]
	for i, hash := range hashes {
		slot := slots[Bucket(hash, len(slots))]
		want := tag(hash)
		candidates[i] = int32(slot)&-int32(vector.Bit(slot&want == want)) - 1
	}
	return p.keepFound(len(hashes))
}

func (p *Probe) startDense(key *vector.Vector) int {
	rows := p.rows
	candidates := p.candidates
	n := key.Len()
	if findRanks(candidates, key.Words, p.index.spans, p.index.least) {
		vector.Sequence(rows, n)
	} else {
		n = p.keepFound(n)
	}
	for k, v := range p.keys {
		if v.Nulls != nil && (v == key || !p.index.nullsMatch[k]) {
			p.rows, p.candidates = rows[:n], candidates[:n]
			p.Retire(v.Nulls)
			n = len(p.rows)
		}
	}
	if heads := p.index.heads; heads != nil {
		for i, r := range candidates[:n] {
			candidates[i] = heads[r] - 1
		}
	}
	return n
}

// findRanks gives -1 for a key that is not there, and reports whether all are.
func findRanks(ranks []int32, keys []int64, spans []uint64, least int64) bool {
	ranks = ranks[:len(keys)]
	var missing int32
	for i, key := range keys {
		found := int32(-1)
		if offset := uint64(key - least); offset>>5 < uint64(len(spans)) {
			span := spans[offset>>5]
			found = rank(span, offset) | (int32(span>>(offset&31)&1) - 1)
		}
		ranks[i] = found
		missing |= found
	}
	return missing >= 0
}

// Retire stops looking for more matches of the marked rows.
func (p *Probe) Retire(marked []bool) {
	n := 0
	for i, row := range p.rows {
		p.rows[n] = row
		p.candidates[n] = p.candidates[i]
		n += vector.Bit(!marked[row])
	}
	p.rows = p.rows[:n]
	p.candidates = p.candidates[:n]
}

// Next returns some pairs of a probing row and an indexed row with equal keys,
// which the caller may change. It may find none and still have more to try.
func (p *Probe) Next() (rows, inners []int32, ok bool) {
	if len(p.rows) == 0 {
		return nil, nil, false
	}
	if next := p.index.next; next == nil {
		rows, inners = p.rows, p.candidates
		p.rows = p.rows[:0]
	} else {
		rows, inners = p.outRows[:0], p.outInners[:0]
		for len(p.rows) > 0 && (len(rows) == 0 || len(rows)+len(p.rows) <= vector.BatchRows) {
			rows = append(rows, p.rows...)
			inners = append(inners, p.candidates...)
			p.advance(next)
		}
		p.outRows, p.outInners = rows, inners
	}
	if len(p.unmatched) == 0 {
		return rows, inners, true
	}
	differs := p.comparer.compare(p.unmatched, rows, p.index.unmatched, inners)
	if differs == nil {
		return rows, inners, true
	}
	n := 0
	for i, differ := range differs {
		rows[n], inners[n] = rows[i], inners[i]
		n += vector.Bit(!differ)
	}
	return rows[:n], inners[:n], true
}

func (p *Probe) advance(next []int32) {
	rows := p.rows
	candidates := p.candidates[:len(p.rows)]
	n := 0
	for i, candidate := range candidates {
		candidates[i] = next[candidate] - 1
	}
	for i, candidate := range candidates {
		rows[n], candidates[n] = rows[i], candidate
		n += vector.Bit(candidate >= 0)
	}
	p.rows, p.candidates = rows[:n], candidates[:n]
}
