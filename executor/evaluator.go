package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// evaluator maps batches by a function that evaluates a node's expressions on each row by itself.
// It gives the function as many rows at a time as keep the results within vector.BatchBytes.
type evaluator struct {
	operator
	w       *worker
	node    plan.Node
	f       func(*vector.Batch) (*vector.Batch, error)
	input   cutter
	stride  int
	failure error
}

func (w *worker) evaluating(n plan.Node, input operator, f func(*vector.Batch) (*vector.Batch, error)) operator {
	e := &evaluator{operator: input, w: w, node: n, f: f, stride: anyRows}
	if !isRepeatable(n) {
		e.stride = firstStride
	}
	return e
}

// isRepeatable reports whether a node's expressions may start again after they have given up on wide results.
func isRepeatable(n plan.Node) bool {
	exprs, _ := n.Reads()
	return !slices.ContainsFunc(exprs, func(e logical.Expr) bool { return !logical.CanRetry(e) })
}

const (
	// firstStride is the rows on which results are first measured, where there is no second try.
	firstStride = 16
	// anyRows is more than any batch has.
	anyRows = 4 * vector.BatchRows
)

func (e *evaluator) next() (*vector.Batch, error) {
	for e.failure == nil {
		if e.input.isDone() {
			b, err := e.operator.next()
			e.input.start(b)
			if b == nil {
				return nil, err
			}
		}
		out, err := e.evaluateSome()
		if out != nil || err != nil {
			return unlessFailed(out, err)
		}
	}
	return nil, e.failure
}

func (e *evaluator) close() {
	e.operator.close()
	e.input.start(nil)
	e.failure = nil
}

// evaluateSome returns the result of the input's next rows, which may be nil.
func (e *evaluator) evaluateSome() (*vector.Batch, error) {
	before := e.input
	b := e.input.take(e.stride)
	out, err := e.f(b)
	if err != nil {
		out, err = e.salvage(b, err)
	}
	if fitting := eval.FittingRows(err); fitting > 0 {
		e.input = before
		e.failure = nil
		e.stride = max(min(fitting, b.Rows/2), 1)
		return nil, nil
	}
	if e.stride < anyRows && err == nil {
		e.widenStride(out)
	}
	return out, err
}

// widenStride at most doubles the stride, as far as the last results promise that it fits.
func (e *evaluator) widenStride(out *vector.Batch) {
	e.stride *= 2
	if out != nil {
		e.stride = max(min(e.stride, vector.BatchBytes/out.RowBytes()), 1)
	}
}
