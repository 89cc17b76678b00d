package executor

import (
	"math"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// rangeFilter is column Op limit. It skips blocks by their bounds, and tests packed
// words many at a time wherever the limit can be put as a range of them.
type rangeFilter struct {
	slot  int
	t     types.T
	op    function.Comparison
	limit types.Value
	// upTo, if set, makes it the range from limit to upTo.
	upTo *int64
	// onlySkips leaves the rows of a block that it cannot skip to a finer filter.
	onlySkips bool
	// general is the same condition, for a block whose words do not order as its values.
	general *rowFilter
	// cutoff, if set, gives the limit. The filter then only spares work, so it needs no general form.
	cutoff     *cutoff
	keepsNulls bool

	// For the current block:
	passesAll, resolved bool
	lo, hi              int64
}

func (s *scan) addWordRange(stored catalog.ColumnID, lo, hi int64) {
	s.ranges = append(s.ranges, &rangeFilter{
		slot:  s.slot(stored),
		t:     types.Int8,
		op:    function.GreaterEqual,
		limit: types.IntValue(lo),
		upTo:  &hi,
	})
}

// addComparison adds a rangeFilter, if the condition compares a column with a fixed value.
func (s *scan) addComparison(condition logical.Expr) bool {
	c, ok := condition.(*logical.Compare)
	if !ok || c.Op == function.NotEqual || c.Op >= function.NotDistinct {
		return false
	}
	left := c.Left
	op := c.Op
	right := c.Right
	if _, ok := right.(*logical.Column); ok {
		left, op, right = right, op.Commute(), left
	}
	column, ok := left.(*logical.Column)
	if !ok || s.storedAs(column.ID) == catalog.SegmentID {
		return false
	}
	limit, ok := s.fixedValue(right)
	if !ok {
		return false
	}
	f := &rangeFilter{slot: s.slot(s.storedAs(column.ID)), t: column.T.Underlying(), op: op, limit: limit}
	if f.t.Rep != types.RepInt {
		f.general = s.newCondition(condition)
		s.filters = append(s.filters, f.general)
	}
	s.ranges = append(s.ranges, f)
	return true
}

// enter reports whether any row of the scan's new block can pass.
func (f *rangeFilter) enter(s *scan) bool {
	if f.limit.Null {
		return false
	}
	f.passesAll = f.cutoff != nil && !f.followCutoff(s)
	f.resolved = false
	if f.passesAll {
		return true
	}
	if f.general != nil {
		f.general.idle = true
	}
	if s.stored[f.slot] == catalog.KeyGroup {
		f.passesAll = s.groups.Covers(s.block.Groups())
		return true
	}
	bounds, ok := s.block.Bounds(s.stored[f.slot])
	if !ok || bounds.Min.Null {
		return !ok
	}
	least := f.t.Compare(bounds.Min, f.limit)
	greatest := f.t.Compare(bounds.Max, f.limit)
	if f.upTo != nil {
		f.passesAll = f.onlySkips
		return greatest >= 0 && bounds.Min.Word <= *f.upTo
	}
	f.passesAll = f.op.Holds(least) && f.op.Holds(greatest) && !bounds.HasNull
	return f.op.Holds(least) || f.op.Holds(greatest) || least < 0 && greatest > 0
}

func (f *rangeFilter) apply(s *scan, rows blockRows) error {
	if f.passesAll {
		return nil
	}
	packed, err := s.column(f.slot)
	if err != nil {
		return err
	}
	if !f.resolved && !f.resolve(packed.Form()) {
		f.passesAll = true
		if f.general != nil {
			f.general.idle = false
		}
		return nil
	}
	f.resolved = true
	packed.KeepRange(s.mask.Bits, rows.from, rows.to, f.lo, f.hi)
	return nil
}

// resolve sets the range of a block's words that pass, if there is one.
func (f *rangeFilter) resolve(form *vector.Vector) (ok bool) {
	word := f.limit.Word
	switch {
	case f.t.Rep == types.RepInt:
	case form.Kind == vector.Scaled:
		coef, scale, fits := decimal.Scaled(f.limit.Bytes)
		if word, ok = decimal.Rescale(coef, scale, form.Scale); !ok || !fits {
			return false
		}
	case form.Dict != nil && f.op == function.Equal && vector.IsOwnKey(f.t):
		return f.resolveCode(form.Dict)
	default:
		return false
	}
	f.lo, f.hi = word, word
	switch {
	case f.upTo != nil:
		f.hi = *f.upTo
	case f.op == function.Less && word == math.MinInt64, f.op == function.Greater && word == math.MaxInt64:
		f.lo, f.hi = 1, 0
	case f.op == function.Less || f.op == function.LessEqual:
		f.lo = math.MinInt64
		f.hi = word - int64(vector.Bit(f.op == function.Less))
	case f.op == function.Greater || f.op == function.GreaterEqual:
		f.lo = word + int64(vector.Bit(f.op == function.Greater))
		f.hi = math.MaxInt64
	}
	return true
}

// resolveCode sets the range to the limit's dictionary code, or empties it if there is none.
// It fails if the dictionary has the limit twice.
func (f *rangeFilter) resolveCode(dict *vector.Vector) bool {
	f.lo, f.hi = 1, 0
	for code := range dict.Len() {
		if dict.Text(code) == string(f.limit.Bytes) {
			if f.lo == f.hi {
				return false
			}
			f.lo = int64(code)
			f.hi = int64(code)
		}
	}
	return true
}
