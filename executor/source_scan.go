package executor

import (
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newSourceScan) }

// splitList hands out a source's splits to the workers that scan it.
type splitList struct {
	once   sync.Once
	splits []logical.Split
	err    error
	taken  atomic.Int64
}

// take returns a split that no worker has yet, or nil.
func (l *splitList) take() logical.Split {
	if i := int(l.taken.Add(1)) - 1; i < len(l.splits) {
		return l.splits[i]
	}
	return nil
}

// closeRest closes the splits that nobody has taken.
func (l *splitList) closeRest() {
	for split := l.take(); split != nil; split = l.take() {
		split.Close()
	}
}

func (w *worker) newSourceScan(n *plan.SourceScan) (operator, outputColumns) {
	w.hasOpenedSource = true
	list := shared[splitList](w.run, n)
	var filters *keyFilters
	more := func() (operator, error) {
		// The joins above have published their filters by the time that they ask for a row.
		if filters == nil {
			filters = w.newKeyFilters(n)
		}
		list.once.Do(func() {
			list.splits, list.err = n.From.Source.Splits(w.ctx, w.sourceRequest(n, filters))
			w.run.onClose(list.closeRest)
		})
		split := list.take()
		if split == nil {
			return nil, list.err
		}
		return &splitReader{w: w, split: split, filters: filters, memory: w.essential(n)}, nil
	}
	return &sequence{more: more}, n.From.Columns
}

func (w *worker) sourceRequest(n *plan.SourceScan, filters *keyFilters) logical.Request {
	// A statement may scan several sources at once, and its other operators need memory too.
	const share = 8
	pruner := w.newPruner(n, filters)
	return logical.Request{
		Env:        w.run.options.Env,
		Positions:  n.From.Positions,
		Columns:    n.From.Columns,
		Conditions: n.Hints,
		Limit:      n.Limit,
		MayMatch:   pruner.mayMatch,
		Evaluate:   pruner.evaluate,
		Readers:    w.gangSize,
		Memory:     w.run.options.Memory.Limit() / share,
	}
}

type splitReader struct {
	w       *worker
	split   logical.Split
	filters *keyFilters
	memory  *reservation
}

func (r *splitReader) next() (*vector.Batch, error) {
	for {
		if err := r.w.interrupted(); err != nil {
			return nil, err
		}
		b, err := r.split.Next(r.w.ctx)
		if b == nil || err != nil {
			return nil, err
		}
		if err := r.memory.require(r.split.Memory(), "reading a file"); err != nil {
			return nil, err
		}
		if b = r.filters.apply(b); b.Rows > 0 {
			return b, nil
		}
	}
}

func (r *splitReader) close() {
	if r.split != nil {
		r.split.Close()
		r.split = nil
		r.memory.close()
	}
}
