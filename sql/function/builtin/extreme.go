package builtin

import (
	"math"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// extreme is max, or min if sign is negative. It keeps plain words for as long
// as the input's words order as its values do, and whole values from then on.
type extreme struct {
	call  *function.Call
	t     types.T
	sign  int
	scale int
	// seen matters only where a rank is zero, so adding seldom touches it.
	seen []bool
	// ranks are the words as unsigned numbers of which the greatest is wanted, so
	// that a new group's zero loses to every row.
	ranks   []uint64
	general *bytesExtreme

	floats []int64
}

func extremeOf(sign int) func(signature string) overload {
	return func(signature string) overload {
		o := twoStage(signature, types.AnyElement, func(c *function.Call) function.Accumulator {
			return &extreme{call: c, t: c.Result, sign: sign, scale: -1}
		})
		o.Infallible, o.Orders = true, true
		o.Aggregate.IgnoresDuplicates, o.Aggregate.Extreme = true, sign
		o.Aggregate.Lift = liftValues
		return o
	}
}

// mask turns a word into its rank, and back.
func (e *extreme) mask() uint64 { return 1<<63 ^ uint64(e.sign>>1) }

func (e *extreme) Resize(groups int) {
	if e.general != nil {
		e.general.resize(groups)
		return
	}
	if groups == 0 {
		e.scale = -1
	}
	e.ranks, e.seen = kernel.Extend(e.ranks, groups), kernel.Extend(e.seen, groups)
}

func (e *extreme) Size() int64 {
	if e.general != nil {
		return e.general.size()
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
		e.generalize()
	}
	if e.general != nil {
		return e.general.add(e.call.Ctx, groups, v)
	}
	words := e.ordered(v)[:len(groups)]
	ranks, seen, mask := e.ranks, e.seen[:len(e.ranks)], e.mask()
	if !v.HasNulls() && len(words) > 0 {
		least, greatest := simd.Bounds(words)
		first, last := uint64(least)^mask, uint64(greatest)^mask
		if len(ranks) == 1 {
			ranks[0], seen[0] = max(ranks[0], first, last), true
			return nil
		}
		if min(first, last) > 0 {
			raiseRanks(ranks, groups, words, mask)
			return nil
		}
	}
	for i, w := range words {
		if g := groupAt(groups[i], len(ranks)); !v.IsNull(i) {
			ranks[g], seen[g] = max(ranks[g], uint64(w)^mask), true
		}
	}
	return nil
}

func raiseRanks(ranks []uint64, groups []int32, words []int64, mask uint64) {
	words = words[:len(groups)]
	if len(ranks) > stripedGroups {
		for i, g := range groups {
			ranks[g] = max(ranks[g], uint64(words[i])^mask)
		}
		return
	}
	// Few groups soon stop changing, and then no row waits for the store of the one before.
	for i, g := range groups {
		if rank := uint64(words[i]) ^ mask; rank > ranks[g] {
			ranks[g] = rank
		}
	}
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

func (e *extreme) generalize() {
	var sofar vector.Vector
	e.read(0, len(e.ranks), &sofar)
	e.general = newBytesExtreme(e.t, e.sign)
	e.general.resize(len(e.ranks))
	_ = e.general.add(e.call.Ctx, vector.Sequence(nil, sofar.Len()), &sofar) // only long values can be stopped
	e.ranks, e.seen = nil, nil
}

func (e *extreme) Final(from, to int, out *vector.Vector) error {
	if e.general != nil {
		e.general.read(from, to, out)
	} else {
		e.read(from, to, out)
	}
	return nil
}

func (e *extreme) read(from, to int, out *vector.Vector) {
	out.Reset(vector.KindOf(e.t), to-from)
	out.Scale = max(e.scale, 0)
	for i, rank := range e.ranks[from:to] {
		if out.Words[i] = int64(rank ^ e.mask()); rank == 0 && !e.seen[from+i] {
			out.SetNull(i)
		} else if e.t.Rep == types.RepFloat {
			out.Words[i] = floatOfOrdered(out.Words[i])
		}
	}
}

// Release implements function.Releaser.
func (e *extreme) Release(from, to int) {
	if e.general != nil {
		e.general.release(from, to)
	}
}

func (e *extreme) Partial(from, to int, out *vector.Vector) error { return e.Final(from, to, out) }
