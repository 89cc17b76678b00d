package analytics

import (
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/internal/sketch"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	o := kernel.Declare("anyelement -> int8", kernel.Infallible)
	o.Aggregate = &function.Aggregate{
		New: func(c *function.Call) function.Accumulator {
			return &distinctCounter{keyer: vector.Keyer{Type: c.Args[0].Underlying()}}
		},
		State:             func([]types.T) types.T { return types.Bytea },
		IgnoresDuplicates: true,
		ComparesLast:      true,
	}
	register("approx_count_distinct", "An estimate of count(DISTINCT x).", o)
}

// distinctCounter has a sketch of each group's keys.
type distinctCounter struct {
	keyer    vector.Keyer
	sketches []sketch.Distinct
	held     int
	hashes   []uint64
}

func (d *distinctCounter) Resize(groups int) {
	d.Release(min(groups, len(d.sketches)), len(d.sketches))
	d.sketches = kernel.Extend(d.sketches, groups)
}

// Release implements function.Releaser.
func (d *distinctCounter) Release(from, to int) {
	for g := from; g < to; g++ {
		d.held -= d.sketches[g].Size()
	}
	clear(d.sketches[from:to])
}

func (d *distinctCounter) Size() int64 {
	return int64(d.held + cap(d.sketches)*int(unsafe.Sizeof(sketch.Distinct{})))
}

func (d *distinctCounter) hash(v *vector.Vector) []uint64 {
	keys := d.keyer.Keys(v)
	d.hashes = vector.Resize(d.hashes, keys.Len())
	hashes := d.hashes[:len(keys.Words)]
	if keys.Kind == vector.Bytes {
		for i := range hashes {
			hashes[i] = xxh3.Hash(keys.Bytes(i))
		}
		return hashes
	}
	for i, word := range keys.Words {
		high, low := bits.Mul64(uint64(word)^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
		high, low = bits.Mul64(high^low, 0xbf58476d1ce4e5b9)
		hashes[i] = high ^ low
	}
	return hashes
}

func (d *distinctCounter) Add(groups []int32, args []*vector.Vector) error {
	hashes := d.hash(args[0])
	if len(d.sketches) == 1 {
		d.sketches[0].AddAll(hashes)
		d.held = d.sketches[0].Size()
		return nil
	}
	d.held += sketch.AddEach(d.sketches, groups, hashes)
	return nil
}

func (d *distinctCounter) Merge(groups []int32, states *vector.Vector) error {
	for i := range states.Len() {
		s := &d.sketches[0]
		if len(d.sketches) > 1 {
			s = &d.sketches[groups[i]]
		}
		if !states.IsNull(i) {
			before := s.Size()
			s.Merge(states.Bytes(i))
			d.held += s.Size() - before
		}
	}
	return nil
}

func (d *distinctCounter) Partial(from, to int, out *vector.Vector) error {
	out.Reset(vector.Bytes, to-from)
	for i := range to - from {
		out.SetAppended(i, d.sketches[from+i].Append(out.Heap()))
	}
	return nil
}

func (d *distinctCounter) Final(from, to int, out *vector.Vector) error {
	out.Reset(vector.Word, to-from)
	for i := range to - from {
		out.Words[i] = d.sketches[from+i].Count()
	}
	return nil
}
