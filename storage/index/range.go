package index

import (
	"bytes"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/table"
)

// Range is the encoded keys from lo up to, but not including, hi. They all have the same first values.
// Its methods narrow it by the next value. What they leave may be too wide where keys are long, but never too narrow.
type Range struct {
	key    *Key
	fixed  int    // counts the first values
	prefix []byte // encodes them
	lo, hi []byte
}

// Range returns the keys whose first values are a row of some vectors, of which there may be none.
func (k *Key) Range(first []*vector.Vector, row int) Range {
	r := Range{key: k, fixed: len(first)}
	if len(first) > 0 {
		r.prefix, _ = k.normalize(first).encode(nil, row)
	}
	r.lo = kept(r.prefix)
	r.hi = after(r.lo)
	if slices.ContainsFunc(first, func(v *vector.Vector) bool { return v.IsNull(row) }) {
		r.hi = nil // which is empty, as nothing equals NULL
	}
	return r
}

// In returns the range for another table in the same tree of partitions.
func (r *Range) In(c *catalog.Catalog, def *catalog.Table) Range {
	own := *r
	own.key = r.key.In(c, def)
	return own
}

// IsEmpty reports whether no key can be in the range.
func (r *Range) IsEmpty() bool { return bytes.Compare(r.lo, r.hi) >= 0 }

func (r *Range) has(key []byte) bool {
	return bytes.Compare(r.lo, key) <= 0 && bytes.Compare(key, r.hi) < 0
}

func (r *Range) raiseLo(lo []byte) {
	lo = kept(lo)
	if bytes.Compare(lo, r.lo) > 0 {
		r.lo = lo
	}
}

func (r *Range) lowerHi(hi []byte) {
	if len(hi) > keptBytes {
		hi = after(kept(hi))
	}
	if bytes.Compare(hi, r.hi) < 0 {
		r.hi = hi
	}
}

func (r *Range) withNull() []byte { return append(slices.Clip(r.prefix), nullTag) }

// with returns the prefix and the only row of v, having left out the keys that a comparison with it is NULL for.
func (r *Range) with(v *vector.Vector) []byte {
	r.NotNull()
	if v.IsNull(0) {
		r.hi = nil
	}
	return appendValue(slices.Clip(r.prefix), inKeyForm(r.key.Types[r.fixed], v), 0)
}

// NotNull keeps the keys whose next value is not NULL.
func (r *Range) NotNull() { r.lowerHi(r.withNull()) }

// Null keeps the keys whose next value is NULL.
func (r *Range) Null() { r.raiseLo(r.withNull()) }

// Above keeps the keys whose next value is greater than the only row of v, or perhaps equal.
func (r *Range) Above(v *vector.Vector, orEqual bool) {
	lo := r.with(v)
	if !orEqual {
		lo = after(lo)
	}
	r.raiseLo(lo)
}

// Below keeps the keys whose next value is less than the only row of v, or perhaps equal.
func (r *Range) Below(v *vector.Vector, orEqual bool) {
	hi := r.with(v)
	if orEqual {
		hi = after(hi)
	}
	r.lowerHi(hi)
}

// StartingWith keeps the keys whose next value begins with some bytes. Its type must be its own key.
func (r *Range) StartingWith(start []byte) {
	lo := appendUnended(slices.Clip(r.prefix), start)
	r.raiseLo(lo)
	r.lowerHi(after(lo))
}

// CanSplitNulls reports whether Null and NotNull would leave no key in common.
func (r *Range) CanSplitNulls() bool { return len(r.prefix) < keptBytes }

// Test returns a test of whether a batch of the key's Reads may have a key in the range.
func (r *Range) Test() func(*vector.Batch) (bool, error) {
	within := *r
	return func(reads *vector.Batch) (bool, error) {
		keys, err := within.key.evaluate(reads)
		if err != nil {
			return false, err
		}
		var key []byte
		for row := range reads.Rows {
			key, _ = keys[:within.key.Width()].encode(key, row)
			if within.has(kept(key)) {
				return true, nil
			}
		}
		return false, nil
	}
}

// Key returns the key whose range it is.
func (r *Range) Key() *Key { return r.key }

// blocksOf returns the blocks [from, to) of an index that may have keys in the range.
func (r *Range) blocksOf(x *table.IndexReader) (from, to int) {
	if x.Head.Blocks == 0 || bytes.Compare(x.Head.Fence(0), r.hi) >= 0 {
		return 0, 0
	}
	return x.Head.Seek(r.lo), min(x.Head.Seek(r.hi)+1, x.Head.Blocks)
}

// Estimate returns about how many of a fragment's rows are in the range, deleted ones
// included. It reads no block, and so counts only whole ones.
func (r *Range) Estimate(reader *table.Reader) (rows int, _ error) {
	indexes, err := openAll(reader, r.key)
	if err != nil {
		return 0, err
	}
	for _, x := range indexes {
		from, to := r.blocksOf(x)
		if from < to {
			rows += (to - from - 1) * x.Head.Entries / x.Head.Blocks
		}
	}
	return rows, nil
}

// openAll returns the sorted indexes that together list a fragment's rows, and perhaps later ones.
func openAll(r *table.Reader, key *Key) ([]*table.IndexReader, error) {
	if r.Inserted == 0 {
		return nil, nil
	}
	if r.Memtable() != nil {
		return openRuns(r, key)
	}
	x, err := openFile(r, key)
	return []*table.IndexReader{x}, err
}
