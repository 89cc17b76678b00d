package executor

import (
	"math"

	"github.com/gpgo/gpgo/executor/sorter"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newSort) }

const (
	// maxRuns is how many sorted runs of one level are merged into one of the next.
	maxRuns = 64
)

// sort orders its input in memory, or in runs on disk that it then merges. With
// a limit it keeps only the rows that can still be among the first. It is stable.
type sort struct {
	ordering
	w           *worker
	node        plan.Node
	limit       int
	reservation *reservation
	rows        *vector.Batch
	growth      growth
	runs        []*rowStore
	// levels counts, for each run, the merges that its rows have been through.
	levels []int

	// last has the keys of the last row within the limit, once there is one.
	last *vector.Batch
	// cutoff, if set, tells the scans below.
	cutoff    *cutoff
	sorter    sorter.Sorter
	keys      keyReader
	survivors []int32
}

func (w *worker) newSort(n *plan.Sort) (operator, outputColumns) {
	input := w.open(n.Input)
	s := w.newSorter(n, w.newOrdering(n.Input.Head().Columns, n.Keys))
	if n.Count != nil && !w.rerunning {
		s.cutoff = shared[cutoff](w.run, n)
	}
	if n.Clustered > 0 {
		return s.clustering(input, plan.SortColumns(n.Keys[:n.Clustered])), s.columns
	}
	return deferred(func() (operator, error) {
		_, last, err := w.limitBounds(n.Count, n.Offset)
		s.limit = int(last)
		s.growth = w.newGrowth(n)
		if err != nil || last == 0 {
			return nil, err
		}
		return s.sorted(input)
	}, func() {
		input.close()
		s.close()
	}), s.columns
}

func (w *worker) newSorter(n plan.Node, o ordering) *sort {
	return &sort{
		w:           w,
		node:        n,
		ordering:    o,
		limit:       math.MaxInt,
		reservation: w.spillable(n),
		rows:        vector.NewBatch(len(o.columns)),
		keys:        o.newKeyReader(),
	}
}

func (s *sort) close() {
	closeStores(s.runs)
	s.rows = nil
	s.runs = nil
	s.sorter = sorter.Sorter{}
	s.reservation.close()
}

// sorted yields an input's rows in order, after any that were added before.
func (s *sort) sorted(input operator) (operator, error) {
	if err := drain(input, s.add); err != nil {
		return nil, err
	}
	return s.finish()
}

func (s *sort) add(b *vector.Batch) error {
	if s.last == nil {
		s.rows.Append(b, nil)
	} else if rows := s.beforeLast(b); len(rows) > 0 {
		s.rows.Append(b, rows)
	}
	if s.rows.Rows/2 > max(s.limit, vector.BatchRows/8) {
		if err := s.dropBeyondLimit(); err != nil {
			return err
		}
	}
	if s.growth.step(s.rows.Rows, s.rows.Size(), s.reservation) {
		s.rows.GrowTo(s.growth.room)
	}
	// Half as much again, since a column is copied when it grows.
	if s.reservation.tryResize(s.rows.Size()*3/2 + int64(s.rows.Rows)*sorter.BytesPerRow) {
		return nil
	}
	return s.spillRun()
}

// beforeLast returns the rows of b that sort before s.last. Where the first key
// is a plain word, one comparison of integers rules out most of the others.
func (s *sort) beforeLast(b *vector.Batch) []int32 {
	keys := s.keys.keys(b)
	last := s.last.Columns
	s.survivors = s.survivors[:0]
	first := keys[0]
	byWord := first.Kind != vector.Bytes && first.Nulls == nil && !last[0].IsNull(0)
	// Inverting all bits reverses the order of words.
	flip := -int64(vector.Bit(s.order[0].Desc))
	bound := last[0].Words[0] ^ flip
	for i, word := range first.Words {
		if (!byWord || word^flip <= bound) && compareRows(s.order, keys, i, last, 0) < 0 {
			s.survivors = append(s.survivors, int32(i))
		}
	}
	return s.survivors
}

// dropBeyondLimit keeps only the first rows so far, and makes the last of them the one to beat.
func (s *sort) dropBeyondLimit() error {
	order, err := s.sortedRows()
	if err != nil {
		return err
	}
	kept := vector.NewBatch(len(s.columns))
	kept.Append(s.rows, order)
	s.rows = kept
	s.last = vector.NewBatch(len(s.order))
	s.last.Append(&vector.Batch{Columns: s.keys.keys(kept)}, []int32{int32(kept.Rows - 1)})
	if key := s.order[0]; s.cutoff != nil {
		worst := s.keys.pick(kept).Columns[0].Value(kept.Rows-1, nil)
		keyType := s.w.run.plan.Columns.Type(key.Column).Underlying()
		s.cutoff.tighten(worst, keyType, key)
	}
	return nil
}

func (s *sort) sortedRows() ([]int32, error) {
	order, err := s.sorter.Order(s.w.ctx, s.keys.pick(s.rows).Columns, s.keyTypes, s.order)
	return order[:min(len(order), s.limit)], err
}

// inMemory yields the buffered rows in order.
func (s *sort) inMemory() (operator, error) {
	order, err := s.sortedRows()
	out := vector.NewBatch(len(s.columns))
	return generator(func() (*vector.Batch, error) {
		if err := s.w.interrupted(); err != nil || len(order) == 0 {
			return nil, err
		}
		out.Gather(s.rows, order[:min(len(order), vector.BatchRows)])
		order = order[out.Rows:]
		return out, nil
	}), err
}

// spillRun writes the buffered rows as a sorted run, and merges the last runs while maxRuns of them share a level.
func (s *sort) spillRun() error {
	sorted, err := s.inMemory()
	if err == nil {
		err = s.writeRun(sorted, 0)
	}
	s.rows = vector.NewBatch(len(s.columns))
	s.sorter = sorter.Sorter{}
	s.reservation.Release()
	for level := 0; err == nil; level++ {
		first := len(s.runs) - maxRuns
		if first < 0 || s.levels[first] != level {
			break
		}
		err = s.writeRun(s.mergeRuns(first), level+1)
	}
	return err
}

func (s *sort) writeRun(sorted operator, level int) error {
	run := s.w.newSpillFile(s.node)
	s.runs = append(s.runs, run)
	s.levels = append(s.levels, level)
	return drain(rebatched(sorted, spillBatchBytes), run.write)
}

// mergeRuns takes away the runs from the given one on, and yields their rows in order.
func (s *sort) mergeRuns(first int) operator {
	var streams []operator
	for _, run := range s.runs[first:] {
		streams = append(streams, run.consumer(s.w))
	}
	s.runs = s.runs[:first]
	s.levels = s.levels[:first]
	return s.w.newMerger(streams, s.ordering)
}

// finish yields everything that was added, in order.
func (s *sort) finish() (operator, error) {
	if len(s.runs) == 0 {
		return s.inMemory()
	}
	if err := s.spillRun(); err != nil {
		return nil, err
	}
	return s.mergeRuns(0), nil
}
