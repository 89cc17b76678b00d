package executor

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newJoin) }

// joinTable is a join's inner rows in memory, ready to be matched. It never changes.
type joinTable struct {
	rows  *vector.Batch
	keys  []*vector.Vector // in key form
	index *hashtable.Index
	// timelines serves a join with bounds, in place of index.
	timelines *timelines
}

// innerSide is a join's collected inner rows: a table if they fit in memory, and else stores.
type innerSide struct {
	table       *joinTable
	reservation *reservation
	stores      []*rowStore
}

func (s *innerSide) close() {
	closeStores(s.stores)
	if s.reservation != nil {
		s.reservation.close()
	}
	*s = innerSide{}
}

// joinJob collects a join's inner side: one that all share, or one for each segment.
type joinJob struct {
	job
	sides []innerSide
	// finished counts the workers that are done with the sides.
	finished atomic.Int32
}

func keyColumns(keys []plan.JoinKey) (outer, inner []logical.ColumnID, keyTypes []types.T) {
	for _, key := range keys {
		outer = append(outer, key.Outer)
		inner = append(inner, key.Inner)
		keyTypes = append(keyTypes, key.Type)
	}
	return outer, inner, keyTypes
}

func (w *worker) newJoin(n *plan.Join) (operator, outputColumns) {
	outer := w.open(n.Outer)
	if !n.Prefetched {
		return w.newPrivateJoin(n, outer), joinColumns(n)
	}
	j := shared[joinJob](w.run, n)
	rerun := w.rerunning
	succeeded := false
	return deferred(func() (operator, error) {
		if err := j.result(w, func() jobSpec { return j.spec(w.run, n) }); err != nil {
			return nil, w.unlessUnneeded(n, outer, err)
		}
		succeeded = true
		side := &j.sides[w.segment%len(j.sides)] // a shared side is the only one
		return w.joining(n, side, outer), nil
	}, func() {
		outer.close()
		// The last worker to finish frees the sides early, unless the join may run again.
		if succeeded && !rerun && int(j.finished.Add(1)) == w.run.gangSize(n) {
			j.close()
		}
	}), joinColumns(n)
}

// unlessUnneeded returns the error of a join's inner side, unless no outer row asks for that side.
func (w *worker) unlessUnneeded(n *plan.Join, outer operator, failure error) error {
	if n.TracksInner() || w.run.plan.Volatile || !pgerr.IsRowError(failure) {
		return failure
	}
	if b, err := outer.next(); b == nil {
		return err
	}
	return failure
}

// newPrivateJoin collects the inner side on the worker itself, and only if the outer side has a row.
func (w *worker) newPrivateJoin(n *plan.Join, outer operator) operator {
	inner := w.open(n.Inner)
	side := &innerSide{}
	return deferred(func() (operator, error) {
		first, err := outer.next()
		if err != nil || first == nil && !n.TracksInner() {
			return nil, err
		}
		side.stores = []*rowStore{w.newRowStore(n)}
		if err := side.stores[0].fill(inner); err != nil {
			return nil, err
		}
		if err := side.load(w, n); err != nil {
			return nil, err
		}
		if first == nil {
			return w.joining(n, side, done{}), nil
		}
		// Put back the batch that was read to see whether there is one.
		peeked := generator(func() (*vector.Batch, error) {
			b := first
			first = nil
			return b, nil
		})
		return w.joining(n, side, concatenated([]operator{peeked, outer})), nil
	}, func() {
		outer.close()
		inner.close()
		side.close()
	})
}

func (j *joinJob) spec(r *Run, n *plan.Join) jobSpec {
	return jobSpec{
		name:  "the inner side of a join",
		input: n.Inner,
		prepare: func(workers int) {
			j.sides = make([]innerSide, workers)
			if n.Shared {
				j.sides = []innerSide{{stores: make([]*rowStore, workers)}}
			}
			r.onClose(j.close)
		},
		consume: func(w *worker, input operator) error {
			store := w.newRowStore(n)
			if n.Shared {
				j.sides[0].stores[w.segment] = store
				return store.fill(input)
			}
			side := &j.sides[w.segment]
			side.stores = []*rowStore{store}
			if err := store.fill(input); err != nil {
				return err
			}
			return side.load(w, n)
		},
		conclude: func(w *worker) error {
			if n.Shared {
				if err := j.sides[0].load(w, n); err != nil {
					return err
				}
			}
			j.publishFilters(r, n)
			return nil
		},
	}
}

func (j *joinJob) close() {
	for i := range j.sides {
		j.sides[i].close()
	}
}

