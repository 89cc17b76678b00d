package executor

import (
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/vector"
)

// fallback carries out a plan.Fallback. Under a Try its conditions let a pair
// with a failing row pass, for a Recheck above; only an inner join has such.
// Otherwise they raise the row's error, unless another of them drops the pair first.
type fallback struct {
	w *worker
	// node is an inner join on the sure keys.
	node         *plan.Join
	outer, inner []*eval.Expr
	rows         *vector.Batch
	// all has every inner row, and failing those that fail. Each is made when first needed.
	all, failing *joinTable
}

func (w *worker) newFallback(n *plan.Join, table *joinTable) *fallback {
	node := &plan.Join{Header: n.Header, Outer: n.Outer, Inner: n.Inner, Keys: n.SureKeys(), Conditions: n.Fallback.Conditions}
	return &fallback{
		w: w, node: node, rows: table.rows,
		outer: eval.CompileAll(w.eval, n.Fallback.Outer, n.Outer.Head().Columns),
		inner: eval.CompileAll(w.eval, n.Fallback.Inner, n.Inner.Head().Columns),
	}
}

// pairs joins a batch's failing rows to all inner rows, and its others to the failing inner rows.
func (f *fallback) pairs(outer *vector.Batch) (operator, error) {
	if f.failing == nil {
		failing, _, err := splitByFailure(f.inner, f.rows)
		if err != nil {
			return nil, err
		}
		if f.failing, err = f.table(failing); err != nil {
			return nil, err
		}
	}
	failing, sound, err := splitByFailure(f.outer, outer)
	if err != nil {
		return nil, err
	}
	probes := []operator{f.w.newProbe(f.node, f.failing, slicing(sound))}
	if failing.Rows > 0 {
		if f.all == nil {
			if f.all, err = f.table(f.rows); err != nil {
				return nil, err
			}
		}
		probes = append(probes, f.w.newProbe(f.node, f.all, slicing(failing)))
	}
	return concatenated(probes), nil
}

func (f *fallback) table(rows *vector.Batch) (*joinTable, error) {
	return f.w.newJoinTable(f.node, []*vector.Batch{rows}, hashtable.BytesPerRow)
}

// splitByFailure returns the rows on which some of exprs fails, and the others.
func splitByFailure(exprs []*eval.Expr, b *vector.Batch) (failing, sound *vector.Batch, _ error) {
	rows, err := eval.FailingRows(exprs, b)
	if err != nil {
		return nil, nil, err
	}
	var others vector.RowMask
	others.Fill(b.Rows)
	others.Remove(rows)
	failing = vector.NewBatch(len(b.Columns))
	sound = vector.NewBatch(len(b.Columns))
	failing.Gather(b, rows)
	sound.Gather(b, others.Rows(0))
	return failing, sound, nil
}
