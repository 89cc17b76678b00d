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
	list := shared[splitList](w.run, n)
	request := logical.Request{
		Env:        w.run.options.Env,
		Positions:  n.From.Positions,
		Columns:    n.From.Columns,
		Conditions: n.Hints,
		Limit:      n.Limit,
	}
	more := func() (operator, error) {
		list.once.Do(func() {
			list.splits, list.err = n.From.Source.Splits(w.ctx, request)
			w.run.onClose(list.closeRest)
		})
		split := list.take()
		if split == nil {
			return nil, list.err
		}
		return &splitReader{w: w, split: split}, nil
	}
	return &sequence{more: more}, n.From.Columns
}

type splitReader struct {
	w     *worker
	split logical.Split
}

func (r *splitReader) next() (*vector.Batch, error) {
	for {
		if err := r.w.interrupted(); err != nil {
			return nil, err
		}
		if b, err := r.split.Next(r.w.ctx); b == nil || err != nil || b.Rows > 0 {
			return unlessFailed(b, err)
		}
	}
}

func (r *splitReader) close() {
	if r.split != nil {
		r.split.Close()
		r.split = nil
	}
}
