package executor

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// waitingRows is the rows of an aggregate call that are folded only when their group's
// result is asked for. They wait in a sort, by group, which may spill. So the states
// that are large at any moment are those of one group and one batch of rows.
//
// A row is the call's values, and then its group.
type waitingRows struct {
	sort   *sort
	sorted operator
	// counts has the number of each group's rows, for an ordered-set aggregate.
	counts  []int64
	counted bool
	// repeats, if set, finds the rows that DISTINCT has let by twice.
	repeats *changes
	// complete is the number of groups, from the first, whose rows have all been folded.
	complete int

	countOfRow vector.Vector
	firsts     []int32
	distinct   *vector.Batch
}

func (r *waitingRows) add(ids *vector.Vector, values []*vector.Vector, groups int) error {
	if r.counted {
		r.counts = kernel.Extend(r.counts, groups)
		for _, id := range ids.Words {
			r.counts[id]++
		}
	}
	return r.sort.add(&vector.Batch{Rows: ids.Len(), Columns: append(slices.Clip(values), ids)})
}

func (r *waitingRows) countsOf(ids []int32) *vector.Vector {
	r.countOfRow.Reset(vector.Word, len(ids))
	for i, id := range ids {
		r.countOfRow.Words[i] = r.counts[id]
	}
	return &r.countOfRow
}

func (r *waitingRows) withoutRepeats(b *vector.Batch) (*vector.Batch, error) {
	r.firsts = r.firsts[:0]
	for row, differs := range r.repeats.find(b) {
		if differs {
			r.firsts = append(r.firsts, int32(row))
		}
	}
	if len(r.firsts) == 0 {
		return nil, nil
	}
	r.distinct.Gather(b, r.firsts)
	return r.distinct, nil
}

func (r *waitingRows) close() {
	if r != nil {
		r.sorted.close()
	}
}

// startWaiting makes all rows from now on wait.
func (c *aggregateCall) startWaiting() {
	values := len(c.exprs)
	if c.state >= 0 {
		values = 1
	}
	o := orderingByPosition(values + 1)
	o.thenBy(values, types.Int8, ascending)
	args := c.call.Args
	if c.state < 0 {
		for i, key := range c.sortKeys() {
			o.thenBy(len(args)+i, c.w.run.plan.Columns.Type(key.Column), key)
		}
	}
	switch {
	case c.seen != nil:
		for i, t := range args {
			o.thenBy(i, t, ascending)
		}
	case c.call.Unordered:
		o.thenBy(len(args)-1, args[len(args)-1], ascending)
	}
	s := c.w.newSorter(c.node, o)
	c.waiting = &waitingRows{sort: s, sorted: deferred(s.finish, s.close), counted: c.spec.Fn.Aggregate.WithinGroup}
	if c.waiting.counted {
		c.accumulator = c.spec.Fn.Aggregate.NewCounted(c.call)
		c.accumulator.Resize(c.groups)
	}
}

// stopGrowing keeps the call's memory as it is until its results are asked for.
func (c *aggregateCall) stopGrowing() error {
	hoarder, hoards := c.accumulator.(function.Hoarder)
	_, grows := c.accumulator.(function.Releaser)
	if c.waiting == nil && (hoards || grows || c.seen != nil) {
		c.startWaiting()
	}
	if c.seen != nil && !c.seen.Frozen {
		c.seen.Frozen = true
		r := c.waiting
		r.repeats = r.sort.newChanges()
		r.distinct = vector.NewBatch(len(r.sort.columns))
		r.sorted = &mapped{r.sorted, r.withoutRepeats}
	}
	if !hoards {
		return nil
	}
	return hoarder.GiveBack(func(group int, args []*vector.Vector) error {
		if err := c.w.interrupted(); err != nil {
			return err
		}
		c.groupIDs.Fill(types.Int8, types.IntValue(int64(group)), args[0].Len())
		return c.waiting.add(&c.groupIDs, args, c.groups)
	})
}

// completeGroups returns the number of groups, from the first, whose results can be taken.
func (c *aggregateCall) completeGroups() int {
	if c.waiting == nil {
		return math.MaxInt
	}
	return c.waiting.complete
}

// foldWaiting folds one batch of the waiting rows.
func (c *aggregateCall) foldWaiting() error {
	b, err := c.waiting.sorted.next()
	if b == nil {
		c.waiting.complete = math.MaxInt
		return err
	}
	c.ids = vector.Resize(c.ids, b.Rows)
	for i, id := range b.Columns[len(b.Columns)-1].Words {
		c.ids[i] = int32(id)
	}
	c.waiting.complete = int(c.ids[b.Rows-1])
	return c.fold(c.ids, b.Columns)
}
