package executor

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newAggregate) }

// A partial stage stays within the processor's caches, and gives up grouping when
// that leaves more than uselessShare of its rows. A speculative one stops at speculativeGroups.
const (
	partialGroups     = 1 << 18
	speculativeGroups = 4 * vector.BatchRows
	uselessShare      = 0.8
)

// aggregate groups rows by hash. When its memory is full it goes on with the
// groups that it has, and splits the rows of all others into files, each of which
// it then aggregates in the same way. A partial stage yields its groups instead.
// If the groups that it has go on growing, their rows wait on disk: see waitingRows.
type aggregate struct {
	w     *worker
	node  *plan.Aggregate
	level int
	input operator
	keys  *picker
	calls []*aggregateCall

	groups      *hashtable.Groups // nil without keys
	reservation *reservation
	growth      growth
	// swelling is for states that grow after the table has stopped taking groups.
	swelling *reservation
	// frozenAt is the bytes that the groups' states took at that moment.
	frozenAt int64
	// stunted is set once that has been refused.
	stunted bool
	// result is for the states that waiting rows are folded into, which cannot spill.
	result   *reservation
	overflow *partitioner

	// exhausted is set once the table will take no more input.
	exhausted bool
	// bypass is set when a partial stage has given up grouping.
	bypass bool

	rowsIn, nextFile int
	ids, present     []int32
	absent           []int32
	subset, out      *vector.Batch
	passed           vector.Batch
}

func (w *worker) newAggregate(n *plan.Aggregate) (operator, outputColumns) {
	columns := slices.Clone(n.Keys)
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return w.aggregating(n, w.open(n.Input), 0), columns
}

// aggregating aggregates an input whose rows have been spilled level times.
func (w *worker) aggregating(n *plan.Aggregate, input operator, level int) operator {
	columns := n.Input.Head().Columns
	a := &aggregate{
		w:           w,
		node:        n,
		level:       level,
		input:       input,
		keys:        newPicker(columns, n.Keys),
		reservation: w.spillable(n),
		swelling:    w.spillable(n),
		result:      w.essential(n),
		subset:      vector.NewBatch(len(columns)),
		out:         vector.NewBatch(len(n.Keys) + len(n.Calls)),
	}
	for i := range n.Calls {
		a.calls = append(a.calls, w.newAggregateCall(n, &n.Calls[i]))
	}
	if len(n.Keys) > 0 {
		a.groups = hashtable.NewGroups(w.typesOf(n.Keys))
	}
	return &sequence{more: a.more, cleanup: a.close}
}

func (a *aggregate) close() {
	a.input.close()
	a.overflow.close()
	a.freeGroups()
}

func (a *aggregate) freeGroups() {
	for _, call := range a.calls {
		call.close()
	}
	a.groups, a.calls = nil, nil
	a.reservation.close()
	a.swelling.close()
	a.result.close()
}

// more returns the next part of the result.
func (a *aggregate) more() (operator, error) {
	switch {
	case a.bypass:
		a.bypass = false
		a.exhausted = true
		return &mapped{a.input, a.passThrough}, nil
	case !a.exhausted:
		if err := a.consume(); err != nil {
			return nil, err
		}
		return a.results(), nil
	case a.overflow == nil:
		return nil, nil
	}
	a.freeGroups()
	for a.nextFile < fanOut {
		file := a.overflow.files[a.nextFile]
		a.nextFile++
		if file.rows > 0 {
			return a.w.aggregating(a.node, file.consumer(a.w), a.level+1), nil
		}
	}
	return nil, nil
}

func (a *aggregate) groupCount() int {
	if a.groups == nil {
		return 1
	}
	return a.groups.Len()
}

// consume fills the table from the input, to its end unless this is a partial stage.
func (a *aggregate) consume() error {
	a.rowsIn = 0
	if a.groups != nil {
		a.groups.Clear()
		a.growth = a.expectedGrowth()
	}
	for _, call := range a.calls {
		call.reset(a.groupCount())
	}
	for {
		b, err := a.input.next()
		if err != nil {
			return err
		}
		if b == nil {
			return a.finish()
		}
		before := a.groupCount()
		if err := a.add(b); err != nil {
			return err
		}
		// The estimate is believed only while new groups keep coming.
		if 4*(a.groupCount()-before) > b.Rows && a.growth.step(a.groupCount(), a.statesSize()+a.groups.Size(), a.reservation) {
			a.growAhead()
		}
		if full, err := a.reserveMemory(); err != nil || full {
			a.bypass = float64(a.groupCount()) > a.uselessShare()*float64(a.rowsIn)
			return err
		}
	}
}

func (a *aggregate) expectedGrowth() growth {
	g := a.w.newGrowth(a.node)
	if a.node.Partial {
		g.expected = min(g.expected, float64(a.partialLimit()+2*vector.BatchRows))
	}
	if a.level > 0 {
		g.expected = 0
	}
	return g
}

func (a *aggregate) growAhead() {
	a.groups.GrowTo(a.growth.room)
	for _, call := range a.calls {
		call.growTo(a.growth.room)
	}
}

func (a *aggregate) finish() error {
	a.exhausted = true
	a.input.close()
	if a.groups != nil {
		a.w.record(a.node, plan.Usage{Buckets: int64(a.groups.Buckets()), Batches: 1})
	}
	if a.overflow != nil {
		return a.overflow.seal()
	}
	return nil
}

