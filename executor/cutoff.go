package executor

import (
	"slices"
	"sync/atomic"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// cutoff is the worst first key that a row may have and still be among a top-N's.
// All segments tighten it, since enough better rows on any one of them rule a row out.
type cutoff struct{ limit atomic.Pointer[types.Value] }

func direction(key logical.SortKey) int { return 1 - 2*vector.Bit(key.Desc) }

func (c *cutoff) tighten(limit types.Value, t types.T, key logical.SortKey) {
	for limit = limit.Clone(); !limit.Null; {
		old := c.limit.Load()
		if old != nil && t.Compare(limit, *old)*direction(key) >= 0 || c.limit.CompareAndSwap(old, &limit) {
			return
		}
	}
}

func (s *scan) addCutoff(applied *plan.Cutoff) {
	stored := s.storedAs(applied.Column)
	key := applied.Of.Keys[0]
	if stored < 0 {
		return
	}
	f := &rangeFilter{
		slot: s.slot(stored), t: s.w.run.plan.Columns.Type(applied.Column).Underlying(), op: function.LessEqual,
		cutoff: shared[cutoff](s.w.run, applied.Of), keepsNulls: key.NullsFirst,
	}
	if key.Desc {
		f.op = function.GreaterEqual
	}
	s.ranges = append(s.ranges, f)
}

// followCutoff takes up the cutoff's present limit, and reports whether it applies to the scan's block.
func (f *rangeFilter) followCutoff(s *scan) bool {
	limit := f.cutoff.limit.Load()
	if bounds, ok := s.block.Bounds(s.stored[f.slot]); limit == nil || f.keepsNulls && (!ok || bounds.HasNull) {
		return false
	}
	f.limit = *limit
	return true
}

// bestFirst orders blocks so that the cutoff is tight early, and rules out the most.
func (s *scan) bestFirst(blocks []storage.Block, applied *plan.Cutoff) []storage.Block {
	stored := s.storedAs(applied.Column)
	key := applied.Of.Keys[0]
	if stored < 0 {
		return blocks
	}
	t := s.w.run.plan.Columns.Type(applied.Column).Underlying()
	best := func(b storage.Block) (_ types.Value, known bool) {
		bounds, ok := b.Bounds(stored)
		if key.Desc {
			bounds.Min = bounds.Max
		}
		return bounds.Min, ok && !bounds.Min.Null
	}
	return slices.SortedStableFunc(slices.Values(blocks), func(a, b storage.Block) int {
		x, xKnown := best(a)
		y, yKnown := best(b)
		if !xKnown || !yKnown {
			return vector.Bit(xKnown) - vector.Bit(yKnown)
		}
		return t.Compare(x, y) * direction(key)
	})
}
