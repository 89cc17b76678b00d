package builtin

import (
	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// counter is count.
type counter struct{ counts []int64 }

func (c *counter) Resize(groups int) { c.counts = kernel.Extend(c.counts, groups) }

func (c *counter) Size() int64 { return 8 * int64(cap(c.counts)) }

func (c *counter) Add(groups []int32, _ []*vector.Vector) error {
	counts := c.counts
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return nil
	}
	if len(counts) <= simd.FewGroups && len(groups) >= fewRows {
		rows := simd.CountByGroup(groups, len(counts))
		for g := range counts {
			counts[g] += rows[g]
		}
		return nil
	}
	if len(counts) <= stripedGroups && len(groups) >= fewRows {
		var table [stripes][stripedGroups]int32
		for ; len(groups) >= stripes; groups = groups[stripes:] {
			table[0][groups[0]&(stripedGroups-1)]++
			table[1][groups[1]&(stripedGroups-1)]++
			table[2][groups[2]&(stripedGroups-1)]++
			table[3][groups[3]&(stripedGroups-1)]++
		}
		for g := range counts {
			counts[g] += int64(table[0][g] + table[1][g] + table[2][g] + table[3][g])
		}
	}
	for _, g := range groups {
		counts[g]++
	}
	return nil
}

func (c *counter) Final(from, to int, out *vector.Vector) error {
	out.Reset(vector.Word, to-from)
	copy(out.Words, c.counts[from:to])
	return nil
}

func (c *counter) Partial(from, to int, out *vector.Vector) error { return c.Final(from, to, out) }

func (c *counter) Merge(groups []int32, states *vector.Vector) error {
	counts, words := c.counts, states.Words[:len(groups)]
	if len(counts) > 1 && states.Nulls == nil {
		for i, g := range groups {
			counts[g] += words[i]
		}
		return nil
	}
	for i, g := range groups {
		if !states.IsNull(i) {
			counts[groupAt(g, len(counts))] += words[i]
		}
	}
	return nil
}

func liftCounts(c *function.Call, out *vector.Vector, args []*vector.Vector) {
	out.Fill(types.Int8, types.IntValue(1), c.Rows)
	for _, arg := range args {
		for i, null := range arg.Nulls {
			out.Words[i] &^= int64(vector.Bit(null))
			out.Const = false
		}
	}
}

func exactCount(signature string) overload {
	o := twoStage(signature, types.Int8, func(*function.Call) function.Accumulator { return new(counter) })
	o.Infallible = true
	o.Aggregate.Lift = liftCounts
	o.Aggregate.NewRetractor = func() function.Retractor { return new(counter) }
	return o
}
