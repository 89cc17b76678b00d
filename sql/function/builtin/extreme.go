package builtin

import (
	"bytes"
	"context"
	"math"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// extreme is max, or min if sign is negative. It keeps plain words for as long
// as the input's words order as its values do, and whole values from then on.
type extreme struct {
	ctx   context.Context
	t     types.T
	sign  int
	scale int
	seen  []bool
	// ranks are the words as unsigned numbers of which the greatest is wanted, so
	// that a new group's zero loses to every row.
	ranks   []uint64
	general function.Accumulator

	floats []int64
}

func extremeOf(sign int) func(signature string) overload {
	return func(signature string) overload {
		o := twoStage(signature, types.AnyElement, func(c *function.Call) function.Accumulator {
			return &extreme{ctx: c.Ctx, t: c.Result, sign: sign, scale: -1}
		})
		o.Infallible, o.Orders = true, true
		o.Aggregate.IgnoresDuplicates, o.Aggregate.Extreme = true, sign
		return o
	}
}

// mask turns a word into its rank, and back.
func (e *extreme) mask() uint64 { return 1<<63 ^ uint64(e.sign>>1) }

func (e *extreme) Resize(groups int) {
	if e.general != nil {
		e.general.Resize(groups)
		return
	}
	if groups == 0 {
		e.scale = -1
	}
	e.ranks, e.seen = kernel.Extend(e.ranks, groups), kernel.Extend(e.seen, groups)
}

func (e *extreme) Size() int64 {
	if e.general != nil {
		return e.general.Size()
	}
	return 9 * int64(cap(e.ranks))
}

func (e *extreme) Add(groups []int32, args []*vector.Vector) error { return e.Merge(groups, args[0]) }

func (e *extreme) takesAsWords(v *vector.Vector) bool {
	return v.Kind != vector.Bytes && (e.scale < 0 || v.Scale == e.scale)
}

// ordered takes up v's scale, and returns words that order as its values do.
func (e *extreme) ordered(v *vector.Vector) []int64 {
	if e.scale = v.Scale; e.t.Rep != types.RepFloat {
		return v.Words
	}
	e.floats = vector.Resize(e.floats, v.Len())
	for i, word := range v.Words {
		e.floats[i] = orderedFloat(word)
	}
	return e.floats
}

// orderedFloat returns a word that orders as a float does. Unlike its key, it keeps the sign of zero.
func orderedFloat(bits int64) int64 {
	if math.IsNaN(math.Float64frombits(uint64(bits))) {
		return bits & math.MaxInt64
	}
	return floatOfOrdered(bits) // which is its own inverse
}

func floatOfOrdered(word int64) int64 { return word ^ word>>63&math.MaxInt64 }

func (e *extreme) Merge(groups []int32, v *vector.Vector) error {
	if e.general == nil && !e.takesAsWords(v) {
		if err := e.generalize(); err != nil {
			return err
		}
	}
	if e.general != nil {
		return e.general.Add(groups, []*vector.Vector{v})
	}
	words := e.ordered(v)
	ranks, seen, mask := e.ranks, e.seen[:len(e.ranks)], e.mask()
	if len(ranks) == 1 && v.Nulls == nil && len(words) > 0 {
		least, greatest := simd.Bounds(words)
		ranks[0], seen[0] = max(ranks[0], uint64(least)^mask, uint64(greatest)^mask), true
		return nil
	}
	for i, w := range words[:len(groups)] {
		if g := groupAt(groups[i], len(ranks)); !v.IsNull(i) {
			ranks[g], seen[g] = max(ranks[g], uint64(w)^mask), true
		}
	}
	return nil
}

// kept is a value that outlives its batch.
type kept struct {
	value
	seen bool
}

func (k *kept) set(v value) {
	k.Word, k.Bytes, k.seen = v.Word, append(k.Bytes[:0], v.Bytes...), true
}

func (k *kept) result(*function.Call) value {
	if !k.seen {
		return types.Null
	}
	return k.value
}

func (k *kept) size() int { return cap(k.Bytes) }

func (e *extreme) generalize() error {
	var sofar vector.Vector
	if err := e.Final(0, len(e.ranks), &sofar); err != nil {
		return err
	}
	compare := e.t.Compare
	if e.t.Rep == types.RepDecimal {
		compare = func(a, b value) int { return decimal.Decode(a.Bytes).Cmp(decimal.Decode(b.Bytes)) }
	} else if e.t.Key != nil {
		var left, right []byte
		compare = func(a, b value) int {
			left, right = e.t.Key(left[:0], a.Bytes), e.t.Key(right[:0], b.Bytes)
			return bytes.Compare(left, right)
		}
	}
	e.general = kernel.Fold[kept]{
		Add: func(k *kept, r *row) {
			if v := r.Value(0); !v.Null && (!k.seen || compare(v, k.value)*e.sign >= 0) {
				k.set(v)
			}
		},
		Final: (*kept).result, Size: (*kept).size,
	}.New(&function.Call{Ctx: e.ctx, Result: e.t})
	e.general.Resize(len(e.ranks))
	e.ranks, e.seen = nil, nil
	return e.general.Add(vector.Sequence(nil, sofar.Len()), []*vector.Vector{&sofar})
}

func (e *extreme) Final(from, to int, out *vector.Vector) error {
	if e.general != nil {
		return e.general.Final(from, to, out)
	}
	out.Reset(vector.KindOf(e.t), to-from)
	out.Scale = max(e.scale, 0)
	for i, rank := range e.ranks[from:to] {
		if out.Words[i] = int64(rank ^ e.mask()); !e.seen[from+i] {
			out.SetNull(i)
		} else if e.t.Rep == types.RepFloat {
			out.Words[i] = floatOfOrdered(out.Words[i])
		}
	}
	return nil
}

// Release implements function.Releaser.
func (e *extreme) Release(from, to int) {
	if e.general != nil {
		e.general.(function.Releaser).Release(from, to)
	}
}

func (e *extreme) Partial(from, to int, out *vector.Vector) error { return e.Final(from, to, out) }