func (a *aggregate) add(b *vector.Batch) (err error) {
	a.rowsIn += b.Rows
	var ids []int32
	if a.groups == nil {
		a.ids = vector.Resize(a.ids, b.Rows)
		ids = a.ids
	} else {
		ids = a.groups.Find(a.keys.pick(b).Columns)
		if a.groups.Frozen {
			b, ids, err = a.spillAbsent(b, ids)
			if err != nil || len(ids) == 0 {
				return err
			}
		}
	}
	for _, call := range a.calls {
		if err := call.add(b, ids, a.groupCount()); err != nil {
			return err
		}
	}
	return nil
}

// spillAbsent writes out the rows that have no group, and returns the others.
func (a *aggregate) spillAbsent(b *vector.Batch, ids []int32) (*vector.Batch, []int32, error) {
	a.ids = a.ids[:0]
	a.present = a.present[:0]
	a.absent = a.absent[:0]
	for i, id := range ids {
		if id == hashtable.Absent {
			a.absent = append(a.absent, int32(i))
		} else {
			a.ids = append(a.ids, id)
			a.present = append(a.present, int32(i))
		}
	}
	a.subset.Gather(b, a.absent)
	err := a.overflow.add(a.subset)
	a.subset.Gather(b, a.present)
	return a.subset, a.ids, err
}

func (a *aggregate) statesSize() (bytes int64) {
	for _, call := range a.calls {
		bytes += call.size()
	}
	return bytes
}

// reserveMemory reserves the table's memory, and reports whether a partial stage should yield.
func (a *aggregate) reserveMemory() (full bool, err error) {
	states := a.statesSize()
	if a.groups == nil || a.groups.Frozen {
		return false, a.reserveSwelling(states - a.frozenAt)
	}
	// Twice, since the table doubles when it grows. That also covers the slots that a frozen one may yet need.
	fits := a.reservation.tryResize(2 * (states + a.groups.Size()))
	if a.node.Partial {
		return !fits || a.groupCount() >= a.partialLimit(), nil
	}
	if !fits {
		a.groups.Frozen = true
		a.frozenAt = states
		files := a.w.newSpillFiles(a.node)
		a.overflow = newPartitioner(files, a.level, a.node.Input.Head().Columns, a.node.Keys, a.w.typesOf(a.node.Keys))
	}
	return false, nil
}

func (a *aggregate) reserveSwelling(bytes int64) error {
	// Twice, since a state is copied when it grows.
	if a.stunted || a.swelling.tryResize(2*bytes) {
		return nil
	}
	a.stunted = true
	for _, call := range a.calls {
		if err := call.stopGrowing(); err != nil {
			return err
		}
	}
	return nil
}

// partialLimit returns the groups at which a partial stage yields.
func (a *aggregate) partialLimit() int {
	switch n := a.node; {
	case n.Effort == plan.Speculative:
		return speculativeGroups
	case n.Effort == plan.Thorough:
		return math.MaxInt32 / 2
	case 4*n.Rows < n.Input.Head().Rows:
		return max(partialGroups, int(2*n.Rows/float64(a.w.gangSize)))
	}
	return partialGroups
}

// uselessShare is lower for a speculative stage, unless there are so many segments that a fairly rare key could swamp one.
func (a *aggregate) uselessShare() float64 {
	if a.node.Effort == plan.Speculative {
		return min(1-uselessShare/float64(a.w.gangSize), 0.9)
	}
	return uselessShare
}

// completeFrom folds waiting rows until a group is complete, and returns the end of those that then are.
// The states took settled bytes before any such row was folded.
func (a *aggregate) completeFrom(group int, settled int64) (end int, _ error) {
	end = a.groupCount()
	for _, call := range a.calls {
		for batches := 0; call.completeGroups() <= group; batches++ {
			// Like any operator, it may hold what one batch makes without asking.
			if batches > 0 {
				if err := a.result.require(a.statesSize()-settled, "an aggregate's result"); err != nil {
					return 0, err
				}
			}
			if err := call.foldWaiting(); err != nil {
				return 0, err
			}
		}
		end = min(end, call.completeGroups())
	}
	return end, nil
}

func (a *aggregate) results() operator {
	from := 0
	settled := a.statesSize()
	return generator(func() (*vector.Batch, error) {
		if err := a.w.interrupted(); err != nil || from == a.groupCount() {
			return nil, err
		}
		end, err := a.completeFrom(from, settled)
		if err != nil {
			return nil, err
		}
		to := min(from+vector.BatchRows, end)
		for i := range a.node.Keys {
			a.out.Columns[i].Slice(a.groups.Values()[i], from, to)
		}
		err = a.callResults(from, to)
		from = to
		return a.out, err
	})
}

func (a *aggregate) callResults(from, to int) error {
	a.out.Rows = to - from
	for i, call := range a.calls {
		if err := call.results(from, to, a.out.Columns[len(a.node.Keys)+i]); err != nil {
			return err
		}
	}
	return nil
}

// passThrough makes each row a partial group of its own.
func (a *aggregate) passThrough(b *vector.Batch) (*vector.Batch, error) {
	a.ids = vector.Sequence(a.ids, b.Rows)
	a.passed.Rows = b.Rows
	a.passed.Columns = append(a.passed.Columns[:0], a.keys.pick(b).Columns...)
	for i, call := range a.calls {
		states := a.out.Columns[len(a.node.Keys)+i]
		if err := call.statesOfRows(b, a.ids, states); err != nil {
			return nil, err
		}
		a.passed.Columns = append(a.passed.Columns, states)
	}
	return &a.passed, nil
}
