package executor

import (
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newRankCutoff) }

// rankCutoff remembers the best keys of each partition, and drops the rows that are worse than all of them.
type rankCutoff struct {
	node        *plan.RankCutoff
	partitionBy *picker
	key         keyReader
	partitions  *hashtable.Groups // nil if there is only one
	reservation *reservation
	// best has a heap of Count scores for each partition, with the lowest on top. A better key has a higher score.
	best []uint64
	// seen and passed count rows.
	seen, passed int

	ids, rows []int32
	out       *vector.Batch
}

func (w *worker) newRankCutoff(n *plan.RankCutoff) (operator, outputColumns) {
	columns := n.Input.Head().Columns
	c := &rankCutoff{
		node:        n,
		partitionBy: newPicker(columns, n.PartitionBy),
		key:         w.newOrdering(columns, []logical.SortKey{n.Key}).newKeyReader(),
		reservation: w.spillable(n),
		out:         vector.NewBatch(len(columns)),
	}
	if len(n.PartitionBy) > 0 {
		c.partitions = hashtable.NewGroups(w.typesOf(n.PartitionBy))
	}
	rows := &mapped{w.open(n.Input), c.filter}
	return deferred(func() (operator, error) { return rows, nil }, func() {
		rows.close()
		c.reservation.close()
	}), columns
}

// isUseless reports that nearly all rows pass although the heaps have long been full, as they do where the best come last.
func (c *rankCutoff) isUseless() bool {
	isWarmedUp := c.seen > 8*(len(c.best)+vector.BatchRows)
	return isWarmedUp && c.passed > c.seen/10*9
}

func (c *rankCutoff) filter(b *vector.Batch) (*vector.Batch, error) {
	if c.isUseless() {
		return b, nil
	}
	key := c.key.keys(b)[0]
	count := c.node.Count
	// A score is the key with its sign bit flipped, which orders it as unsigned, and is inverted if smaller keys are better.
	flip := 1<<63 ^ (uint64(vector.Bit(c.node.Key.Desc)) - 1)
	ids := c.partitionsOf(b)
	c.rows = vector.Resize(c.rows, b.Rows+1)
	rows, best := c.rows, c.best
	// No branch waits for the heaps in this loop, which leaves few rows for the next.
	candidates := 0
	for i, id := range ids {
		rows[candidates] = int32(i)
		candidates += vector.Bit(id == hashtable.Absent || key.IsNull(i) || uint64(key.Words[i])^flip >= best[int(id)*count])
	}
	for _, row := range rows[:candidates] {
		if id := int(ids[row]); id != hashtable.Absent && !key.IsNull(int(row)) {
			offer(best[id*count:][:count], uint64(key.Words[row])^flip)
		}
	}
	c.seen += b.Rows
	c.passed += candidates
	if candidates == 0 {
		return nil, nil
	}
	c.out.Gather(b, rows[:candidates])
	return c.out, nil
}

// partitionsOf returns each row's heap, or Absent once there is no memory for more.
func (c *rankCutoff) partitionsOf(b *vector.Batch) []int32 {
	count := c.node.Count
	if c.partitions == nil {
		c.best = kernel.Extend(c.best, count)
		c.ids = vector.Resize(c.ids, b.Rows)
		return c.ids
	}
	// Twice, since both are copied when they grow.
	needed := 2 * (c.partitions.Size() + 8*int64(count)*int64(c.partitions.Len()+b.Rows))
	c.partitions.Frozen = c.partitions.Frozen || !c.reservation.tryResize(needed)
	ids := c.partitions.Find(c.partitionBy.pick(b).Columns)
	c.best = kernel.Extend(c.best, count*c.partitions.Len())
	return ids
}

// offer puts a score in the place of a heap's lowest, if it is higher.
func offer(heap []uint64, score uint64) {
	if score <= heap[0] {
		return
	}
	parent := 0
	for child := 1; child < len(heap); parent, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= score {
			break
		}
		heap[parent] = heap[child]
	}
	heap[parent] = score
}