// publishFilters makes each filter from the keys of all segments, since the scans
// that use it may be below a motion.
func (j *joinJob) publishFilters(r *Run, n *plan.Join) {
	for _, filter := range n.Filters {
		var parts []*vector.Vector
		for _, side := range j.sides {
			if side.table == nil {
				return
			}
			parts = append(parts, side.table.keys[filter.Key])
		}
		shared[atomic.Pointer[hashtable.Filter]](r, filter).Store(hashtable.NewFilter(parts))
	}
}

// tableBytes is the memory that a table of some stored rows needs.
func tableBytes(rows int, bytes int64) int64 { return bytes + int64(rows)*hashtable.BytesPerRow }

// joinTableBytes is tableBytes for a join, which may need more than a hash table.
func joinTableBytes(n *plan.Join, rows int, bytes int64) int64 {
	if len(n.Bounds) > 0 {
		bytes += int64(rows) * timelineBytesPerRow
	}
	return tableBytes(rows, bytes)
}

// load turns the stores into a table if that fits, and else moves them to disk.
func (s *innerSide) load(w *worker, n *plan.Join) (err error) {
	var batches []*vector.Batch
	var bytes int64
	rows := 0
	inMemory := true
	for _, store := range s.stores {
		batches = append(batches, store.batches...)
		bytes += store.bytes
		rows += store.rows
		inMemory = inMemory && !store.onDisk
	}
	s.reservation = w.spillable(n)
	// One table takes the rows of all these workers, so it gets all their memory.
	s.reservation.limit *= int64(len(s.stores))
	if inMemory && rows < math.MaxInt32 && s.reservation.tryResize(joinTableBytes(n, rows, bytes)) {
		indexBytes := hashtable.BytesPerRow
		if len(n.Bounds) == 0 && s.reservation.tryResize(bytes+int64(rows)*hashtable.RoomyBytesPerRow) {
			indexBytes = hashtable.RoomyBytesPerRow
		}
		s.table, err = w.newJoinTable(n, batches, indexBytes)
		closeStores(s.stores)
		s.stores = nil
		return err
	}
	for _, store := range s.stores {
		if err := store.spill(); err != nil {
			return err
		}
	}
	return nil
}

// newJoinTable hashes the rows by the join's keys, and sorts them for its bounds.
// With neither keys nor bounds, the join is a nested loop over them.
func (w *worker) newJoinTable(n *plan.Join, batches []*vector.Batch, indexBytesPerRow int) (*joinTable, error) {
	columns := n.Inner.Head().Columns
	t := &joinTable{rows: concatenate(batches, len(columns))}
	switch {
	case len(n.Bounds) > 0:
		var err error
		t.timelines, t.keys, err = w.newTimelines(n, t.rows)
		return t, err
	case len(n.Keys) > 0:
		build := hashtable.NewIndex
		if !n.Flipped && !n.Kind.KeepsRight() && len(n.Conditions) == 0 && n.Test == nil {
			build = hashtable.NewSet
		}
		t.indexBy(columns, n.Keys, indexBytesPerRow, build)
		w.record(n, plan.Usage{Buckets: int64(t.index.Buckets()), Batches: 1})
	}
	return t, nil
}

func (t *joinTable) indexBy(columns outputColumns, keys []plan.JoinKey, bytesPerRow int, build func([]*vector.Vector, []bool, int) *hashtable.Index) {
	_, inner, keyTypes := keyColumns(keys)
	nullsMatch := make([]bool, len(keys))
	for i, key := range keys {
		nullsMatch[i] = key.NullsMatch
	}
	t.keys = hashtable.NewKeyers(keyTypes).Keys(newPicker(columns, inner).pick(t.rows).Columns)
	t.index = build(t.keys, nullsMatch, bytesPerRow)
}

// joinColumns returns the columns that a join's operators yield: outer, inner, mark.
func joinColumns(n *plan.Join) outputColumns {
	outer := among(n.Outer.Head().Columns, n.Columns)
	inner := among(n.Inner.Head().Columns, n.Columns)
	mark := among(outputColumns{n.Mark}, n.Columns)
	return slices.Concat(outer, inner, mark)
}

// joining joins the outer rows to a collected inner side, wherever that lies.
func (w *worker) joining(n *plan.Join, side *innerSide, outer operator) operator {
	if side.table != nil {
		return w.newProbe(n, side.table, outer)
	}
	return w.joiningOnDisk(n, readAll(w, side.stores), outer, 0)
}
