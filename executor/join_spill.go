package executor

import (
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// joiningOnDisk joins an inner side that does not fit in memory. It splits both
// sides into files by key, and joins each pair of files, splitting again while
// that helps. What no hash can split, such as one huge key, is joined in chunks.
func (w *worker) joiningOnDisk(n *plan.Join, inner, outer operator, level int) operator {
	keys := n.SureKeys()
	if len(keys) == 0 {
		outerRows := w.newSpillFile(n)
		return deferred(func() (operator, error) {
			if err := outerRows.fill(outer); err != nil {
				return nil, err
			}
			return w.joiningInChunks(n, inner, outerRows), nil
		}, func() {
			inner.close()
			outer.close()
			outerRows.close()
		})
	}
	outerKeys, innerKeys, keyTypes := keyColumns(keys)
	inners := newPartitioner(w.newSpillFiles(n), level, n.Inner.Head().Columns, innerKeys, keyTypes)
	outers := newPartitioner(w.newSpillFiles(n), level, n.Outer.Head().Columns, outerKeys, keyTypes)
	file, total := -1, 0
	return &sequence{
		cleanup: func() {
			inner.close()
			outer.close()
			inners.close()
			outers.close()
		},
		more: func() (operator, error) {
			file++
			if file == 0 {
				if err := inners.fill(inner); err != nil {
					return nil, err
				}
				if err := outers.fill(outer); err != nil {
					return nil, err
				}
				for _, f := range inners.files {
					total += f.rows
				}
			}
			if file == fanOut {
				return nil, nil
			}
			innerRows := inners.files[file]
			outerRows := outers.files[file]
			tooLarge := joinTableBytes(n, innerRows.rows, innerRows.bytes) > innerRows.reservation.limit
			splitHelped := innerRows.rows < total*3/4
			if tooLarge && splitHelped {
				return w.joiningOnDisk(n, innerRows.consumer(w), outerRows.consumer(w), level+1), nil
			}
			return w.joiningInChunks(n, innerRows.consumer(w), outerRows), nil
		},
	}
}

// joiningInChunks reads all outer rows once for each chunk of inner rows that fits in memory.
func (w *worker) joiningInChunks(n *plan.Join, inner operator, outer *rowStore) operator {
	if n.Kind == logical.AsOfJoin {
		inner = w.nearestFirst(n, inner)
	}
	reservation := w.spillable(n)
	history := &matchHistory{}
	var carried *vector.Batch
	nextChunk := func() (batches []*vector.Batch, err error) {
		var rows int
		var bytes int64
		for {
			if carried == nil {
				b, err := inner.next()
				if b == nil {
					history.lastPass = true
					return batches, err
				}
				carried = b.Clone()
			}
			rows += carried.Rows
			// The batches and their concatenation exist together for a moment.
			bytes += 2 * carried.Size()
			if !reservation.tryResize(joinTableBytes(n, rows, bytes)) && len(batches) > 0 {
				return batches, nil
			}
			batches = append(batches, carried)
			carried = nil
		}
	}
	return &sequence{
		cleanup: func() {
			inner.close()
			outer.close()
			reservation.close()
		},
		more: func() (operator, error) {
			if history.lastPass {
				return nil, nil
			}
			batches, err := nextChunk()
			if err != nil {
				return nil, err
			}
			table, err := w.newJoinTable(n, batches, hashtable.BytesPerRow)
			if err != nil {
				return nil, err
			}
			p := w.newProbe(n, table, outer.reader(w))
			p.history = history
			p.output.transient = true
			history.position = 0
			return p, nil
		},
	}
}

// matchHistory carries what each outer row has found from one chunk to the next.
type matchHistory struct {
	batches  []matchState
	position int
	lastPass bool
}

func (h *matchHistory) next(rows int) matchState {
	if h.position == len(h.batches) {
		h.batches = append(h.batches, matchState{})
		h.batches[h.position].reset(rows)
	}
	h.position++
	return h.batches[h.position-1]
}
