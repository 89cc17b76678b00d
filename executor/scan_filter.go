package executor

import (
	"slices"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func (s *scan) addFilters() {
	if s.groups != distribution.AllGroups {
		s.addWordRange(catalog.KeyGroup, int64(s.groups.First), int64(s.groups.Last))
	}
	if s.node.Cutoff != nil {
		s.addCutoff(s.node.Cutoff)
	}
	var rest []logical.Expr
	for _, condition := range s.node.Conditions {
		if !s.addComparison(condition) {
			rest = append(rest, condition)
			s.addList(condition)
		}
	}
	// Join filters only spare work, so they may go before conditions as well as after.
	for _, applied := range s.node.JoinFilters {
		if filter := shared[atomic.Pointer[hashtable.Filter]](s.w.run, applied.JoinFilter).Load(); filter != nil {
			s.addKeyFilter(applied.Column, applied.Type, filter)
		}
	}
	for _, condition := range rest {
		s.filters = append(s.filters, s.newCondition(condition))
	}
}

// rowFilter tests unpacked columns.
type rowFilter struct {
	slots []int
	batch *vector.Batch
	// keep cuts down the rows that batch holds.
	keep func(rows []int32) ([]int32, error)
	// members, if set, is the same test as a bitmap of words, which packed rows can take.
	members *hashtable.Filter
	// optional marks a join filter, which is given up if it drops little.
	optional bool
	// movable says that it cannot fail and guards nothing by going later.
	movable bool
	// idle is set for a block in which a rangeFilter makes the same test.
	idle bool
	// rechecks marks a logical.Recheck, which usually has nothing to do.
	rechecks bool
	// cost is the relative time for a row; seen and passed count recent rows.
	cost         float64
	seen, passed int
}

func (s *scan) newCondition(condition logical.Expr) *rowFilter {
	reads := logical.Reads(condition).List()
	f := &rowFilter{batch: vector.NewBatch(len(reads)), movable: true}
	_, f.rechecks = condition.(*logical.Recheck)
	logical.Contains(condition, func(e logical.Expr) bool {
		_, isSubquery := e.(*logical.Subquery)
		fn := logical.Overload(e)
		f.movable = f.movable && !isSubquery && (fn == nil || fn.Infallible && fn.Volatility != function.Volatile)
		f.cost += 0.3
		if fn != nil && len(e.Operands()) > 0 && e.Operands()[0].Type().Rep == types.RepBytes {
			f.cost += 5
		}
		if _, isList := e.(*logical.In); isList {
			f.cost += 3
		}
		return false
	})
	for _, id := range reads {
		f.slots = append(f.slots, s.slot(s.storedAs(id)))
	}
	compiled := eval.Compile(s.w.eval, condition, reads)
	f.keep = func(rows []int32) ([]int32, error) {
		positions, err := compiled.Select(f.batch)
		if canRetry(err, condition) {
			positions, err = s.selectBeforeFailure(compiled, f.batch, err)
		}
		for i, position := range positions {
			rows[i] = rows[position]
		}
		return rows[:len(positions)], err
	}
	return f
}

// selectBeforeFailure tests the rows before the first on which a condition fails, and ends the scan there.
func (s *scan) selectBeforeFailure(condition *eval.Expr, b *vector.Batch, err error) ([]int32, error) {
	good, err := beforeFailure(b, err, func(part *vector.Batch) error {
		_, err := condition.Select(part)
		return err
	})
	s.failure = s.w.postponed(s.node, err)
	if good.Rows == 0 {
		return nil, nil
	}
	return condition.Select(good)
}

// addList lets a list of integers skip blocks and rows as a join's keys would, ahead of the condition itself.
func (s *scan) addList(condition logical.Expr) {
	in, ok := condition.(*logical.In)
	if !ok {
		return
	}
	column, ok := in.Arg.(*logical.Column)
	if !ok || column.T.Rep != types.RepInt {
		return
	}
	var values vector.Vector
	for _, item := range in.List {
		value, ok := s.fixedValue(item)
		if !ok {
			return
		}
		values.AppendValue(value)
	}
	keyer := vector.Keyer{Type: column.T.Underlying()}
	s.addKeyFilter(column.ID, keyer.Type, hashtable.NewFilter([]*vector.Vector{keyer.Keys(&values)}))
}

// fixedValue evaluates an expression that is the same for all rows. If that fails, it will again when a row asks.
func (s *scan) fixedValue(e logical.Expr) (_ types.Value, ok bool) {
	if !logical.Reads(e).Empty() || !logical.CanRetry(e) {
		return types.Null, false
	}
	value, err := eval.Value(s.w.eval, e)
	return value, err == nil
}

// addKeyFilter drops most rows whose column, compared as a type, is not in a set.
func (s *scan) addKeyFilter(column logical.ColumnID, keyType types.T, filter *hashtable.Filter) {
	stored := s.storedAs(column)
	if filter.Empty {
		// A NULL limit rules out every block.
		s.ranges = append(s.ranges, &rangeFilter{limit: types.Null})
		return
	}
	f := &rowFilter{slots: []int{s.slot(stored)}, batch: vector.NewBatch(1), optional: true, movable: true, cost: 1}
	if filter.Bitmap() == nil {
		f.cost = 3
	}
	if keyType.Rep == types.RepInt && stored >= 0 {
		s.addWordRange(stored, filter.Min, filter.Max)
		if filter.Bitmap() != nil {
			f.members = filter
			s.ranges[len(s.ranges)-1].onlySkips = true
		}
	}
	keyer := vector.Keyer{Type: keyType}
	tester := hashtable.Tester{Filter: filter}
	f.keep = func(rows []int32) ([]int32, error) {
		return tester.Keep(rows, keyer.Keys(f.batch.Columns[0])), nil
	}
	s.filters = append(s.filters, f)
}

// applyPacked tests a range of packed rows, of which passing are still set in the scan's mask.
// It declines if it cannot, or if unpacking only those would be quicker.
func (f *rowFilter) applyPacked(s *scan, rows blockRows, passing int) (applied bool, _ error) {
	const unpackingFactor = 6
	if f.members == nil || passing*unpackingFactor < rows.len() {
		return false, nil
	}
	packed, err := s.column(f.slots[0])
	if err != nil || !packed.KeepMembers(s.mask.Bits, rows.from, rows.to, f.members.Bitmap(), f.members.Min) {
		return false, err
	}
	f.seen += passing
	f.passed = f.passed + simd.Count(s.mask.Bits)
	return true, nil
}

func (f *rowFilter) apply(s *scan, rows blockRows) (_ blockRows, err error) {
	if f.idle || f.rechecks && !s.w.eval.MustRecheck() {
		return rows, nil
	}
	f.batch.Rows = rows.len()
	for i, slot := range f.slots {
		if err := s.unpack(f.batch.Columns[i], slot, rows); err != nil {
			return rows, err
		}
	}
	kept, err := f.keep(s.listed(rows))
	f.seen += rows.len()
	f.passed += len(kept)
	if rows.list != nil || len(kept) < rows.len() {
		rows.list = kept
	}
	return rows, err
}

// reorderFilters puts first the filters that drop the most rows for their time,
// and drops the join filters that are not worth theirs.
func (s *scan) reorderFilters() {
	const (
		sample          = 8 * vector.BatchRows
		uselessPassRate = 0.9
	)
	if !slices.ContainsFunc(s.filters, func(f *rowFilter) bool { return f.seen >= sample }) {
		return
	}
	passRate := func(f *rowFilter) float64 { return (float64(f.passed) + 0.5) / float64(f.seen+1) }
	s.filters = slices.DeleteFunc(s.filters, func(f *rowFilter) bool {
		return f.optional && f.seen >= sample/2 && passRate(f) > uselessPassRate
	})
	// Only a filter that cannot fail moves ahead of another.
	for i := 1; i < len(s.filters); i++ {
		before, f := s.filters[i-1], s.filters[i]
		if f.movable && f.cost/(1-passRate(f)) < before.cost/(1-passRate(before)) {
			s.filters[i-1], s.filters[i] = f, before
		}
	}
	// Halving the counts lets recent rows weigh more.
	for _, f := range s.filters {
		if f.seen >= sample {
			f.seen /= 2
			f.passed /= 2
		}
	}
}
